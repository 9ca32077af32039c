import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lacksResize } from '../support/cluster.ts';
import { tryDashboardDemo } from '../support/dashboard-demo.ts';
import { copyOfSources } from '../support/package.ts';
import { run } from '../support/process.ts';
import { scratchFolder } from '../support/scratch.ts';

async function installPackage() {
  const [source, empty] = [copyOfSources(onTestFinished), scratchFolder(onTestFinished, { 'package.json': '{}' })];
  symlinkSync(path.resolve('node_modules'), path.join(source, 'node_modules'));
  const { stdout } = await run('npm', ['pack', '--json'], { cwd: source });
  const [{ filename, files }] = Object.values(JSON.parse(stdout));
  await run('npm', ['install', '--offline', '--omit=optional', '--no-audit', path.join(source, filename)], {
    cwd: empty,
  });
  return { bin: path.join(empty, 'node_modules/.bin'), files: files.map((file) => file.path) };
}

test('from the packed package, belay demo rolls, restarts for config, stops a bad version, repairs it and follows a link, and the dashboard works', {
  timeout: 400_000,
}, async () => {
  const { bin, files } = await installPackage();
  expect(
    files.filter(
      (file) =>
        !/^(dist\/[\w.-]+\.c?js|dist\/dashboard\/\w+\.(html|js|css|svg)|schemas\/\w+\.json|package\.json|README\.md|LICENSE)$/.test(
          file,
        ),
    ),
  ).toEqual(['plugin.yaml']);
  expect((await run(path.join(bin, 'kubectl-belay'), ['--help'])).stdout).toContain('Usage: kubectl belay');

  const belay = path.join(bin, 'belay');
  const [{ stdout, stderr }] = await Promise.all([
    run(belay, ['demo'], { env: { KUBECONFIG: '/nonexistent' } }),
    tryDashboardDemo(belay),
  ]);
  expect(stderr).toBe('');
  expect(stdout).toContain('simulated');
  expect(stdout.match(/^\d+ pods? restarted, \d+ untouched/gm)).toEqual([
    '9 pods restarted, 0 untouched',
    '9 pods restarted, 0 untouched',
    lacksResize ? '9 pods restarted, 0 untouched' : '0 pods restarted, 9 untouched',
    '1 pod restarted, 8 untouched',
    '1 pod restarted, 8 untouched',
    '5 pods restarted, 2 untouched',
  ]);
  expect(stdout.includes('nothing restarts')).toBe(!lacksResize);
  const [, firstScene] = stdout.split(/^\d\. .*$/m);
  expect(firstScene.match(/^rollout\/db.*/gm).map((line) => /Wave \d|Ready/.exec(line)?.[0])).toEqual([
    'Wave 1',
    'Wave 2',
    'Wave 3',
    'Ready',
  ]);
  expect(stdout).toMatch(/\+buffer 8Mi[^]*rollout\/worker restarts 2 pods[^]*Applying it/);
  expect(stdout).toMatch(/Halted.*\(canary\) in zone-a: db-\d keeps crashing/);
});
