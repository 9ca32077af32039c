import type { PodState, RolloutStatus, Wave, ZoneStatus } from '../../api/rollout/status.ts';
import { groupBy } from '../../base/collections.ts';
import { counted, listed } from '../../base/phrases.ts';
import { toTime } from '../../base/time.ts';
import { isAvailable, isOutdated, isUpdated, listMembers, type Member, namesOf } from '../../members/member.ts';
import { absenceOf } from '../../members/pod-state.ts';
import { causesOf, describeCause, describeWave } from '../../members/words.ts';
import { type Headline, withHeadline } from '../../runtime/headline.ts';
import { methodNamed } from '../../update/methods.ts';
import { sourceId } from '../../workload/config-references.ts';
import type { Decision, Step } from '../decide/decision.ts';
import { REASONS } from '../decide/reasons.ts';
import type { Errand } from '../errands/errand.ts';
import type { Snapshot } from '../snapshot.ts';
import { degradation, leaderOf, warningsOf } from './health.ts';

const MAX_LISTED_MEMBERS = 300;

/** The status that describes a decision. It is the same for the same state, so a rollout at rest is never written. */
export function statusOf(snapshot: Snapshot, decision: Decision, now: number): RolloutStatus {
  const { rollout, sets, config, spec } = snapshot;
  const { sets: records, ...memory } = decision.memory;
  const members = listMembers(snapshot, now);
  const zone = decision.kind === 'Wait' ? decision.zone : undefined;
  const degraded = degradation(snapshot, decision.memory, members, now);
  const sources = new Map([...config.sources, ...(config.credentialSources ?? [])].map((it) => [sourceId(it), it]));
  const isPaused = spec.paused && members.some(isOutdated);
  return {
    ...withHeadline(rollout, { ...headlineOf(snapshot, decision, members), degraded }, now),
    haltsAt: decision.kind === 'Wait' && decision.haltsAt ? toTime(decision.haltsAt) : undefined,
    warnings: warningsOf(snapshot, decision.memory, members),
    leader: leaderOf(snapshot, decision.memory, members),
    ...counts(members),
    ...memory,
    generations: isPaused ? { needsPodDeletion: rollout.metadata.generation } : undefined,
    awaitingApproval: zone && memory.current ? { revision: memory.current.revision, zone } : undefined,
    zones: zonesOf(members, decision, rollout.status, degraded !== undefined),
    statefulSets: records.map((record) => {
      const { uid, generation } = sets.find(({ metadata }) => metadata.name === record.name)?.metadata ?? {};
      return { ...record, uid, generation };
    }),
    configSources: sources.size > 0 ? [...sources.values()] : undefined,
  };
}

/** Without a wave, it is a relabel. */
export function describeUpdate(wave: Wave | undefined, members: Member[]): string {
  const doing = wave ? `${describeWave(wave)}: ${methodNamed(wave.method).verb}` : 'Relabelling';
  return `${doing} ${listed(namesOf(members))} for ${listed(causesOf(members))}.${describeCause(wave)}`;
}

function updating(pods: { member: Member }[], wave?: Wave): Headline {
  const members = pods.map(({ member }) => member);
  return { phase: 'Progressing', reason: 'UpdatingPods', message: describeUpdate(wave, members) };
}

function running(errand: Errand, wave?: Wave): Headline {
  const { kind, pods } = errand;
  if (kind === 'Complete') return { phase: 'Progressing', reason: 'UpdatingPods', message: describeUpdate(wave, pods) };
  const [reason, what] =
    kind === 'Hook' ? ['RunningHook', `the ${errand.hook} hooks`] : ['HandingOver', 'the handover'];
  return { phase: 'Progressing', reason, message: `Running ${what} on ${listed(namesOf(pods))}.` };
}

/** A failure stands until a try has done better, so `since` is that of the first. So does a pause over it. */
function retrying(snapshot: Snapshot, { errand, onFailure }: Extract<Step, { kind: 'Errand' }>): Headline | undefined {
  const failure = snapshot.lastFailureOf?.(errand.id);
  if (!failure || !onFailure) return undefined;
  const { phase, reason, message = '', remedy } = snapshot.rollout.status ?? {};
  if (snapshot.spec.paused && phase && reason === 'NeedsPodsDeletion') return { phase, reason, message, remedy };
  return { ...onFailure, phase: REASONS[onFailure.reason].phase, message: `${failure.message} Trying again.` };
}

function headlineOf(snapshot: Snapshot, decision: Decision, members: Member[]): Headline {
  const { metadata } = snapshot.rollout;
  const { halt, wave } = decision.memory.current ?? {};
  // A hook or handover that runs behind a halt does not end it.
  if (halt && (decision.kind === 'Errand' || (decision.kind === 'Wait' && decision.reason === 'Halted'))) {
    const retry = `belay -n ${metadata.namespace} retry rollout/${metadata.name}`;
    const remedy = `Correct or revert the change, and it goes on by itself. Or run: ${retry}`;
    return {
      phase: 'Halted',
      reason: halt.reason,
      message: decision.kind === 'Wait' ? decision.message : halt.message,
      remedy,
    };
  }
  switch (decision.kind) {
    case 'Done':
      return {
        phase: 'Ready',
        reason: 'UpToDate',
        message: `${counted(members.length, 'pod')} up to date and available.`,
      };
    case 'Wait': {
      const { reason, message, remedy } = decision;
      return { phase: REASONS[reason].phase, reason, message, remedy };
    }
    case 'Update':
      return updating(decision.targets, wave);
    case 'Relabel':
      return updating(decision.pods);
    case 'Errand':
      return retrying(snapshot, decision) ?? running(decision.errand, wave);
    case 'CreateKey':
    case 'Annotate':
    case 'Chores':
    case 'SetBudget':
      return { phase: 'Progressing', reason: 'Reconciling', message: 'Taking stock.' };
  }
}

function counts(members: Member[]): { pods: number; updated: number; available: number } {
  return {
    pods: members.filter(({ surplus }) => !surplus).length,
    updated: members.filter(isUpdated).length,
    available: members.filter(isAvailable).length,
  };
}

function zonesOf(
  members: Member[],
  { memory }: Decision,
  earlier: RolloutStatus | undefined,
  isDegraded: boolean,
): ZoneStatus[] {
  const wave = memory.current?.wave;
  const inWave = new Set(namesOf(wave?.pods));
  const lastZoneOf = ({ name }: Member): string | undefined =>
    earlier?.zones?.findLast((zone) => zone.members?.some((member) => member.name === name))?.name;
  // For display alone, a pod that is away stays in the zone where it was.
  const byZone = groupBy(
    members,
    (member) => member.zone ?? lastZoneOf(member) ?? (inWave.has(member.name) ? wave?.zone : undefined) ?? 'unknown',
  );
  const stateOf = (member: Member): PodState => {
    if (isAvailable(member)) return isOutdated(member) ? 'Outdated' : 'Updated';
    return absenceOf(member, memory.current, isDegraded);
  };
  return [...byZone]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, inZone]) => ({
      name,
      ...counts(inZone),
      members:
        members.length > MAX_LISTED_MEMBERS
          ? undefined
          : inZone.map((member) => ({ name: member.name, state: stateOf(member) })),
    }));
}
