import { findCondition } from '../kube/objects.ts';
import type { Container, ContainerStatus, Node, Pod, PodSpec } from '../kube/types.ts';

export const REVISION_LABEL = 'controller-revision-hash';
/** The StatefulSet controller puts this on each of its pods, with the pod's name as its value. */
export const POD_NAME_LABEL = 'statefulset.kubernetes.io/pod-name';

export function isTerminating(pod: Pod): boolean {
  return pod.metadata.deletionTimestamp !== undefined;
}

export function isReady(pod: Pod): boolean {
  const { conditions, phase } = pod.status ?? {};
  return phase === 'Running' && findCondition(conditions, 'Ready')?.status === 'True' && !isTerminating(pod);
}

/** A pod can stay marked Ready on a node that is dead or deleted (kubernetes/kubernetes#112733). */
export function isStranded({ spec: { nodeName } }: Pod, nodes: ReadonlyMap<string, Node>): boolean {
  if (nodeName === undefined) return false;
  const node = nodes.get(nodeName);
  return !node || (findCondition(node.status?.conditions, 'Ready')?.status ?? 'True') !== 'True';
}

/** When the pod last turned ready or unready. */
export function readinessChangedAt(pod: Pod): number {
  const ready = findCondition(pod.status?.conditions, 'Ready');
  return Date.parse(ready?.lastTransitionTime ?? pod.metadata.creationTimestamp);
}

/** When a pod that stays ready will have been so for `minReadySeconds`; undefined if it is not ready. */
export function availableAt(pod: Pod, minReadySeconds = 0, restartedAt = 0): number | undefined {
  if (!isReady(pod)) return undefined;
  // The timestamp is rounded down, so one more second is needed to be sure.
  return minReadySeconds > 0 ? Math.max(readinessChangedAt(pod), restartedAt) + (minReadySeconds + 1) * 1000 : 0;
}

const WAITING_FAULTS: Record<string, string> = {
  ErrImagePull: 'cannot pull its image',
  ImagePullBackOff: 'cannot pull its image',
  ErrImageNeverPull: 'cannot pull its image',
  InvalidImageName: 'cannot pull its image',
  CrashLoopBackOff: 'keeps crashing',
  RunContainerError: 'cannot start its container',
  CreateContainerError: 'cannot create its container',
  CreateContainerConfigError: 'cannot configure its container',
};

/**
 * What is wrong with a pod that is not merely slow to start, as a phrase to follow its name.
 * It quotes reasons only, since the kubelet's messages can contain what the container printed.
 */
export function faultOf(pod: Pod): string | undefined {
  const { conditions, initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  if (findCondition(conditions, 'PodScheduled')?.reason === 'Unschedulable') return 'is unschedulable';
  for (const { name, state } of [...initContainerStatuses, ...containerStatuses]) {
    const reason = state?.waiting?.reason ?? '';
    if (Object.hasOwn(WAITING_FAULTS, reason)) return `${WAITING_FAULTS[reason]} (${reason} in ${name})`;
    if (state?.terminated?.exitCode) return `crashed (exit code ${state.terminated.exitCode} in ${name})`;
  }
  return undefined;
}

/** Splits `db-2` into the StatefulSet's name and the ordinal. */
export function parsePodName(name: string): { setName: string; ordinal: number } | undefined {
  const dash = name.lastIndexOf('-');
  const digits = name.slice(dash + 1);
  return dash > 0 && /^\d+$/.test(digits) ? { setName: name.slice(0, dash), ordinal: Number(digits) } : undefined;
}

/** Whether its owner counts it as a replica. */
export function isActive(pod: Pod): boolean {
  return !isTerminating(pod) && pod.status?.phase !== 'Failed' && pod.status?.phase !== 'Succeeded';
}

/** Init containers and sidecars too. */
export function containersOf({ initContainers = [], containers }: PodSpec): Container[] {
  return [...initContainers, ...containers];
}

export function containerStatusOf({ status }: Pod, name: string): ContainerStatus | undefined {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].find(
    (it) => it.name === name,
  );
}

/** The container of that name, unless it is an init container that runs only at the start. */
export function runningContainer({ initContainers = [], containers }: PodSpec, name = ''): Container | undefined {
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  return [...sidecars, ...containers].find((container) => container.name === name);
}

/** Of the container that has restarted most often. */
export function restartCountOf({ status: { initContainerStatuses = [], containerStatuses = [] } = {} }: Pod): number {
  return Math.max(0, ...[...initContainerStatuses, ...containerStatuses].map(({ restartCount = 0 }) => restartCount));
}
