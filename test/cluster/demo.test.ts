import { expect, test } from 'vitest';
import { BELAY, startProcess } from '../support/process.ts';

test('belay demo rolls, restarts for config, stops a bad version and repairs it', { timeout: 300_000 }, async () => {
  const { code, stdout, stderr } = await startProcess(process.execPath, [BELAY, 'demo'], {
    env: { KUBECONFIG: '/nonexistent' },
  }).exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('simulated');
  expect(stdout.match(/^\d+ pods? restarted, \d+ untouched/gm).slice(0, 4)).toEqual([
    '9 pods restarted, 0 untouched',
    '9 pods restarted, 0 untouched',
    '1 pod restarted, 8 untouched',
    '1 pod restarted, 8 untouched',
  ]);
  expect(stdout).toMatch(/Halted.*\(canary\) in zone-a: db-\d keeps crashing/);
});
