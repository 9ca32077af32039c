// What rules are given, what they give back, and how they are put in order.
import type { RolloutSpec } from '../../api/rollout/spec.ts';
import type { Run, Wave } from '../../api/rollout/status.ts';
import type { Refusal } from '../../members/limits.ts';
import type { Member } from '../../members/member.ts';
import type { Course } from '../../update/methods.ts';
import type { Snapshot } from '../snapshot.ts';
import type { Memory, Step } from './decision.ts';
import { type Fact, record } from './run/record.ts';

/** What every rule of one decision sees. */
export interface Outset {
  snapshot: Snapshot;
  spec: RolloutSpec;
  members: Member[];
  now: number;
  /** With the facts of all earlier rules recorded. */
  memory: Memory;
  /** The part of the recorded wave that has not been touched. It goes ahead only if a rule chooses it again. */
  interrupted?: Wave;
  /** For `monitor`: how long the successes of errands stand. No wave rests on those. */
  standsMs?: number;
}

/** The same while a run is under way. */
export interface Situation extends Outset {
  run: Run;
}

/** Facts to record, and the next step. Without a step, the next rule has its turn. */
export interface Ruling {
  facts: Fact[];
  step?: Step;
}

export type Rule<S = Situation> = (situation: S) => Ruling | Step | undefined;

/** Follows the rules in order, until one gives a step. A bare fact in the list is recorded when its turn comes. */
export function inTurn<S extends Outset>(situation: S, rules: (Rule<S> | Fact | false)[]): Ruling {
  const facts: Fact[] = [];
  let present = situation;
  for (const rule of rules) {
    const said = typeof rule === 'function' ? rule(present) : rule && { facts: [rule] };
    if (!said) continue;
    if (!('facts' in said)) return { facts, step: said };
    facts.push(...said.facts);
    if (said.step) return { facts, step: said.step };
    present = after(present, said.facts);
  }
  return { facts };
}

export function after<S extends Outset>(situation: S, facts: Fact[]): S {
  const memory = facts.reduce((earlier, fact) => record(earlier, fact, situation.now), situation.memory);
  return memory !== situation.memory ? { ...situation, memory, run: memory.current } : situation;
}

/** Lets the rules that follow go on, where this one would have waited. */
export function withoutWaiting({ facts, step }: Ruling): Ruling {
  return { facts, step: step?.kind === 'Wait' ? undefined : step };
}

/** A wave that a rule would like to start, if the guards let it. */
export interface Proposal {
  /**
   * Whom it takes down. `Healthy`: pods that serve, in the ordinary course. `Suspect`: ready pods that fail a gate on an
   * overtaken change. `Broken`: pods that such a change brought down. `Down`: pods that are down for another reason.
   */
  victims: 'Healthy' | 'Suspect' | 'Broken' | 'Down';
  kind: Wave['kind'];
  /** How all its pods are updated. */
  course: Course;
  /** The member that is first in line. */
  first: Member;
  /** As many as the limits admit. If that is none, `refusal` says why. */
  pods: Member[];
  refusal?: Refusal;
}

/** Who led, and since when it has been asked to step down. A run remembers that for itself. */
export function leadership({ memory: { current, health } }: Outset): { leader?: string; handoverAt?: string } {
  return current ?? health ?? {};
}
