// What a kubelet would report of a pod. Given its own result again, it returns the same, whatever the time.
import { findCondition, isConditionTrue } from '../../kube/objects.ts';
import type { Condition, Container, Pod, PodSpec } from '../../kube/types.ts';
import { LOOPBACK } from '../ports.ts';
import { type ContainerStatus, launched, stopped, waiting } from './container-status.ts';
import type { Unmet } from './requirements.ts';
import { isHeldUnready } from './steering.ts';

interface Containers {
  initContainerStatuses?: ContainerStatus[];
  containerStatuses?: ContainerStatus[];
}

export interface PodStatus extends Containers {
  phase?: string;
  startTime?: string;
  hostIP?: string;
  podIP?: string;
  conditions?: Condition[];
}

export interface SimulatedPod extends Pod {
  spec: PodSpec & {
    readinessGates?: { conditionType: string }[];
  };
  status?: PodStatus;
}

export function isFinished({ status }: SimulatedPod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** Until its startup delay has passed and its volumes are mounted. */
export function creatingStatus(pod: SimulatedPod, now: string): PodStatus {
  const reason = pod.spec.initContainers?.length ? 'PodInitializing' : 'ContainerCreating';
  const initContainerStatuses = pod.spec.initContainers?.map((container) => waiting(container, reason));
  const containerStatuses = pod.spec.containers.map((container) => waiting(container, reason));
  return report(pod, { phase: 'Pending', initContainerStatuses, containerStatuses }, now);
}

export function launchedStatus(pod: SimulatedPod, unmet: Unmet[], now: string): PodStatus {
  const { restartPolicy = 'Always', initContainers = [], containers } = pod.spec;
  const restarts = restartPolicy === 'Always';
  const earlier = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const launch = (container: Container, finishes: boolean): ContainerStatus =>
    launched(container, {
      podUid: pod.metadata.uid,
      now,
      previous: earlier.find((status) => status.name === container.name),
      finishes,
      restarts,
      heldUnready: isHeldUnready(pod),
      configError: unmet.find((each) => each.container === container.name)?.message,
    });

  const inits: ContainerStatus[] = [];
  const isInitialized = (): boolean => inits.every((status, index) => letsNextStart(pod, status, index));
  for (const container of initContainers) {
    const status = isInitialized() ? launch(container, !isSidecar(container)) : waiting(container, 'PodInitializing');
    inits.push({ ...status, ready: status.ready || status.state.terminated?.exitCode === 0 });
  }
  const mains = containers.map((each) =>
    isInitialized() ? launch(each, !restarts) : waiting(each, 'PodInitializing'),
  );
  const initContainerStatuses = inits.length > 0 ? inits : undefined;
  const phase = phaseOf(inits, mains);
  return report(pod, { phase, podIP: LOOPBACK, initContainerStatuses, containerStatuses: mains }, now);
}

/** Once a deleted pod's containers have stopped. */
export function stoppedStatus(pod: SimulatedPod, now: string): PodStatus {
  const initContainerStatuses = pod.status?.initContainerStatuses?.map((status) => stopped(status, now));
  const containerStatuses = pod.status?.containerStatuses?.map((status) => stopped(status, now));
  const phase = containerStatuses?.every((status) => status.state.terminated?.exitCode === 0) ? 'Succeeded' : 'Failed';
  return report(pod, { phase, initContainerStatuses, containerStatuses }, now);
}

function isSidecar(container: (Container & { restartPolicy?: string }) | undefined): boolean {
  return container?.restartPolicy === 'Always';
}

function letsNextStart(pod: SimulatedPod, status: ContainerStatus, index: number): boolean {
  return status.state.terminated?.exitCode === 0 || (status.started && isSidecar(pod.spec.initContainers?.[index]));
}

function phaseOf(inits: ContainerStatus[], mains: ContainerStatus[]): string {
  const hasFailed = (status: ContainerStatus): boolean => Boolean(status.state.terminated?.exitCode);
  if (inits.some(hasFailed)) return 'Failed';
  if (mains.every((status) => status.state.terminated)) return mains.some(hasFailed) ? 'Failed' : 'Succeeded';
  return mains.every((status) => status.containerID) ? 'Running' : 'Pending';
}

function report(pod: SimulatedPod, changes: PodStatus, now: string): PodStatus {
  const status = { startTime: now, hostIP: LOOPBACK, ...pod.status, ...changes };
  const earlier = pod.status?.conditions ?? [];
  const own = conditionsOf(pod, status).map(([type, reason]): Condition => {
    const value = reason === undefined ? 'True' : 'False';
    const previous = findCondition(earlier, type);
    const lastTransitionTime = previous?.status === value ? previous.lastTransitionTime : now;
    return { type, status: value, reason, lastTransitionTime };
  });
  return { ...status, conditions: [...own, ...earlier.filter(({ type }) => !findCondition(own, type))] };
}

/** Each condition that the kubelet owns, with the reason if it is false. */
function conditionsOf(pod: SimulatedPod, status: PodStatus): [string, string | undefined][] {
  const { initContainerStatuses: inits = [], containerStatuses: mains = [], conditions, phase } = status;
  const unless = (holds: boolean, reason: string): string | undefined => (holds ? undefined : reason);
  const isInitialized =
    isConditionTrue(conditions, 'Initialized') || inits.every((each, index) => letsNextStart(pod, each, index));
  const ending = { Succeeded: 'PodCompleted', Failed: 'PodFailed' }[phase ?? ''];
  const notReady =
    ending ??
    unless(
      [...inits, ...mains].every((each) => each.ready),
      'ContainersNotReady',
    );
  const gatesPass = (pod.spec.readinessGates ?? []).every((gate) => isConditionTrue(conditions, gate.conditionType));
  return [
    ['PodReadyToStartContainers', unless(status.podIP !== undefined && !ending, 'PodSandboxNotReady')],
    ['Initialized', unless(isInitialized, 'ContainersNotInitialized')],
    ['Ready', notReady ?? unless(gatesPass, 'ReadinessGatesNotReady')],
    ['ContainersReady', notReady],
    ['PodScheduled', undefined],
  ];
}
