import { InputError } from '../kube/errors.ts';
import { readManifestFiles } from '../kube/manifest-files.ts';
import { parseManifests, type SourcedManifest } from '../kube/manifests.ts';
import { addAbortSignal, type Readable } from 'node:stream';
import type { Context } from './command.ts';

export interface InputFlags {
  filename: string[];
  recursive?: boolean;
}

export async function readInput({ terminal, signal }: Context, flags: InputFlags): Promise<SourcedManifest[]> {
  const stdin = (): Readable => {
    if (process.stdin.isTTY) throw new InputError('-f - reads manifests from a pipe, and there is none.');
    return addAbortSignal(signal, process.stdin);
  };
  const { manifests, warnings } = parseManifests(await readManifestFiles(flags.filename, { ...flags, stdin }));
  for (const warning of warnings) terminal.warn(warning);
  return manifests;
}
