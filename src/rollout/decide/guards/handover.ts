import { lacksClaims } from '../../../members/drift.ts';
import { isAvailable, isUpdated, type Member } from '../../../members/member.ts';
import type { Errand } from '../../errands/errand.ts';
import { type Step, wait } from '../decision.ts';
import { leadership, type Outset, type Proposal, type Ruling, type Situation } from '../situation.ts';
import { errandId, failedWait } from './errands.ts';
import { LEADER_POLL_MS, leadersOf } from './leader.ts';

/** A leader that cannot hold its followers is usually deposed within a few election timeouts. */
const NEW_LEADER_HOLD_MS = 3000;
export const HANDOVER_RETRY_MS = 15_000;
const MAX_HANDOVER_RETRY_MS = 600_000;

export function handOver(situation: Situation, { first: candidate, course }: Proposal): Ruling | Step | undefined {
  const { spec, members } = situation;
  if (!spec.leader?.handover || course.isGentle || members.length === 1) return undefined;
  const others = members.filter((member) => isAvailable(member) && member !== candidate);
  // Pods that gain a claim go in ascending order, so the first may have to hand over to one that is not updated.
  const mustGoFirst = candidate.pod !== undefined && lacksClaims(candidate.set, candidate.pod);
  const heirs = others.some(isUpdated) || !mustGoFirst ? others.filter(isUpdated) : others.toReversed();
  return stepDown(situation, candidate, heirs, 'updated pod');
}

/** Nothing once the candidate no longer leads, and its successor has held on. The leaders must have been found. */
export function stepDown(outset: Outset, candidate: Member, heirs: Member[], noun: string): Ruling | Step | undefined {
  const { now, snapshot } = outset;
  const { leader, handoverAt } = leadership(outset);
  const leaders = leadersOf(outset) ?? [];
  const askedAt = handoverAt ? Date.parse(handoverAt) : -Infinity;
  const patience = {
    failing: true,
    until: now + LEADER_POLL_MS,
    remedy: `${candidate.name} stays up until it no longer leads.`,
  };
  if (!leaders.includes(candidate)) {
    if (now >= askedAt + NEW_LEADER_HOLD_MS) return undefined;
    return wait('HandingOver', `Making sure that ${leader} keeps the lead.`, patience);
  }

  const rank = (member: Member): number =>
    (leaders.includes(member) ? 4 : 0) + (isUpdated(member) ? 0 : 2) + (member.zone === candidate.zone ? 1 : 0);
  const [successor] = heirs.toSorted((a, b) => rank(a) - rank(b));
  if (!successor) {
    return wait('HandoverFailed', `No ${noun} is available to take the lead from ${candidate.name}.`, patience);
  }
  const id = errandId(outset, 'Handover', [candidate]);
  const outcome = snapshot.evidence.get(id);
  const onFailure = { reason: 'HandoverFailed', remedy: patience.remedy } as const;
  if (outcome?.failure) return failedWait(outcome.failure, onFailure);
  // A run gives up by halting. A duty does not, so it asks ever more rarely.
  const repeats = Math.max(0, (outset.memory.health?.handovers ?? 0) - 1);
  if (outcome || now < askedAt + Math.min(MAX_HANDOVER_RETRY_MS, HANDOVER_RETRY_MS * 2 ** repeats)) {
    return wait(
      repeats > 0 ? 'HandoverFailed' : 'HandingOver',
      `${candidate.name} was asked to hand over to ${successor.name}, and still leads.`,
      patience,
    );
  }
  const errand: Errand = { kind: 'Handover', id, pods: [candidate], leader: candidate, successor };
  return { facts: [{ kind: 'HandoverAsked' }], step: { kind: 'Errand', errand, onFailure } };
}
