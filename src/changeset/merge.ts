// What server-side apply would make of a manifest, worked out here for the cases in which the server will not say: the
// object's owner does not use server-side apply, or the result is refused as an update.
import { contentOf, LAST_APPLIED } from '../kube/content.ts';
import {
  dig,
  type FieldSet,
  fromParts,
  isLeaf,
  isMap,
  partsOf,
  pathsOf,
  toFieldSet,
  valueAt,
} from '../kube/field-set.ts';
import { fieldsOf, managersOf } from '../kube/managed-fields.ts';
import type { KubeObject, ManagedFields, Manifest } from '../kube/types.ts';
import { CLIENT_SIDE_KUBECTL, othersThan, ownerOf } from './managers.ts';
import { withEncodedData } from './secrets.ts';

/** The API server allows 256 KiB for all annotations together. */
const MAX_LAST_APPLIED_BYTES = 200_000;
/** Maps whose keys stand alone. Any other map is one thing, which goes with its defaults when its owner drops it. */
const COLLECTIONS = ['f:spec', 'f:labels', 'f:annotations', 'f:data', 'f:binaryData', 'f:metadata'];

interface Ownership {
  owned?: FieldSet;
  others?: FieldSet;
  all?: FieldSet;
}

/** The manifest's fields over the live ones, less those that the owner set before and no longer does. */
export function mergeManifest(live: KubeObject, manifest: Manifest): Manifest {
  const owner = ownerOf(live);
  const others = fieldsOf(othersThan(owner, live));
  const ownership = { owned: declaredFields(owner, live), others, all: fieldsOf(managersOf(live)) };
  const merged = withoutStaleRollingUpdate(merge(contentOf(live), manifest, ownership) as Manifest, manifest);
  return owner.manager === CLIENT_SIDE_KUBECTL ? withLastApplied(merged, manifest) : merged;
}

function merge(live: unknown, wanted: unknown, ownership: Ownership): unknown {
  const [present, given] = [partsOf(live, ownership.all), partsOf(wanted, ownership.all)];
  if (!present || !given || Array.isArray(live) !== Array.isArray(wanted)) return wanted;
  const parts = [...new Set([...given.keys(), ...present.keys()])].map((segment): [string, unknown] => {
    const [old, value, below] = [present.get(segment), given.get(segment), descend(ownership, segment)];
    return [segment, value === undefined || value === null ? prune(old, segment, below) : merge(old, value, below)];
  });
  return fromParts(parts, wanted);
}

function prune(value: unknown, segment: string, ownership: Ownership): unknown {
  const { owned, others } = ownership;
  if (!owned) return value;
  const isItem = !segment.startsWith('f:');
  // Others keep a list item alive only by owning the item itself, and not just a field of it.
  if (isItem) return others && (isLeaf(others) || others['.']) ? value : undefined;
  const parts = partsOf(value, ownership.all);
  if (!parts) return others ? value : undefined;
  if (!others && isMap(value) && !COLLECTIONS.includes(segment)) return undefined;
  const rest = [...parts].map(([key, part]): [string, unknown] => [key, prune(part, key, descend(ownership, key))]);
  return rest.some(([, part]) => part !== undefined) ? fromParts(rest, value) : undefined;
}

function descend({ owned, others, all }: Ownership, segment: string): Ownership {
  return { owned: owned?.[segment], others: others?.[segment], all: all?.[segment] };
}

/** Client-side kubectl also counts as the manager of defaults. Resetting those could restart pods for nothing. */
function declaredFields(owner: ManagedFields, live: KubeObject): FieldSet | undefined {
  const previous = owner.manager === CLIENT_SIDE_KUBECTL ? lastApplied(live) : undefined;
  if (!previous) return owner.fieldsV1;
  return toFieldSet(pathsOf(owner.fieldsV1).filter((path) => valueAt(previous, path) !== undefined));
}

function lastApplied(live: KubeObject): Manifest | undefined {
  try {
    return withEncodedData(JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '') as Manifest);
  } catch {
    return undefined;
  }
}

function withLastApplied(merged: Manifest, manifest: Manifest): Manifest {
  const { [LAST_APPLIED]: _stale, ...annotations } = merged.metadata.annotations ?? {};
  const copy = `${JSON.stringify(manifest)}\n`;
  const record = Buffer.byteLength(copy) <= MAX_LAST_APPLIED_BYTES && { [LAST_APPLIED]: copy };
  return { ...merged, metadata: { ...merged.metadata, annotations: { ...annotations, ...record } } };
}

/** The server fills in `rollingUpdate` by itself, and then refuses any other type of strategy because of it. */
function withoutStaleRollingUpdate(merged: Manifest, manifest: Manifest): Manifest {
  const field = merged.kind === 'Deployment' ? 'strategy' : 'updateStrategy';
  const strategy = dig(manifest, 'spec', field);
  const type = dig(strategy, 'type');
  if (merged.apiVersion !== 'apps/v1' || type === undefined || type === 'RollingUpdate') return merged;
  return { ...merged, spec: { ...(merged.spec as object), [field]: strategy } };
}
