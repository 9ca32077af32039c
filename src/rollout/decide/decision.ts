import type { Clearance, Health, MethodName, ObservedSet, PastRun, Requests, Run } from '../../api/rollout/status.ts';
import type { Member } from '../../members/member.ts';
import type { PodPatch } from '../../update/in-place.ts';
import type { Chore, Target } from '../../update/method.ts';
import type { Errand } from '../errands/errand.ts';
import type { WaitReason } from './reasons.ts';

interface Resting {
  /** The errand that is running is still wanted. */
  awaitsErrand?: boolean;
  /** When to look again even if nothing has changed in the cluster. */
  until?: number;
}

export interface Done extends Resting {
  kind: 'Done';
}

export interface Wait extends Resting {
  kind: 'Wait';
  reason: WaitReason;
  /** Holds nothing that changes with time alone, or status would never come to rest. */
  message: string;
  remedy?: string;
  /** Something is wrong, and the rollout halts if it is still wrong after `waveTimeout`. */
  failing?: boolean;
  /** It holds up the cure of a failure, which goes on meanwhile. */
  delaysCure?: boolean;
  haltsAt?: number;
  /** With `AwaitingApproval`: the zone to approve. */
  zone?: string;
}

export interface BudgetSpec {
  podNames: string[];
  minAvailable: number;
}

export type Step =
  | Done
  | Wait
  | { kind: 'CreateKey' }
  | { kind: 'Annotate'; pods: ({ member: Member } & PodPatch)[] }
  /** The same, but as a change of its own, which status records first. */
  | { kind: 'Relabel'; pods: ({ member: Member } & PodPatch)[] }
  | { kind: 'Chores'; chores: Chore[] }
  /** Without `budget`, Belay's own is to be removed. */
  | { kind: 'SetBudget'; budget?: BudgetSpec }
  | { kind: 'Errand'; errand: Errand; onFailure?: { reason: WaitReason; remedy: string } }
  | { kind: 'Update'; method: MethodName; targets: Target[] };

/** The part of status that decisions build on. */
export interface Memory {
  current?: Run;
  history?: PastRun[];
  serial?: number;
  requests?: Requests;
  health?: Health;
  clearance?: Clearance;
  /** The sets that belong to the rollout, each with the config that its new pods start with. */
  sets: Omit<ObservedSet, 'uid' | 'generation'>[];
}

/** The next step, and what to record before any step that takes a pod down or calls a hook. */
export type Decision = Step & { memory: Memory };

export function wait(reason: WaitReason, message: string, details: Omit<Partial<Wait>, 'kind'> = {}): Wait {
  return { kind: 'Wait', reason, message, ...details };
}
