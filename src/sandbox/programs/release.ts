import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { chmod, mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { runToEnd } from './executables.ts';
import type { Download } from './packages.ts';

export interface ReleaseInstall {
  programs: readonly string[];
  /** The programs end up in its `bin`. */
  prefix: string;
  scratch: string;
  signal: AbortSignal;
}

export async function installFromRelease(downloads: Download[], install: ReleaseInstall): Promise<void> {
  const { programs, prefix, scratch, signal } = install;
  await mkdir(path.join(prefix, 'bin'), { recursive: true });
  const keep = async (file: string): Promise<void> => {
    await chmod(file, 0o755);
    await rename(file, path.join(prefix, 'bin', path.basename(file)));
  };
  for (const download of downloads) {
    const file = await fetchVerified(download, scratch, signal);
    const { archiveFolder } = download;
    if (archiveFolder === undefined) {
      await keep(file);
      continue;
    }
    const members = programs.map((program) => `${archiveFolder}/${program}`);
    await runToEnd('tar', ['-xf', file, '-C', scratch, ...members], { signal });
    for (const member of members) await keep(path.join(scratch, member));
  }
}

async function fetchVerified({ url, checksumUrl }: Download, folder: string, signal: AbortSignal): Promise<string> {
  const name = path.posix.basename(new URL(url).pathname);
  const expected = checksumFor(name, await (await get(checksumUrl, signal)).text());
  if (expected === undefined) throw new Error(`${checksumUrl} has no SHA-256 checksum for ${name}`);

  const file = path.join(folder, name);
  const hash = createHash('sha256');
  const { body } = await get(url, signal);
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(file), { signal }).catch((error: Error) => {
    throw new Error(`the download of ${url} broke off (${error.message})`, { cause: error });
  });
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${url} has checksum ${actual}, but ${expected} was published`);
  return file;
}

function checksumFor(name: string, listing: string): string | undefined {
  const entries = [...listing.matchAll(/^([0-9a-f]{64})(?:[ \t]+\*?(\S+))?\s*$/gim)];
  return entries.find(([, , file]) => file === undefined || file === name)?.[1]?.toLowerCase();
}

async function get(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    const reason = error.cause instanceof Error ? error.cause.message : error.message;
    throw new Error(`cannot reach ${url} (${reason})`, { cause: error });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${url} answered ${response.status}`);
}
