import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { lastLines } from '../log-tail.ts';

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Relative entries are skipped, so that a file in the current folder is never run by accident. */
export function findOnPath(program: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, program))
    .find(isExecutable);
}

/** Runs a program to its end. A failure carries the end of what it printed. */
export function runToEnd(
  file: string,
  args: string[],
  options: { env?: NodeJS.ProcessEnv; signal: AbortSignal },
): Promise<void> {
  return new Promise((resolve, reject) => {
    let failure: Error | undefined;
    execFile(file, args, { ...options, maxBuffer: 64 * 1024 * 1024 }, (error, stdout, stderr) => {
      if (error) failure = new Error(lastLines(stderr || stdout, 5) || error.message, { cause: error });
      // An abort calls back before the program has gone, while it could still write files.
    }).once('close', () => setImmediate(() => (failure ? reject(failure) : resolve())));
  });
}
