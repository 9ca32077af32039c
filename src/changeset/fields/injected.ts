// What admission adds to an object. Sent back, a sidecar may be added twice, or refused as the user's own.
import { isDeepStrictEqual } from 'node:util';
import { contentOf } from '../../kube/content.ts';
import { ApiError } from '../../kube/errors.ts';
import {
  type FieldPath,
  type FieldSet,
  isItem,
  isMap,
  ownedAt,
  partsOf,
  valueAt,
  withValueAt,
} from '../../kube/field-set.ts';
import { fieldsOf } from '../../kube/managed-fields.ts';
import type { Manifest, State } from '../../kube/types.ts';

/**
 * The list items, labels and annotations that have no manager. Admission runs after managers are recorded, so it may
 * have added them. Other fields without one are mostly defaults, and do no harm if they are set twice.
 */
export function additionsIn(object: State): FieldPath[] {
  const entries = object.metadata.managedFields ?? [];
  return entries.length === 0 ? [] : unowned(contentOf(object), fieldsOf(entries), []);
}

/** The additions of `stored` that a body made from it still has. */
export function additionsCarried(body: Manifest, stored: State): FieldPath[] {
  return additionsIn(stored).filter((path) => isDeepStrictEqual(valueAt(body, path), valueAt(stored, path)));
}

/** The body without those additions that admission makes again by itself. `dryRun` shows which; the others stay. */
export async function leftToAdmission(
  body: Manifest,
  additions: FieldPath[],
  dryRun: (bare: Manifest) => Promise<State | ApiError>,
): Promise<Manifest> {
  if (additions.length === 0) return body;
  const bare = without(body, additions);
  const admitted = await dryRun(bare);
  if (admitted instanceof ApiError) return body;
  // An item may come back under another name.
  const repeated = additions.filter((path) => valueAt(admitted, path) !== undefined || hasGrown(bare, admitted, path));
  return repeated.length === 0 ? body : without(body, repeated);
}

/** Whether admission has made one of its items twice. Older API servers accept that in a StatefulSet. */
export function repeatsAddition(stored: State, admitted: State): boolean {
  return additionsIn(stored).some((path) => {
    const items = valueAt(admitted, path.slice(0, -1));
    const addition = valueAt(stored, path);
    return Array.isArray(items) && items.filter((item) => isDeepStrictEqual(item, addition)).length > 1;
  });
}

/** Whether admission has lengthened the list that an addition is, or is in. */
export function hasGrown(sent: State, admitted: State, addition: FieldPath): boolean {
  const list = isItem(addition.at(-1) ?? '') ? addition.slice(0, -1) : addition;
  const lengthIn = (state: State): number => {
    const items = valueAt(state, list);
    return Array.isArray(items) ? items.length : 0;
  };
  return lengthIn(admitted) > lengthIn(sent);
}

function unowned(value: unknown, owned: FieldSet | undefined, path: FieldPath): FieldPath[] {
  if (Array.isArray(value) && !owned) return value.some(isMap) ? [path] : [];
  const isTags = path.at(-2) === 'f:metadata' && /^f:(labels|annotations)$/.test(path.at(-1) ?? '');
  return [...(partsOf(value, isTags ? undefined : owned) ?? [])].flatMap(([segment, part]) => {
    const below = ownedAt(owned, segment);
    return !below && (isTags || isItem(segment)) ? [[...path, segment]] : unowned(part, below, [...path, segment]);
  });
}

function without(body: Manifest, paths: FieldPath[]): Manifest {
  return paths.reduce((rest, path) => withValueAt(rest, path, undefined), body);
}
