import { addAbortSignal, type Readable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { InputError } from '../base/errors.ts';
import { type ManifestFile, readManifestFiles } from '../kube/yaml/manifest-files.ts';
import { parseManifests, type SourcedManifest } from '../kube/yaml/manifests.ts';
import type { Context } from './command.ts';

/** In characters. With less, the command is over before V8 has earned back the time that deep inlining takes to compile. */
const WORTH_INLINING = 200_000;

export interface InputFlags {
  filename: string[];
  recursive?: boolean;
  /** What is missing from the input will be deleted, so no part of it may be empty or unread. */
  prune?: boolean;
}

export async function readInput(context: Context, flags: InputFlags): Promise<SourcedManifest[]> {
  const { manifests, warnings } = parseManifests(await readFiles(context, flags), flags);
  for (const warning of warnings) context.terminal.warn(warning);
  return manifests;
}

export async function readFiles({ signal }: Context, flags: InputFlags): Promise<ManifestFile[]> {
  const stdin = (): Readable => {
    if (process.stdin.isTTY) throw new InputError('-f - reads manifests from a pipe, and there is none.');
    return addAbortSignal(signal, process.stdin);
  };
  const files = await readManifestFiles(flags.filename, { ...flags, stdin });
  if (files.reduce((sum, { text }) => sum + text.length, 0) < WORTH_INLINING) {
    setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
  }
  return files;
}
