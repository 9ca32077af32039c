import { rollout, statefulSet } from '../test/support/manifests.ts';
import { median, memoryOf, percentile } from './figures.ts';
import { applyTo, rolloutFinished } from './objects.ts';
import { startOperator } from './operator.ts';
import { watchPods } from './timeline.ts';

/** Makes a set of nine pods, and gives a function that rolls it a zone at once and times that. */
export async function prepareWaves({ client, signal }, namespace, startupMs = 500) {
  const annotations = { 'sandbox.belay.dev/startup': String(startupMs) };
  let version = 0;
  const change = () => applyTo(client, namespace, statefulSet({ replicas: 9, image: `db:${version++}`, annotations }));
  await change();
  await applyTo(client, namespace, rollout({ maxUnavailable: '100%' }));
  const timeline = await watchPods(client, { namespace, app: 'db', count: 9 }, signal);
  return async (times) => {
    const runs = [];
    while (runs.length < times) {
      await rolloutFinished(client, namespace);
      runs.push(await timeline.time(change));
    }
    await rolloutFinished(client, namespace);
    return { firsts: runs.map(({ first }) => first), gaps: runs.flatMap(({ gaps }) => gaps) };
  };
}

export async function waves(sandbox) {
  const operator = await startOperator(sandbox.kubeconfig);
  try {
    const { gaps } = await (await prepareWaves(sandbox, 'default'))(15);
    const [middle, high, worst] = [median(gaps), percentile(gaps, 0.9), Math.max(...gaps)].map(Math.round);
    console.log(
      `From a wave's last Ready to the next deletion (${gaps.length} waves; aim: a median of 100 ms or less)`,
    );
    console.log(`  median ${middle} ms, 90th percentile ${high} ms, worst ${worst} ms`);
    console.log(`  the operator peaked at ${memoryOf(operator.pid).peak.toFixed(0)} MiB`);
  } finally {
    await operator.stop();
  }
}
