import { findOnPath } from '../../src/sandbox/programs/executables.ts';
import { findProgram } from '../../src/sandbox/programs/find.ts';

/** The path of the pinned `kubectl` or `helm`, which is installed on first use. */
export function toolPath(tool, env = process.env) {
  const signal = new AbortController().signal;
  return findProgram(tool, { env, pinned: true, signal, onProgress: console.error });
}

/** For `skipIf`. `npm test` needs only Node, so it does without such a program; `.ci/run` installs them all. */
export function lacks(program) {
  return findOnPath(program, process.env) === undefined;
}
