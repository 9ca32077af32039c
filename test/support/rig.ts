import { asYaml } from './changesets.ts';
import { belay } from './cluster.ts';
import { test as stageTest } from './stage.ts';

export function placed(manifest, namespace) {
  return { ...manifest, metadata: { ...manifest.metadata, namespace } };
}

/** Adds the fixture `rig`, on the changeset `up`. Its commands give stdout; those of `rig.failing` must exit 255. */
export const test = stageTest.extend({
  rig: async ({ namespace }, use) => {
    const commands = (expected) => {
      const run = async (args, input) => {
        const options = { input, env: { RIG_CHANGESET: 'up' } };
        const { code, stdout, stderr } = await belay(['rig', '--namespace', namespace, ...args], options);
        if (code !== expected) throw new Error(`rig ${args[0]} exited ${code}:\n${stdout}${stderr}`);
        return stdout;
      };
      return {
        run: (...args) => run(args),
        upsert: (manifests, ...flags) =>
          run(['upsert', '-f', '-', ...flags], asYaml([manifests].flat().map((it) => placed(it, namespace)))),
        delete: (...args) => run(['delete', '--resource-namespace', namespace, ...args]),
        settled: (reference = 'up') => run(['status', reference, '--retry-attempts', '600', '--retry-period', '200ms']),
      };
    };
    await use({ ...commands(0), failing: commands(255) });
  },
});

export function workload(kind, { name = 'agent', image = 'agent:1', ...spec } = {}) {
  const labels = { app: name };
  const isOld = kind === 'ReplicationController';
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  return {
    apiVersion: isOld ? 'v1' : 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector: isOld ? labels : { matchLabels: labels }, template, ...spec },
  };
}
