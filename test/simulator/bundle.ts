import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Bundles the simulator with the operator's code, and loads it. A mutation edits that code on its way in. */
export async function loadSimulator(mutation) {
  const folder = await mkdtemp(path.join(tmpdir(), 'belay-simulator-'));
  const outfile = path.join(folder, 'simulator.cjs');
  try {
    const { outputFiles } = await build({
      entryPoints: [pathOf('search.ts')],
      outfile,
      write: false,
      supported: { 'object-rest-spread': false },
      bundle: true,
      // No history has an expression, and CEL is most of the code.
      external: ['@bufbuild/*'],
      platform: 'node',
      target: 'node20.19',
      logLevel: 'silent',
      plugins: mutation ? [{ name: 'mutate', setup: (bundler) => mutate(bundler, mutation) }] : [],
    });
    await writeFile(outfile, withFastSpreads(outputFiles[0].text));
    return createRequire(import.meta.url)(outfile);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/**
 * Node 20 gives each result of `{ ...a, b }` a hidden class of its own, which slows all the code that reads it.
 * `Object.assign` does not. The two differ only for a key named `__proto__`, and for a getter beside the spread.
 */
function withFastSpreads(code) {
  const helpers = /^var __spreadValues = [^]*?^var __spreadProps = .*$/m;
  return code.replace(helpers, 'var __spreadValues = Object.assign, __spreadProps = Object.assign;');
}

export async function mutatedSource({ rule, file, from, to }) {
  const parts = (await readFile(pathOf(`../../src/${file}`), 'utf8')).split(from);
  if (parts.length === 2) return parts.join(to);
  throw new Error(
    `"${rule}" must match ${file} once, not ${parts.length - 1} times. Update test/simulator/mutations.ts.`,
  );
}

function mutate(bundler, mutation) {
  const target = pathOf(`../../src/${mutation.file}`);
  bundler.onLoad({ filter: /\.ts$/ }, async (source) =>
    source.path === target ? { contents: await mutatedSource(mutation), loader: 'ts' } : undefined,
  );
}
