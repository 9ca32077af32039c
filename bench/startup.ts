import { execFileSync } from 'node:child_process';
import { BELAY } from '../test/support/process.ts';
import { inTurn, median, medianAndRange, printTable } from './figures.ts';

const ROUNDS = 31;

export function startup() {
  const commands = [
    { name: 'node -e 0', args: ['-e', '0'], times: [] },
    { name: 'belay --help', args: [BELAY, '--help'], times: [] },
  ];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { args, times } of inTurn(commands, round)) {
      const startedAt = performance.now();
      // Extra certificates would add the same tenth of a second to both, and flatter the ratio.
      execFileSync(process.execPath, args, { env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined } });
      times.push(performance.now() - startedAt);
    }
  }
  const [bare, help] = commands.map(({ times }) => median(times));
  console.log(`Starting the command (${ROUNDS} runs each; aim: at most 3 times as long as Node alone)`);
  printTable([
    ...commands.map(({ name, times }) => [name, `${medianAndRange(times)} ms`]),
    ['ratio', (help / bare).toFixed(2)],
  ]);
}
