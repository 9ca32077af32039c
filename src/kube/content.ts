import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, Manifest } from './types.ts';

/** Client-side `kubectl apply` keeps a copy of its manifest here, secret values included. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const SERVER_METADATA = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'selfLink',
  'managedFields',
]);

/** An object without its status and the metadata that the server keeps. */
export function contentOf(object: Manifest | KubeObject): Manifest {
  const { status: _status, ...rest } = object as Manifest;
  const metadata = Object.entries(object.metadata).filter(([name]) => !SERVER_METADATA.has(name));
  return { ...rest, metadata: Object.fromEntries(metadata) };
}

/** The content that matters when two states of an object are compared or shown. */
export function substanceOf(object: Manifest | KubeObject): Manifest {
  const content = contentOf(object);
  const { annotations: all, ...metadata } = content.metadata;
  const { [LAST_APPLIED]: _copy, ...annotations } = all ?? {};
  return { ...content, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}

export function isSameSubstance(a: Manifest | KubeObject, b: Manifest | KubeObject): boolean {
  return isDeepStrictEqual(substanceOf(a), substanceOf(b));
}

/** Equal as they would be stored, where an undefined field is an absent one. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return (a ?? null) === (b ?? null);
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => isSameJson(item, b[at]));
  const [left, right] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  const keys = definedKeys(left);
  return (
    keys.length === definedKeys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && right[key] !== undefined && isSameJson(left[key], right[key]))
  );
}

function definedKeys(object: Record<string, unknown>): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}
