import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { loadSimulator } from './bundle.ts';

test('two jobs play the same histories as one search', async () => {
  const command = ['--import', 'tsx', 'test/simulator/main.ts', '--histories', '53', '--jobs', '2'];
  const { stdout } = await promisify(execFile)(process.execPath, command);
  const { totals } = await (await loadSimulator()).search({ seed: 1, histories: 53 });
  expect(stdout).toContain(
    `No violations in 53 histories, ${totals.reconciles} reconciles, ${totals.disruptions} pods`,
  );
});
