import type { MethodName } from '../api/rollout/status.ts';
import type { Asker } from '../checks/ask.ts';
import type { Outcome } from '../checks/throwaway.ts';
import type { KubeClient } from '../kube/client/client.ts';
import type { Resource } from '../kube/resources.ts';
import type { ObjectRef, Pod, PodDisruptionBudget } from '../kube/types.ts';
import type { Drift } from '../members/drift.ts';
import type { Member } from '../members/member.ts';
import type { Roster } from '../members/roster.ts';

/** A member that has a pod. */
export interface Subject {
  member: Member;
  pod: Pod;
}

/** A pod that a wave is about to update. */
export interface Target extends Subject {
  /** Names the wave, for a pod that outlives it. */
  wave: string;
  isRepair: boolean;
  /** The user's disruption budget, if taking the pod down must be paid from it. */
  budget?: PodDisruptionBudget;
}

/** Why a method cannot remove a drift of the kind that it is for, or with `hint`, the setting that would let it. */
export type Objection = { why: string; hint?: undefined } | { hint: string; why?: undefined };

/** A write that keeps an update going, or tidies up after one. */
export interface Chore {
  resource: Resource;
  ref: ObjectRef;
  patch: object;
  options?: { type?: 'strategic'; subresource?: string };
}

/** How pods are called, and time is passed. Where pods are simulated, so are these. */
export interface Tools extends Asker {
  pause?: (ms: number) => Promise<void>;
}

/** One way to bring a pod up to date. Each of its steps can be repeated, since the operator can die after any. */
export interface UpdateMethod {
  name: MethodName;
  /** As in "restarting db-0". */
  verb: string;
  /** Whether it removes this drift. Undefined if that is not of its kind. */
  covers(drift: Drift, roster: Roster, subject: Subject): true | Objection | undefined;
  /** The containers that it restarts. Without any, it takes no pod down. */
  restarts(drift: Drift[], roster: Roster, subject: Subject): string[];
  /** Whether it should follow a restart of these containers, and not come before it. */
  follows?(restarted: string[], drift: Drift[], subject: Subject): boolean;
  needsPreparing?(roster: Roster): boolean;
  /** An errand before its waves. After a `refusal` the pods are recreated without it. */
  prepare?(tools: Tools, roster: Roster, subjects: Subject[]): Promise<Outcome>;
  /** Its writes have preconditions, so that one decided from a view that has since changed fails with a conflict. */
  start(client: KubeClient, roster: Roster, target: Target, options: { dryRun: boolean }): Promise<void>;
  /** What it is still doing to a pod that may well be available, as a phrase to follow the pod's name. */
  pending?(roster: Roster, subject: Subject): string | undefined;
  /** An errand that ends what is pending. It gives the cause if it fails. */
  complete?: (tools: Tools, roster: Roster, subject: Subject) => Promise<string | undefined>;
  chores?(roster: Roster, subject: Subject): Chore[];
  /** The pod once all has gone well, for `belay plan`. */
  simulate(roster: Roster, target: Subject & { wave?: string }): Pod;
}

export function subjectsOf(members: Member[]): Subject[] {
  return members.map((member) => ({ member, pod: member.pod })).filter((it): it is Subject => it.pod !== undefined);
}
