import { createHash, createHmac } from 'node:crypto';
import { INTENT_ANNOTATION, NAMED_BY_CONTENT_ANNOTATION } from '../api/rollout/names.ts';
import type { IgnoreRule } from '../api/rollout/spec.ts';
import { dig } from '../kube/field-set.ts';
import type { ConfigMap, Secret } from '../kube/types.ts';
import { type ConfigKind, type ConfigReference, sourceId } from '../workload/config-references.ts';

/** A ConfigMap or Secret with each value replaced by its SHA-256. These are unkeyed, so they never leave the process. */
export interface ConfigDigests {
  resourceVersion: string;
  namedByContent: boolean;
  immutable?: boolean;
  /** What a service says of files that it renders: a digest of them that does not follow its size. */
  intent?: string;
  /** What the object itself says to Reloader. */
  reloader?: 'ignore' | 'match';
  values: ReadonlyMap<string, Buffer>;
}

/** Keyed hashes by object (`Secret/tls`) and then by key. */
export type SourceHashes = Record<string, Record<string, string>>;

/** The config that a StatefulSet's template uses now. */
export interface ConfigHashes {
  keyId: string;
  sources: SourceHashes;
  /** One hash over all in `sources` that is not ignored. */
  fingerprint: string;
  /** The same, but with each object that has an intent counted by that. */
  intent: string;
}

/** Stands for all the keys of an object that has too many to list in an annotation. No real key can have this name. */
export const ALL_KEYS = '*';
const MAX_LISTED_KEYS = 256;

export function digestValues(kind: ConfigKind, object: ConfigMap | Secret): ConfigDigests {
  const { data = {}, binaryData = {} } = object as ConfigMap;
  const entries = (values: Record<string, string>, encoding: 'utf8' | 'base64'): [string, Buffer][] =>
    Object.entries(values).map(([key, value]) => [
      key,
      createHash('sha256')
        .update(value ?? '', encoding)
        .digest(),
    ]);
  return {
    resourceVersion: object.metadata.resourceVersion,
    namedByContent: object.metadata.annotations?.[NAMED_BY_CONTENT_ANNOTATION] === 'true',
    immutable: dig(object, 'immutable') === true,
    intent: object.metadata.annotations?.[INTENT_ANNOTATION],
    reloader: (['ignore', 'match'] as const).find(
      (mark) => object.metadata.annotations?.[`reloader.stakater.com/${mark}`] === 'true',
    ),
    values: new Map([...entries(data, kind === 'Secret' ? 'base64' : 'utf8'), ...entries(binaryData, 'base64')]),
  };
}

/** Hashes every key in use, ignored or not, so that editing `restartOn.ignore` by itself restarts nothing. */
export function hashConfig(
  key: Buffer,
  used: { reference: ConfigReference; digests: ConfigDigests | undefined }[],
  ignore: IgnoreRule[],
): ConfigHashes {
  const hash = (...parts: (string | Buffer)[]): string =>
    parts
      .reduce((hmac, part) => hmac.update(part).update('\0'), createHmac('sha256', key))
      .digest('hex')
      .slice(0, 16);
  const sources: SourceHashes = {};
  const watched: string[] = [];
  const intended: string[] = [];
  for (const { reference, digests } of used) {
    const id = sourceId(reference);
    const hashes = [...(digests?.values ?? [])]
      .filter(([name]) => reference.keys === 'all' || reference.keys.includes(name))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, value]) => [name, hash(id, name, value)] as const);
    const relevant = hashes.filter(([name]) => !isIgnored(ignore, id, name)).map(([, value]) => value);
    sources[id] = hashes.length > MAX_LISTED_KEYS ? { [ALL_KEYS]: hash(relevant.join()) } : Object.fromEntries(hashes);
    watched.push(...relevant);
    intended.push(...(digests?.intent ? [digests.intent] : relevant));
  }
  const fingerprint = hash(watched.join());
  const intent = used.some(({ digests }) => digests?.intent) ? hash(intended.join()) : fingerprint;
  return { keyId: hash('key id').slice(0, 8), sources, fingerprint, intent };
}

/** By object, the keys that differ and are not ignored. An object that only one side knows says nothing. */
export function changedKeys(before: SourceHashes, after: SourceHashes, ignore: IgnoreRule[]): [string, string[]][] {
  return Object.entries(after).flatMap(([id, current]): [string, string[]][] => {
    const earlier = before[id];
    const keys = earlier ? Object.keys({ ...earlier, ...current }) : [];
    const changed = keys.filter((key) => earlier?.[key] !== current[key] && !isIgnored(ignore, id, key));
    return changed.length > 0 ? [[id, changed]] : [];
  });
}

/** Between two states of one object, either of which may be absent. */
export function keysThatDiffer(from: ConfigDigests | undefined, to: ConfigDigests | undefined): string[] {
  const keys = new Set([...(from?.values.keys() ?? []), ...(to?.values.keys() ?? [])]);
  return [...keys].filter((key) => from?.values.get(key)?.toString('hex') !== to?.values.get(key)?.toString('hex'));
}

export function isIgnored(ignore: IgnoreRule[], id: string, key: string): boolean {
  return ignore.some((rule) => sourceId(rule) === id && (rule.keys?.includes(key) ?? true));
}
