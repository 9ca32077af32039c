import { startApiProxy } from '../test/support/api-proxy.ts';
import { memoryOf, median, printTable } from './figures.ts';
import { startOperator } from './operator.ts';
import { prepareWaves } from './waves.ts';

const STRETCHES = 6;
const ROLLOUTS_PER_STRETCH = 50;

/** One operator does rollout after rollout, through a proxy that fails it. A leak would show as memory that rises from stretch to stretch. */
export async function soak(sandbox) {
  const proxy = await startApiProxy(sandbox.client, sandbox.signal);
  const operator = await startOperator(proxy.kubeconfig);
  let requests = 0;
  proxy.intercept = () => {
    if (++requests % 2000 === 0) for (const watch of proxy.watches) watch.reset();
    return requests % 50 === 0 ? { code: 500, body: '{}' } : undefined;
  };
  try {
    const roll = await prepareWaves(sandbox, 'default', 0);
    const rows = [['Rollouts', 'Median resident MiB']];
    for (let stretch = 1; stretch <= STRETCHES; stretch++) {
      const samples = [];
      while (samples.length < ROLLOUTS_PER_STRETCH) {
        await roll(1);
        samples.push(memoryOf(operator.pid).now);
      }
      rows.push([`to ${stretch * ROLLOUTS_PER_STRETCH}`, median(samples).toFixed(1)]);
    }
    console.log('Memory over rollouts of nine pods, with every 50th request failed and watches cut (aim: flat)');
    printTable(rows);
  } finally {
    await operator.stop();
  }
}
