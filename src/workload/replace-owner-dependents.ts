import { dig } from '../kube/field-set.ts';
import { controllerOf } from '../kube/objects.ts';
import { namespaced, Pods, type Resource } from '../kube/resources.ts';
import type { KubeObject, Labels, LabelSelector, Manifest } from '../kube/types.ts';
import { parsePodName } from './pod.ts';

export const ReplicaSets = namespaced('apps/v1', 'ReplicaSet', 'replicasets');

const OWNERS = ['StatefulSet', 'Deployment', 'ReplicaSet', 'DaemonSet'];

/** Whether objects of this kind keep pods running, and adopt those that their selector matches. */
export function isOwnerKind({ apiVersion, kind }: Resource): boolean {
  return apiVersion === 'v1' ? kind === 'ReplicationController' : apiVersion === 'apps/v1' && OWNERS.includes(kind);
}

/** What an owner of this kind controls directly. */
export function dependentsOf({ kind }: Resource): Resource {
  return kind === 'Deployment' ? ReplicaSets : Pods;
}

export function selectorOf({ kind }: Resource, owner: Manifest | KubeObject): LabelSelector {
  const selector = dig(owner, 'spec', 'selector');
  if (kind !== 'ReplicationController') return selector as LabelSelector;
  return { matchLabels: (selector ?? dig(owner, 'spec', 'template', 'metadata', 'labels')) as Labels };
}

/** Whether an owner of this kind and name would adopt the object, given that its selector matches. */
export function isAdoptable({ kind }: Resource, ownerName: string, dependent: KubeObject): boolean {
  if (controllerOf(dependent) || dependent.metadata.deletionTimestamp) return false;
  if (kind === 'StatefulSet') return parsePodName(dependent.metadata.name)?.setName === ownerName;
  const phase = dig(dependent, 'status', 'phase');
  return phase !== 'Failed' && phase !== 'Succeeded';
}
