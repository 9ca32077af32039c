import type { Container, KeyProjection, PodSpec, Volume } from '../kube/types.ts';

export type ConfigKind = 'ConfigMap' | 'Secret';

export interface ConfigSource {
  kind: ConfigKind;
  name: string;
}

/** All that a pod takes from one ConfigMap or Secret. */
export interface ConfigReference extends ConfigSource {
  /** The keys that a container can see. */
  keys: string[] | 'all';
  /** Whether the pod cannot start without the object. */
  required: boolean;
  requiredKeys: string[];
}

export function sourceId({ kind, name }: ConfigSource): string {
  return `${kind}/${name}`;
}

/** The config that a pod uses through env, envFrom and volumes, with one entry for each object, in order of name. */
export function configReferences(spec: PodSpec): ConfigReference[] {
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const uses = [
    ...containers.flatMap(environmentUses),
    ...(spec.volumes ?? []).flatMap((volume) => volumeUses(volume, containers)),
  ];
  const merged = new Map<string, ConfigReference>();
  for (const use of uses) {
    const earlier = merged.get(sourceId(use)) ?? use;
    merged.set(sourceId(use), {
      ...use,
      keys: earlier.keys === 'all' || use.keys === 'all' ? 'all' : union(earlier.keys, use.keys),
      required: earlier.required || use.required,
      requiredKeys: union(earlier.requiredKeys, use.requiredKeys),
    });
  }
  return [...merged.values()].sort((a, b) => (sourceId(a) < sourceId(b) ? -1 : 1));
}

function environmentUses({ env = [], envFrom = [] }: Container): ConfigReference[] {
  const single = env.flatMap(({ valueFrom }) =>
    eitherKind(valueFrom?.configMapKeyRef, valueFrom?.secretKeyRef).map(([kind, { name, key, optional }]) => {
      return { kind, name, keys: [key], required: !optional, requiredKeys: optional ? [] : [key] };
    }),
  );
  const whole = envFrom.flatMap(({ configMapRef, secretRef }) =>
    eitherKind(configMapRef, secretRef).map(([kind, { name, optional }]) => {
      return { kind, name, keys: 'all' as const, required: !optional, requiredKeys: [] };
    }),
  );
  return [...single, ...whole];
}

function volumeUses(volume: Volume, containers: Container[]): ConfigReference[] {
  const mounts = containers.flatMap(({ volumeMounts = [] }) => volumeMounts.filter(({ name }) => name === volume.name));
  if (mounts.length === 0) return [];
  const subPaths = mounts.map(({ subPath = '' }) => subPath.split('/').find((part) => part !== '.' && part !== ''));
  // A volume that is mounted only by subPath shows no more than those files.
  const visible = subPaths.every((path): path is string => path !== undefined && !path.startsWith('..'))
    ? subPaths
    : 'all';
  const secret = volume.secret && { ...volume.secret, name: volume.secret.secretName };
  const sources = [{ configMap: volume.configMap, secret }, ...(volume.projected?.sources ?? [])];
  return sources
    .flatMap((source) => eitherKind(source.configMap, source.secret))
    .map(([kind, projection]) => ({
      kind,
      name: projection.name,
      keys: visibleKeys(projection, visible),
      required: !projection.optional,
      requiredKeys: projection.optional ? [] : (projection.items ?? []).map(({ key }) => key),
    }));
}

function visibleKeys({ items }: KeyProjection, visible: string[] | 'all'): string[] | 'all' {
  if (!items?.length) return visible;
  const isVisible = (path: string): boolean =>
    visible === 'all' || visible.includes(path.replace(/^(\.\/)+/, '').split('/')[0] ?? '');
  return items.filter(({ path }) => isVisible(path)).map(({ key }) => key);
}

function eitherKind<T>(configMap: T | undefined, secret: T | undefined): [ConfigKind, T][] {
  if (configMap) return [['ConfigMap', configMap]];
  return secret ? [['Secret', secret]] : [];
}

function union(a: string[], b: string[]): string[] {
  return [...new Set([...a, ...b])].sort();
}
