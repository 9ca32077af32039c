import type { Container, KeyProjection, Pod, Volume } from '../../kube/types.ts';

/** A ConfigMap or Secret, and keys of it, without which a pod cannot start. */
export interface Requirement {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  keys: string[];
  /** The container whose environment needs it. Without one it is for a volume, which holds up the whole pod. */
  container?: string;
}

export interface Unmet {
  container?: string;
  message: string;
}

export function requirementsOf({ spec }: Pod): Requirement[] {
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  // The kubelet leaves out volumes that nothing mounts.
  const mounted = new Set(containers.flatMap((container) => container.volumeMounts ?? []).map((mount) => mount.name));
  return [
    ...(spec.volumes ?? []).filter(({ name }) => mounted.has(name)).flatMap(ofVolume),
    ...containers.flatMap(ofEnv),
  ];
}

/** `present` has the keys of the object, and is undefined if there is no such object. */
export function unmet({ kind, name, keys, container }: Requirement, present: string[] | undefined): Unmet | undefined {
  if (!present) return { container, message: `${kind.toLowerCase()} "${name}" not found` };
  const absent = keys.find((key) => !present.includes(key));
  return absent === undefined ? undefined : { container, message: `couldn't find key ${absent} in ${kind} ${name}` };
}

function ofVolume({ configMap, secret, projected }: Volume): Requirement[] {
  const sources = [
    { configMap, secret: secret && { ...secret, name: secret.secretName } },
    ...(projected?.sources ?? []),
  ];
  return sources.flatMap((source) => [
    ...required('ConfigMap', source.configMap),
    ...required('Secret', source.secret),
  ]);
}

function ofEnv({ name, env = [], envFrom = [] }: Container): Requirement[] {
  return [
    ...envFrom.flatMap((from) => [...required('ConfigMap', from.configMapRef), ...required('Secret', from.secretRef)]),
    ...env.flatMap(({ valueFrom }) => [
      ...required('ConfigMap', valueFrom?.configMapKeyRef),
      ...required('Secret', valueFrom?.secretKeyRef),
    ]),
  ].map((requirement) => ({ ...requirement, container: name }));
}

function required(kind: Requirement['kind'], source?: KeyProjection & { name: string; key?: string }): Requirement[] {
  if (!source || source.optional) return [];
  const keys = source.key === undefined ? (source.items ?? []).map((item) => item.key) : [source.key];
  return [{ kind, name: source.name, keys }];
}
