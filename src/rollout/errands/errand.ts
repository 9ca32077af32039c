import type { HookName } from '../../api/rollout/spec.ts';
import type { MethodName } from '../../api/rollout/status.ts';
import type { KubeObject } from '../../kube/types.ts';
import type { Member } from '../../members/member.ts';

/**
 * Something that a decision cannot learn from Kubernetes objects, and asks to have done. The outcome comes back as
 * evidence under the errand's id, which covers all that the outcome depends on, so that none is used out of place.
 */
export type Errand = {
  id: string;
  pods: Member[];
  leader?: Member;
  /** How long a success stands. Without this, it holds for one reconcile. */
  standsMs?: number;
} /** With `isThorough`, a gate that fails does not spare the pods the others. */ & (
  | { kind: 'Gates'; isThorough?: boolean }
  | { kind: 'Preflight'; part: 'Admission' | 'Command' }
  | { kind: 'KeepConnections'; isOnlyOne: boolean }
  | { kind: 'FindLeaders' }
  | { kind: 'FindZones' }
  /** What an update method does before its waves, and after it has begun on a pod. */
  | { kind: 'Prepare'; method: MethodName }
  | { kind: 'Complete'; method: MethodName }
  | { kind: 'Hook'; hook: HookName }
  | { kind: 'Handover'; successor: Member }
);

export interface Failure {
  /** Names the check, the pod and the cause. It never quotes an answer. */
  message: string;
  /** The pods for which it failed. */
  pods: string[];
  /** Until then this outcome stands, and the errand is not run again. */
  retryAt: number;
}

export interface Finding {
  failure?: Failure;
  /** Until when a success stands. */
  until?: number;
  /** Why it cannot be done at all. */
  refusal?: string;
  /** A throwaway pod that stays for as long as status names it. */
  kept?: KubeObject;
  leaders?: string[];
  zones?: Record<string, string>;
}

export type Evidence = ReadonlyMap<string, Finding>;

/** An errand that has yet to end. */
export interface RunningErrand {
  id: string;
}

/** The id under which a refused deletion or eviction comes back as evidence. */
export const DISRUPTION_ID = 'Disruption';

/** Whether an errand leaves the pods as they are, so that it may run before anything is recorded. */
export function isReadOnly({ kind }: Errand): boolean {
  return kind !== 'Hook' && kind !== 'Handover' && kind !== 'Complete';
}

/** The caches keep too little of pods and templates for these. */
export function needsWholeObjects({ kind }: Errand): boolean {
  return kind === 'Preflight' || kind === 'Prepare';
}
