import { FROZEN_ANNOTATION } from '../api/freeze.ts';
import {
  CLEARANCE_ANNOTATION,
  CONFIG_ANNOTATION,
  HOLD_ANNOTATION,
  INSTANCE_DIGESTS_ANNOTATION,
  INTENT_ANNOTATION,
  MARK_ANNOTATION,
  PAUSE_REASON_ANNOTATION,
  PROGRESS_ANNOTATION,
  RESTART_ANNOTATION,
  UPDATING_GATE,
  ZONE_ANNOTATION,
} from '../api/rollout/names.ts';
import { REQUEST_ANNOTATIONS, type StatefulRollout } from '../api/rollout/resource.ts';
import { findCondition } from '../kube/objects.ts';
import type {
  Container,
  ContainerStatus,
  KubeObject,
  Node,
  ObjectMeta,
  Pod,
  PodDisruptionBudget,
  StatefulSet,
} from '../kube/types.ts';
import { progressOf } from '../members/progress.ts';
import type { OwnerEvent } from '../workload/pod-causes.ts';

// Caches keep only what is read. A field that a decision needs must be listed here, or cached decisions will not see it.

const KEPT_ANNOTATIONS = [
  CONFIG_ANNOTATION,
  RESTART_ANNOTATION,
  ZONE_ANNOTATION,
  INSTANCE_DIGESTS_ANNOTATION,
  INTENT_ANNOTATION,
  PROGRESS_ANNOTATION,
  MARK_ANNOTATION,
  HOLD_ANNOTATION,
  CLEARANCE_ANNOTATION,
  PAUSE_REASON_ANNOTATION,
  FROZEN_ANNOTATION,
  ...Object.values(REQUEST_ANNOTATIONS),
];

/** For ConfigMaps and Secrets, whose `last-applied-configuration` annotation can hold their values. */
export function trimToIdentity({ metadata }: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  return { metadata: { name, namespace, uid, resourceVersion, creationTimestamp } };
}

export function trimNode({ metadata, spec, status }: Node): Node {
  const ready = findCondition(status?.conditions, 'Ready');
  return {
    metadata: trimMetadata(metadata),
    spec: { unschedulable: spec?.unschedulable, taints: spec?.taints },
    status: { conditions: ready && [{ type: 'Ready', status: ready.status }], allocatable: status?.allocatable },
  };
}

export function trimEvent(event: OwnerEvent): OwnerEvent {
  const { involvedObject, reason, message, lastTimestamp } = event;
  return { ...trimToIdentity(event), involvedObject, reason, message, lastTimestamp };
}

export function trimRollout({ metadata, spec, status }: StatefulRollout): StatefulRollout {
  return { metadata: trimMetadata(metadata), spec, status };
}

export function trimBudget({ metadata, spec, status = {} }: PodDisruptionBudget): PodDisruptionBudget {
  const { observedGeneration, disruptionsAllowed, currentHealthy, expectedPods, disruptedPods } = status;
  const kept = { observedGeneration, disruptionsAllowed, currentHealthy, expectedPods, disruptedPods };
  return { metadata: trimMetadata(metadata), spec, status: kept };
}

export function trimStatefulSet({ metadata, spec, status }: StatefulSet): StatefulSet {
  const { containers, initContainers, volumes, readinessGates } = spec.template.spec;
  const configOf = ({ name, env, envFrom, volumeMounts, restartPolicy }: Container): Container => {
    return { name, env: env?.filter(({ valueFrom }) => valueFrom), envFrom, volumeMounts, restartPolicy };
  };
  const template = {
    metadata: {
      labels: spec.template.metadata?.labels,
      annotations: trimAnnotations(spec.template.metadata?.annotations),
    },
    spec: {
      containers: containers.map(configOf),
      initContainers: initContainers?.map(configOf),
      volumes,
      readinessGates,
    },
  };
  const volumeClaimTemplates = spec.volumeClaimTemplates?.map((claim) => ({ metadata: { name: claim.metadata.name } }));
  return { metadata: trimMetadata(metadata), spec: { ...spec, template, volumeClaimTemplates }, status };
}

export function trimPod(pod: Pod): Pod {
  const { metadata, spec, status = {} } = pod;
  // Few pods are in the middle of a change in place, and much about those is read.
  if (progressOf(pod).fields) return { metadata: trimMetadata(metadata), spec, status };
  const portsOf = ({ name, image, ports }: Container): Container => ({ name, image, ports });
  const faults = (statuses: ContainerStatus[] = []): ContainerStatus[] =>
    statuses.flatMap(({ name, restartCount, state: { waiting, terminated } = {} }): ContainerStatus[] => {
      if (waiting) return [{ name, restartCount, state: { waiting: { reason: waiting.reason } } }];
      if (terminated?.exitCode)
        return [{ name, restartCount, state: { terminated: { exitCode: terminated.exitCode } } }];
      return restartCount ? [{ name, restartCount }] : [];
    });
  return {
    metadata: trimMetadata(metadata),
    spec: {
      nodeName: spec.nodeName,
      subdomain: spec.subdomain,
      schedulingGates: spec.schedulingGates,
      readinessGates: spec.readinessGates,
      containers: spec.containers.map(portsOf),
      initContainers: spec.initContainers?.map(portsOf),
      volumes: spec.volumes?.filter(({ persistentVolumeClaim }) => persistentVolumeClaim),
    },
    status: {
      phase: status.phase,
      podIP: status.podIP,
      conditions: status.conditions
        ?.filter(
          ({ type, status: value }) =>
            type === 'Ready' || type === UPDATING_GATE || (type === 'PodScheduled' && value === 'False'),
        )
        .map(({ type, status: value, reason, message, lastTransitionTime }) => ({
          type,
          status: value,
          reason,
          message: type === 'Ready' ? undefined : message,
          lastTransitionTime,
        })),
      containerStatuses: faults([...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]),
    },
  };
}

function trimMetadata(metadata: ObjectMeta): ObjectMeta {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  const { generation, deletionTimestamp, labels, ownerReferences } = metadata;
  const annotations = trimAnnotations(metadata.annotations);
  // Written out, because after a spread V8 gives each object a hidden class of its own: 11 MB for 30,000 pods.
  return {
    name,
    namespace,
    uid,
    resourceVersion,
    creationTimestamp,
    generation,
    deletionTimestamp,
    labels,
    ownerReferences,
    annotations,
  };
}

function trimAnnotations(annotations: Record<string, string> = {}): Record<string, string> | undefined {
  const kept = Object.entries(annotations).filter(([key]) => KEPT_ANNOTATIONS.includes(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
