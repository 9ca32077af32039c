import { until } from '../test/support/until.ts';
import { BELAY, startProcess } from '../test/support/process.ts';

/** The series of its requests that write anything but its lease. */
export const WRITES = /^belay_api_requests_total\{method="(?!GET)\w+",resource="(?!leases)/;

/** Starts the built operator as a user would, and resolves once it is at work. */
export async function startOperator(kubeconfig, flags = []) {
  const operator = startProcess(process.execPath, [BELAY, 'operator', '--kubeconfig', kubeconfig, ...flags]);
  void operator.exited.then(({ code, stdout, stderr }) => {
    if (code !== 0) throw new Error(`The operator failed. It ended with:\n${stdout.slice(-2000)}${stderr}`);
  });
  await operator.printed('operator ready', { timeout: 600_000 });
  const { port } = JSON.parse(operator.stdout.split('\n').find((line) => line.includes('serving metrics')));

  /** Gives a function for the sum of the series that match. */
  const scrape = async () => {
    const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).split('\n');
    return (pattern) =>
      lines.filter((line) => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  };
  operator.metric = async (pattern) => (await scrape())(pattern);
  // Its queue is also empty for a moment before it begins.
  const isIdle = async () => {
    const sumOf = await scrape();
    return sumOf(/^belay_reconcile_seconds_count/) > 0 && sumOf(/^belay_queue_depth /) === 0;
  };
  operator.idle = () => until(isIdle, { timeout: 3_600_000, interval: 500 });
  return operator;
}
