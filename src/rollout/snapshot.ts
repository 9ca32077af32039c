import type { StatefulRollout } from '../api/rollout/resource.ts';
import type { Cause } from '../api/rollout/story.ts';
import type { Node } from '../kube/types.ts';
import type { Roster } from '../members/roster.ts';
import type { Evidence, Failure, RunningErrand } from './errands/errand.ts';

/** Everything that a decision may depend on, as plain data. */
export interface Snapshot extends Roster {
  /** What is wrong with the spec that its schema cannot see, such as an invalid expression. */
  specProblem?: string;
  /** Every node of the cluster, if they may be read. */
  allNodes?: () => Node[] | undefined;
  /** The Secret in which the checks' present connections are kept, or are to be. */
  connections?: { name: string; isKept: boolean };
  /** The namespace's other rollouts. */
  peers: StatefulRollout[];
  /** Why each entry of `dependsOn` that is not finished and healthy is not. */
  unmetDependencies: string[];
  /** False if `--max-concurrent-rollouts` leaves no room for this rollout. */
  mayRoll: boolean;
  /** What a run that begins now is to record as its cause. */
  cause?: Cause;
  evidence: Evidence;
  running?: RunningErrand;
  /** How an errand failed at its last try, which stands until it has done better. */
  lastFailureOf?: (id: string) => Failure | undefined;
}
