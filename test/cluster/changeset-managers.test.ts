import { describe } from 'vitest';
import { contentOf } from '../../src/kube/content.ts';
import { ConfigMaps, namespaced, Secrets, StatefulSets } from '../../src/kube/resources.ts';
import { asYaml, deployment, ownership, test } from '../support/changesets.ts';
import { helm } from '../support/cluster.ts';
import { database } from '../support/database.ts';
import { configMap, secret } from '../support/manifests.ts';
import { scratchFolder } from '../support/scratch.ts';

const Deployments = namespaced('apps/v1', 'Deployment', 'deployments');
const fromField = { name: 'NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
const livenessProbe = { httpGet: { port: 80 } };

const original = [
  deployment({
    replicas: 2,
    container: {
      livenessProbe,
      env: [
        { name: 'NAME', value: 'x' },
        { name: 'OLD', value: 'y' },
      ],
    },
  }),
  database({ replicas: 1 }),
  secret({ kept: 'a', dropped: 'b' }),
];
// Each of these defeats a plain forced apply: a dropped field, `value` to `valueFrom`, a defaulted strategy, no replicas.
const changed = [
  deployment({ image: 'web:2', strategy: { type: 'Recreate' }, container: { env: [fromField] } }),
  database({ replicas: 1, serviceName: 'peers', updateStrategy: { type: 'OnDelete' } }),
  secret({ kept: 'c', dropped: 'b' }),
];

function byHelm(...flags) {
  return async ({ namespace, onTestFinished }, manifests) => {
    const chart = scratchFolder(onTestFinished, {
      'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
      'templates/all.yaml': asYaml(manifests),
    });
    const { code, stderr } = await helm(['upgrade', '--install', 'app', chart, '-n', namespace, ...flags]);
    if (code !== 0) throw new Error(stderr);
  };
}

const TOOLS = {
  'kubectl apply': ({ cli }, manifests) => cli.kubectl(['apply', '-f', '-'], manifests),
  'kubectl apply --server-side': ({ cli }, manifests) => cli.kubectl(['apply', '--server-side', '-f', '-'], manifests),
  Helm: byHelm(),
  'Helm on the client side': byHelm('--server-side=false'),
};

describe.concurrent('field managers', () => {
  test.for(Object.keys(TOOLS))(
    'objects made by %s change and revert with no flag, and it still works on them',
    async (tool, { cli, stage, namespace, onTestFinished, expect }) => {
      const deploy = (manifests) => TOOLS[tool]({ cli, namespace, onTestFinished }, manifests);
      const read = () =>
        Promise.all([stage.get(Deployments, 'web'), stage.get(StatefulSets, 'db'), stage.get(Secrets, 'auth')]);
      const stateOf = (object) => {
        const content = structuredClone(contentOf(object));
        delete content.metadata.annotations?.['deployment.kubernetes.io/revision'];
        if (Object.keys(content.metadata.annotations ?? {}).length === 0) delete content.metadata.annotations;
        return { content, owners: ownership(object) };
      };
      await deploy(original);
      const before = await read();

      await cli.apply(changed, '-c', 'change');
      const [web, db] = await read();
      expect(web.spec).toMatchObject({ replicas: 2, strategy: { type: 'Recreate' } });
      expect(web.spec.template.spec.containers[0]).toMatchObject({ image: 'web:2', env: [fromField] });
      expect(web.spec.template.spec.containers[0].livenessProbe).toBeUndefined();
      expect(db.spec).toMatchObject({ serviceName: 'peers', updateStrategy: { type: 'OnDelete' } });
      expect((await cli.apply(changed)).stdout).toContain('Nothing to change');

      await cli.run('revert', 'change');
      expect((await read()).map(stateOf)).toEqual(before.map(stateOf));

      // The tool can change a field that Belay has changed and not reverted.
      const withImage = (image) => JSON.parse(JSON.stringify(original).replaceAll('web:1', image));
      await cli.apply(withImage('web:3'));
      await deploy(withImage('web:4'));
      expect((await stage.get(Deployments, 'web')).spec.template.spec.containers[0].image).toBe('web:4');
    },
  );

  test('a conflict with any other manager is refused by name, unless forced', async ({ cli, stage, expect }) => {
    await stage.apply([configMap({ a: '1', theirs: 'x' }), database({ replicas: 1 })], 'argocd-controller');
    const before = ownership(await stage.get(ConfigMaps, 'cfg'));
    const next = [configMap({ a: '2' }), database({ replicas: 1, serviceName: 'peers' })];
    const { code, stderr } = await cli.failing.apply(next);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /stdin:6: ConfigMap\/cfg: data.a: "argocd-controller" manages this field.*--force-conflicts/,
    );
    expect(stderr).toMatch(/StatefulSet\/db: spec.serviceName: "argocd-controller"/);

    await cli.apply(next, '--force-conflicts', '-c', 'forced');
    expect((await stage.get(ConfigMaps, 'cfg')).data).toEqual({ a: '2', theirs: 'x' });
    await cli.run('revert', 'forced');
    expect(ownership(await stage.get(ConfigMaps, 'cfg'))).toEqual(before);
  });

  test('a key that leaves stringData leaves the Secret', async ({ cli, stage, expect }) => {
    await cli.apply(secret({ a: '1', b: '2' }));
    await cli.apply(secret({ a: '1' }));
    expect((await stage.get(Secrets, 'auth')).data).toEqual({ a: btoa('1') });
  });
});
