// FieldsV1, the tree in which managedFields records who owns what. It also shows how each list merges, so no schema is
// needed to tell a list of named items from one that is a single value.

/** Its keys are segments: `f:name` for a field, `k:{...}` for a list item by key, `v:...` by value, `.` for itself. */
export interface FieldSet {
  [segment: string]: FieldSet;
}

export type FieldPath = string[];

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows plain field names, and gives undefined where one is missing. */
export function dig(value: unknown, ...names: string[]): unknown {
  return names.reduce((node, name) => (isMap(node) && Object.hasOwn(node, name) ? node[name] : undefined), value);
}

export function pathsOf(set: FieldSet = {}, prefix: FieldPath = []): FieldPath[] {
  return Object.entries(set).flatMap(([segment, child]) =>
    isLeaf(child) ? [[...prefix, segment]] : pathsOf(child, [...prefix, segment]),
  );
}

export function toFieldSet(paths: FieldPath[]): FieldSet {
  const root: FieldSet = {};
  for (const path of paths) path.reduce((node, segment) => (node[segment] ??= {}), root);
  return root;
}

export function isLeaf(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

/** The value at a path. For a path that ends in `.`, it is true if there is one. */
export function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce((node, segment) => {
    if (segment === '.') return node === undefined ? undefined : true;
    if (segment.startsWith('f:')) return dig(node, segment.slice(2)) ?? undefined;
    return Array.isArray(node) ? node.find((item) => segmentOf(item, segment) === segment) : undefined;
  }, value);
}

/**
 * The parts of a value that can be owned apart, by segment. It is undefined for a value that changes only as a whole:
 * a scalar, or a map or list that `shape` shows to be atomic.
 */
export function partsOf(value: unknown, shape: FieldSet | undefined): Map<string, unknown> | undefined {
  if (isMap(value)) {
    if (shape && isLeaf(shape)) return undefined;
    return new Map(Object.entries(value).map(([name, child]) => [`f:${name}`, child]));
  }
  const sample = Object.keys(shape ?? {}).find((segment) => /^[kv]:/.test(segment));
  if (!Array.isArray(value) || !sample) return undefined;
  const items = new Map(value.map((item: unknown) => [segmentOf(item, sample), item]));
  // Kubernetes lets `env` and `ports` repeat a key.
  return items.size === value.length ? items : undefined;
}

/** The inverse of `partsOf`, giving a list or a map as `like` is. Undefined parts are left out. */
export function fromParts(parts: [string, unknown][], like: unknown): unknown {
  const present = parts.filter(([, part]) => part !== undefined);
  if (Array.isArray(like)) return present.map(([, part]) => part);
  return Object.fromEntries(present.map(([segment, part]) => [segment.slice(2), part]));
}

/** As in `spec.containers[name=db].image`. */
export function formatPath(path: FieldPath): string {
  const parts = path.map((segment) => {
    if (segment === '.') return '';
    if (segment.startsWith('f:')) return `.${segment.slice(2)}`;
    if (!segment.startsWith('k:')) return `[${segment.slice(2)}]`;
    const key = Object.entries(JSON.parse(segment.slice(2)) as Record<string, string | number>);
    return `[${key.map(([name, value]) => `${name}=${value}`).join(',')}]`;
  });
  return parts.join('').slice(1);
}

/** The segment of a list item, given that of any item of the same list. */
function segmentOf(item: unknown, sample: string): string {
  if (!sample.startsWith('k:')) return `v:${JSON.stringify(item)}`;
  const names = Object.keys(JSON.parse(sample.slice(2)) as object);
  // A port's protocol is the one key of a built-in list that manifests may leave out.
  const key = names.map((name) => [name, dig(item, name) ?? (name === 'protocol' ? 'TCP' : undefined)]);
  return `k:${JSON.stringify(Object.fromEntries(key))}`;
}
