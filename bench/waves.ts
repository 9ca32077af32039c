import { StatefulRollouts } from '../src/api/rollout.ts';
import { isConditionTrue } from '../src/kube/objects.ts';
import { Reflector } from '../src/kube/reflector.ts';
import { Pods, StatefulSets } from '../src/kube/resources.ts';
import { followRollouts, verdictOf } from '../src/rollout/follow.ts';
import { rollout, statefulSet } from '../test/support/manifests.ts';
import { BELAY, startProcess } from '../test/support/process.ts';

const namespace = 'default';
const ROLLOUTS = 15;

/** The time from a wave's last Ready to the next deletion, both as a watch outside the operator sees them. */
export async function waveLatency({ client, kubeconfig, signal }) {
  const apply = (resource, manifest) =>
    client.apply(resource, { ...manifest, metadata: { ...manifest.metadata, namespace } }, { fieldManager: 'bench' });
  const set = (version) =>
    statefulSet({ replicas: 9, image: `db:${version}`, annotations: { 'sandbox.belay.dev/startup': '500' } });
  const finished = () => followRollouts(client, { namespace, name: 'db' }, ([view]) => verdictOf(view) === 'finished');

  const gaps = [];
  let lastReadyAt;
  const pods = new Reflector(client, Pods, { namespace });
  const isReady = (pod) => isConditionTrue(pod?.status.conditions, 'Ready');
  pods.onChange((current, previous) => {
    if (isReady(current) && !isReady(previous)) lastReadyAt = performance.now();
    if (!current?.metadata.deletionTimestamp || lastReadyAt === undefined) return;
    gaps.push(performance.now() - lastReadyAt);
    lastReadyAt = undefined;
  });
  await pods.start(signal);

  const operator = startProcess(process.execPath, [BELAY, 'operator', '--kubeconfig', kubeconfig]);
  try {
    await apply(StatefulSets, set(0));
    await apply(StatefulRollouts, rollout({ maxUnavailable: '100%' }));
    for (let version = 1; version <= ROLLOUTS; version++) {
      await finished();
      lastReadyAt = undefined;
      await apply(StatefulSets, set(version));
    }
    await finished();
  } finally {
    await operator.stop();
  }

  gaps.sort((a, b) => a - b);
  const at = (share) => `${gaps[Math.ceil(share * gaps.length) - 1].toFixed(0)} ms`;
  console.log(
    `From a wave's last Ready to the next deletion (${gaps.length} waves of 3 pods; aim: a median of 100 ms or less)`,
  );
  console.log(`  median ${at(0.5)}, 90th percentile ${at(0.9)}, worst ${at(1)}`);
}
