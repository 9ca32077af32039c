// Runs every benchmark, or those named on the command line, each on a sandbox of its own.
import { cpus } from 'node:os';
import { installCrds } from '../src/api/install.ts';
import { startSandbox } from '../src/sandbox/sandbox.ts';
import { applyTime } from './apply.ts';
import { waveLatency } from './wave-latency.ts';

const BENCHMARKS = {
  waves: waveLatency,
  apply: applyTime,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(2);
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}. Real control plane, simulated nodes.`,
);
for (const name of chosen) {
  const sandbox = await startSandbox({ prepare: installCrds, onProgress: console.error });
  try {
    console.log();
    await BENCHMARKS[name](sandbox);
  } finally {
    await sandbox.stop();
  }
}
