import type { ObservedSet } from '../api/rollout/status.ts';
import { memoize } from '../base/memoize.ts';
import type { ConfigHashes, SourceHashes } from './hashes.ts';

export const STAMP_VERSION = 1;

/** What config a pod started with. It is kept on the pod, so the template is never touched. */
export interface Stamp {
  v: number;
  key: string;
  /** Absent if the pod was created while the config was changing, so that what it has is unknown. */
  sources?: SourceHashes;
}

export interface StampFacts {
  annotation: string | undefined;
  /** Whether the pod was made from the template that `current` describes. */
  onCurrentTemplate: boolean;
  current: ConfigHashes;
  /** From status. It is written only after every pod that existed has a stamp. */
  recorded: ObservedSet['config'];
}

/**
 * The stamp that a pod should have; undefined if a later release of Belay wrote its stamp.
 *
 * No clock is involved: a pod with no stamp is younger than the record in status, so it has the recorded config
 * provided that this is still the current one.
 */
export function dueStamp({ annotation, onCurrentTemplate, current, recorded }: StampFacts): Stamp | undefined {
  const existing = parseStamp(annotation);
  if (existing && existing.v > STAMP_VERSION) return undefined;
  const blank = { v: STAMP_VERSION, key: current.keyId };
  const assumed = onCurrentTemplate ? current.sources : {};
  if (existing?.key === current.keyId) {
    return existing.sources ? { ...blank, sources: { ...assumed, ...existing.sources } } : existing;
  }
  // On adoption, or when the key was lost, nothing is known against the pod: its config becomes the baseline.
  if (existing || recorded?.keyId !== current.keyId) return { ...blank, sources: assumed };
  // A service writes its live files before it adds a member, so a pod made as it scales has them.
  const isKnown =
    recorded.fingerprint === current.fingerprint ||
    (recorded.intent !== undefined && recorded.intent === current.intent);
  return isKnown ? { ...blank, sources: current.sources } : blank;
}

export const formatStamp = memoize(({ v, key, sources }: Stamp): string => {
  const sorted = sources && Object.fromEntries(Object.entries(sources).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify({ v, key, sources: sorted });
});

/** A stamp that someone has damaged reads as one under a lost key, which restarts nothing. */
function parseStamp(annotation: string | undefined): Stamp | undefined {
  if (annotation === undefined) return undefined;
  try {
    const stamp = JSON.parse(annotation) as Stamp;
    const isMap = (value: unknown): value is object => typeof value === 'object' && value !== null;
    const { sources = {} } = stamp;
    if (stamp.v > STAMP_VERSION || (isMap(sources) && Object.values(sources).every(isMap))) return stamp;
  } catch {
    // Falls through.
  }
  return { v: STAMP_VERSION, key: '' };
}

/** Stands for a hash while a pod may have loaded either the old value or the new. It equals no value's. */
export const IN_DOUBT = '?';

/** A stamp with these keys of one object replaced. A key that `hashOf` does not know is dropped. */
export function restamped(
  stamp: Stamp,
  id: string,
  keys: string[],
  hashOf: (key: string) => string | undefined,
): Stamp {
  const hashes = Object.entries({
    ...stamp.sources?.[id],
    ...Object.fromEntries(keys.map((key) => [key, hashOf(key)])),
  });
  const known = hashes.filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { ...stamp, sources: { ...stamp.sources, [id]: Object.fromEntries(known) } };
}
