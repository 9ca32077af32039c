import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { startProcess } from './process.ts';
import { scratchFolder } from './scratch.ts';

const SOURCES = ['package.json', 'package-lock.json', 'README.md', 'LICENSE', 'src', 'scripts', 'schemas', 'docs'];

/** A copy to pack, because packing builds, and other tests are using dist/. */
export function copyOfSources(onTestFinished) {
  const folder = scratchFolder(onTestFinished);
  for (const entry of SOURCES) cpSync(entry, path.join(folder, entry), { recursive: true });
  return folder;
}

/** Runs a program that must succeed. */
export async function run(file, args, options) {
  const result = await startProcess(file, args, options).exited;
  expect(result.code, result.stderr).toBe(0);
  return result;
}
