// The fields of a pod or its template, one by one.
import { isDeepStrictEqual } from 'node:util';
import { dig, isMap } from '../kube/field-set.ts';
import { parseQuantity } from '../kube/quantity.ts';
import type { PodTemplate } from '../kube/types.ts';
import { canonical, pullPolicyOf } from './canonical.ts';

/** A list's item stands by its name, as in `spec`, `containers`, `db`, `image`. */
export type TemplatePath = readonly string[];

/** The fields in which two pod templates differ. */
export function differingFields(before: PodTemplate, after: PodTemplate): TemplatePath[] {
  return differences(comparable(before), comparable(after), []);
}

function comparable({ metadata, spec }: PodTemplate): unknown {
  const plain = canonical({ metadata, spec: { ...spec, serviceAccount: undefined } }, 'template') as PodTemplate;
  // The default policy follows from the image, so it changes with it.
  for (const container of [...plain.spec.containers, ...(plain.spec.initContainers ?? [])]) {
    Object.assign(container, { ...pullPolicyOf({ ...container }, '.containers'), ...container });
  }
  return plain;
}

function differences(before: unknown, after: unknown, path: string[]): TemplatePath[] {
  if (isDeepStrictEqual(before, after)) return [];
  const namesIn = (list: unknown[]): unknown[] => list.map((item) => dig(item, 'name'));
  if (Array.isArray(before) && Array.isArray(after)) {
    const names = namesIn(before);
    if (!isDeepStrictEqual(names, namesIn(after)) || names.includes(undefined)) return [path];
    return names.flatMap((name, index) => differences(before[index], after[index], [...path, String(name)]));
  }
  const [left, right] = [before ?? {}, after ?? {}];
  const inner = isMap(left) && isMap(right) ? Object.keys({ ...left, ...right }) : [];
  const found = inner.flatMap((key) => differences(dig(left, key), dig(right, key), [...path, key]));
  return found.length > 0 ? found : [path];
}

/** The value as Kubernetes takes it: a quantity by its amount, and a request that is left out as its limit. */
export function fieldAt(template: PodTemplate, path: TemplatePath): string | undefined {
  const value = writtenAt(template, path);
  return value !== undefined && path[3] === 'resources' ? String(parseQuantity(value)) : value;
}

export function writtenAt(template: PodTemplate, path: TemplatePath): string | undefined {
  const step = (node: unknown, name: string): unknown =>
    Array.isArray(node) ? node.find((item) => dig(item, 'name') === name) : dig(node, name);
  const value = path.reduce(step, template);
  if (value !== undefined) return String(value as string);
  return path[3] === 'resources' && path[4] === 'requests' ? writtenAt(template, path.with(4, 'limits')) : undefined;
}

/** `spec.containers[db].image`. */
export function formatField([root = '', list, item, ...rest]: TemplatePath): string {
  const isNamed = root === 'metadata' || ['containers', 'initContainers', 'volumes'].includes(list ?? '');
  return [root, item === undefined ? list : isNamed ? `${list}[${item}]` : `${list}.${item}`, ...rest]
    .filter(Boolean)
    .join('.');
}

/** A strategic merge patch that sets these fields of containers, or of metadata. Undefined removes one. */
export function patchOfFields(values: [TemplatePath, string | undefined][]): { metadata?: object; spec?: object } {
  const patch: Record<string, unknown> = {};
  for (const [path, value] of values) {
    let node = patch;
    for (const name of path.slice(0, -1))
      node = (Object.hasOwn(node, name) ? node[name] : (node[name] = {})) as Record<string, unknown>;
    node[path.at(-1) ?? ''] = value ?? null;
  }
  const asList = (byName: object): object[] => Object.entries(byName).map(([name, fields]) => ({ name, ...fields }));
  const spec = Object.entries((patch.spec ?? {}) as Record<string, object>).map(([list, byName]) => [
    list,
    asList(byName),
  ]);
  return spec.length > 0 ? { ...patch, spec: Object.fromEntries(spec) } : patch;
}
