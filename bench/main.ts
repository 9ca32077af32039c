import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { cpus } from 'node:os';
import path from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { installCrds } from '../src/api/install.ts';
import { scoped } from '../src/base/time.ts';
import { KubeClient } from '../src/kube/client/client.ts';
import { startSandbox } from '../src/sandbox/sandbox.ts';
import { apply } from './apply.ts';
import { bystanders } from './bystanders.ts';
import { contest } from './contest.ts';
import { dashboard } from './dashboard.ts';
import { growth } from './growth.ts';
import { input } from './input.ts';
import { mix } from './mix.ts';
import { scale } from './scale.ts';
import { soak } from './soak.ts';
import { startup } from './startup.ts';
import { waves } from './waves.ts';

const onSandbox = (benchmark) => async (options) => {
  console.log('A real control plane with simulated nodes.');
  const sandbox = await startSandbox({ prepare: installCrds, onProgress: console.error });
  try {
    await benchmark(sandbox, options);
  } finally {
    await sandbox.stop();
  }
};

/** Always a lab of its own, because the peer listens on every interface and the lab's network leads nowhere. */
const inLab = (benchmark) => async (options, name) => {
  if (!options.inLab) {
    const flags = ['--in-lab', '--rounds', options.rounds, ...(options.peer ? ['--peer', options.peer] : [])];
    const command = [process.execPath, ...process.execArgv, process.argv[1], name, ...flags];
    const env = { ...process.env, BELAY_E2E_KUBECONFIG: '' };
    if (spawnSync('test/lab/with-cluster', command, { env, stdio: 'inherit' }).status !== 0) process.exitCode = 1;
    return;
  }
  console.log('Real kubelets and containers.');
  const kubeconfig = process.env.BELAY_E2E_KUBECONFIG;
  const client = KubeClient.connect({ kubeconfig });
  await installCrds(client);
  await scoped({}, (signal) => benchmark({ client, kubeconfig, signal }, options));
};

const BENCHMARKS = {
  startup,
  input,
  waves: onSandbox(waves),
  growth: onSandbox(growth),
  apply: onSandbox(apply),
  soak: onSandbox(soak),
  scale: onSandbox(scale),
  bystanders: onSandbox(bystanders),
  dashboard: onSandbox(dashboard),
  contest: inLab(contest),
  mix: inLab(mix),
};

function wholeNumber(text) {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
}

function executable(file) {
  try {
    accessSync(file, constants.X_OK);
    return path.resolve(file);
  } catch {
    throw new InvalidArgumentError('It is not a program that you may run.');
  }
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[names...]', 'the benchmarks to run (default: all)').choices(Object.keys(BENCHMARKS)))
  .option('--peer <file>', "for contest and mix: Grafana's rollout-operator, built for this machine", executable)
  .option('--rounds <count>', 'for contest and mix: how often each driver runs', wholeNumber, 3)
  .addOption(new Option('--in-lab').hideHelp())
  .parse();

if (!command.opts().inLab) console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of command.args.length > 0 ? command.args : Object.keys(BENCHMARKS)) {
  console.log();
  await BENCHMARKS[name](command.opts(), name);
}
