import type { StatefulRollout } from '../api/rollout/resource.ts';
import type { RolloutSpec } from '../api/rollout/spec.ts';
import type { ConfigView } from '../config/view.ts';
import { controllerOf } from '../kube/objects.ts';
import type { Node, Pod, PodDisruptionBudget, PodTemplate, StatefulSet } from '../kube/types.ts';
import type { OwnerEvent } from '../workload/pod-causes.ts';
import { isTerminating, parsePodName } from '../workload/pod.ts';

/** What changes in place need. */
export type Ability = 'resize' | 'pull' | 'book' | 'gate' | 'selectors';

/** The objects from which a rollout's members are judged, as plain data. */
export interface Roster {
  rollout: StatefulRollout;
  /** The spec, with its defaults. */
  spec: RolloutSpec;
  /** The selected StatefulSets, in order of name. */
  sets: StatefulSet[];
  /** The pods named after those sets, or after sets that status lists and that have since gone. */
  pods: Pod[];
  /** The nodes that those pods are on. One that has been deleted is absent. */
  nodes: ReadonlyMap<string, Node>;
  /** By revision, the templates of outdated pods and the wanted ones, where it matters how they differ. */
  templates?: ReadonlyMap<string, PodTemplate>;
  /** The Events in which the sets' controller says that it could not create a pod. */
  createFailures?: OwnerEvent[];
  /** What the cluster, or the operator's rights, rule out, each with the reason. */
  lacks?: Partial<Record<Ability, string>>;
  /** The selectors of Services and NetworkPolicies, as JSON by `Kind/name`, where labels may be copied to pods. */
  selectors?: ReadonlyMap<string, string>;
  ownBudget?: PodDisruptionBudget;
  /** The namespace's other budgets, but for those of other rollouts. */
  userBudgets: PodDisruptionBudget[];
  config: ConfigView;
}

/** Sets that are being replaced or removed. Their pods are still part of the database, but no member stands for them. */
export function setsThatLeftPods({ rollout, sets, pods }: Roster): string[] {
  const isLeftBehind = (pod: Pod): boolean => !controllerOf(pod) || isTerminating(pod);
  return (rollout.status?.statefulSets ?? [])
    .map(({ name }) => name)
    .filter((name) => !sets.some(({ metadata }) => metadata.name === name))
    .filter((name) => pods.some((pod) => isLeftBehind(pod) && parsePodName(pod.metadata.name)?.setName === name));
}
