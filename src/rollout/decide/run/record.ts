// The only writer of a run. Rules state facts, and this page alone says what each changes in status.
import type { Health, PastRun, Run, Wave } from '../../../api/rollout/status.ts';
import type { Cause, Turn } from '../../../api/rollout/story.ts';
import { instant } from '../../../base/time.ts';
import { namesOf } from '../../../members/member.ts';
import type { Memory } from '../decision.ts';
import { countMethods, including, type Names, touchedBy, updatedByWaves, withMethod, without } from './pod-lists.ts';
import { withinLimits, withTurn, withWave, withWavesEnded } from './timeline.ts';

type Effect<Details> = (run: Run, fact: Details, now: number) => Partial<Run>;

const effect = <Details = object>(apply: Effect<Details>): Effect<Details> => apply;

const EFFECTS = {
  Turned: effect<{ turn: Turn['kind']; detail?: string }>(({ timeline }, { turn, detail }, now) => ({
    timeline: withTurn(timeline, { kind: turn, detail }, now),
  })),
  Approved: effect<{ zone: string }>((run, { zone }, now) => ({
    approvedZones: including(run.approvedZones, [zone]),
    timeline: withTurn(run.timeline, { kind: 'Approved', detail: zone }, now),
  })),
  ChangedOutside: effect<{ pods: Names }>((run, { pods }) => ({ changedOutside: including(run.changedOutside, pods) })),
  LeaderSeen: effect<{ pod: string }>((_, { pod }) => ({ leader: pod })),
  HandoverAsked: effect<{ isDuty?: boolean }>((_run, _fact, now) => ({ handoverAt: instant(now) })),

  Preflighted: effect<{ part?: string; skipped?: string }>((run, { part, skipped }) => ({
    preflighted: including(run.preflighted, part ? [part] : []),
    preflightSkipped: including(run.preflightSkipped, skipped ? [skipped] : []),
  })),
  RestartsCounted: effect<{ counts: Record<string, number> }>((run, { counts }) => ({
    restartCounts: { ...run.restartCounts, ...counts },
  })),

  ZoneEntered: effect<{ zone: string }>((_, { zone }) => ({ zone })),
  ZonePrepared: effect(() => ({ zonePrepared: true })),
  /** Once afterZone may have run, a further wave in this zone needs beforeZone again. */
  ZoneClosing: effect(() => ({ zonePrepared: undefined })),
  ZoneLeft: effect(({ zone, waves, restartedEarlier }) => ({
    zone: undefined,
    soak: waves > 0 || restartedEarlier ? { zone } : undefined,
  })),
  Soaking: effect<{ since: string | undefined }>(({ soak }, { since }) => ({ soak: soak && { ...soak, since } })),
  Soaked: effect(() => ({ soak: undefined })),

  WaveRecorded: effect<{ wave: Wave }>((_, { wave }) => ({ wave })),
  WavePrepared: effect(({ wave }) => ({ wave: wave && { ...wave, prepared: true } })),
  CalledOff: effect<{ at: string | undefined }>((_, { at }) => ({ calledOffAt: at })),
  PodsTaken: effect<{ wave: Wave; pods: Names }>((run, { wave, pods }) => {
    const { number, kind, zone, gentle, method = 'Recreate', startedAt } = wave;
    return {
      waves: Math.max(run.waves, number),
      handoverAt: undefined,
      blockedSince: undefined,
      restarted: gentle ? run.restarted : including(run.restarted, pods),
      inPlace: method === 'Recreate' ? without(run.inPlace, pods) : withMethod(run.inPlace, method, pods),
      timeline: withWave(run.timeline, { number, kind, zone, method, pods, startedAt }),
    };
  }),
  Relabelled: effect<{ pods: Names }>(({ inPlace, timeline }, { pods: due }, now) => {
    const pods = due.filter((name) => !inPlace?.Relabel?.includes(name));
    const at = instant(now);
    const entry = { kind: 'Regular', method: 'Relabel', pods, startedAt: at, endedAt: at } as const;
    return pods.length > 0
      ? { inPlace: withMethod(inPlace, 'Relabel', pods), timeline: withWave(timeline, entry) }
      : {};
  }),
  /** A healthy pod has the whole change, so no further canary is due. */
  ChangeTried: effect<{ wave: Wave }>((run, { wave }) => ({
    underWay: true,
    soak: wave.kind === 'Canary' ? {} : run.soak,
  })),
  PodsPrepared: effect<{ pods: Names }>((run, { pods }) => ({ preparedPods: including(run.preparedPods, pods) })),
  WaveEnded: effect(({ wave, soak, timeline }, _, now) => {
    const wasCure = wave?.pods.length && (wave.kind === 'Repair' || wave.kind === 'Rollback');
    // A soak that was due starts again. Moved to the repaired zone, it would be skipped if that zone is the next.
    return {
      wave: undefined,
      soak: wasCure ? { zone: (soak ?? wave).zone } : soak,
      timeline: withWavesEnded(timeline, instant(now)),
    };
  }),
  AfterPodDue: effect<{ pods: Names }>((run, { pods }) => ({ afterPodDue: including(run.afterPodDue, pods) })),
  AfterPodRan: effect<{ stillDue: Names }>((_, { stillDue }) => ({ afterPodDue: including(stillDue) })),

  GatesDue: effect<{ pods: Names }>((run, { pods }) => ({ unproven: including(run.unproven, pods) })),
  GatesFailed: effect<{ message: string }>(() => ({ gatesFailing: true })),
  GatesPassed: effect<{ unasked: Names }>((_, { unasked }) => ({
    gatesFailing: undefined,
    unproven: including(unasked),
  })),
  SuspectsCleared: effect(() => ({ suspects: undefined })),

  Blocked: effect((run, _, now) => ({ blockedSince: run.blockedSince ?? instant(now) })),
  Unblocked: effect(() => ({ blockedSince: undefined })),
  Halted: effect<{ halt: Run['halt'] }>(({ timeline }, { halt }, now) => ({
    halt,
    timeline: halt ? withTurn(timeline, { kind: 'Halted', detail: halt.message }, now) : timeline,
  })),
  /** A pod that is still outdated may be restarted once more. */
  Retried: effect<{ outdated: Names }>(({ restarted, timeline }, { outdated }, now) => ({
    halt: undefined,
    timeline: withTurn(timeline, { kind: 'Retried' }, now),
    retriedAt: instant(now),
    restarted: restarted?.filter((name) => !outdated.includes(name)),
  })),
};

type Effects = typeof EFFECTS;

export type Fact =
  | { [Kind in keyof Effects]: { kind: Kind } & Parameters<Effects[Kind]>[1] }[keyof Effects]
  /** It overtakes the run that is under way, if there is one. */
  | { kind: 'RunStarted'; target: string; keepsHalt: boolean; config: Names; newcomers: Names; cause?: Cause }
  | { kind: 'RunCompleted' }
  | { kind: 'HealthNoted'; health: Health }
  | { kind: 'StockTaken'; stock: Partial<Pick<Memory, 'sets' | 'requests' | 'clearance'>> };

export function record(memory: Memory, fact: Fact, now: number): Memory {
  const recorded = recordInRun(memory, fact, now);
  const news = effectOnHealth(memory, fact, now);
  if (!news || !isNews(memory.health ?? {}, news)) return recorded;
  const health = Object.entries({ ...memory.health, ...news }).filter(([, value]) => value !== undefined);
  return { ...recorded, health: health.length > 0 ? Object.fromEntries(health) : undefined };
}

/** Most facts are known already, and then cost no copy. */
function amended<T extends object>(known: T, changes: Partial<T>): T {
  return isNews(known, changes) ? { ...known, ...changes } : known;
}

function isNews<T extends object>(known: T, changes: Partial<T>): boolean {
  return (Object.keys(changes) as (keyof T)[]).some((field) => known[field] !== changes[field]);
}

/** What outlasts a run, or needs none. */
function effectOnHealth({ current, health }: Memory, fact: Fact, now: number): Health | undefined {
  if (fact.kind === 'HealthNoted') return fact.health;
  if (fact.kind === 'GatesFailed') return { gateFailure: fact.message };
  if (fact.kind === 'GatesPassed') return { gateFailure: undefined };
  if (fact.kind === 'LeaderSeen') return current ? undefined : { leader: fact.pod };
  if (fact.kind !== 'HandoverAsked' || !fact.isDuty) return undefined;
  return { handoverAt: instant(now), handovers: (health?.handovers ?? 0) + 1 };
}

function recordInRun(memory: Memory, fact: Fact, now: number): Memory {
  const { current: run } = memory;
  if (fact.kind === 'HealthNoted') return memory;
  if (fact.kind === 'StockTaken') return amended(memory, fact.stock);
  if (fact.kind === 'RunCompleted') return archived(memory, 'Completed', instant(now));
  if (fact.kind !== 'RunStarted') {
    const current = run && amended(run, (EFFECTS[fact.kind] as Effect<Fact>)(run, fact, now));
    return amended(memory, { current });
  }
  const [serial, startedAt] = [(memory.serial ?? 0) + 1, instant(now)];
  const revision = `${serial}-${fact.target}`;
  const fresh = {
    revision,
    startedAt,
    pendingSince: startedAt,
    waves: 0,
    config: including(fact.config),
    cause: fact.cause,
  };
  const wasFailing = Boolean(run?.gatesFailing ?? memory.health?.gateFailure);
  const inherited = run && inheritance(run, wasFailing, fact.newcomers);
  const current = { ...fresh, ...inherited, halt: fact.keepsHalt ? run?.halt : undefined };
  return { ...archived(memory, 'Superseded', startedAt), serial, current };
}

const HISTORY_LENGTH = 10;

/** Moves the run into history, unless it came to nothing. */
function archived({ current: run, ...memory }: Memory, result: PastRun['result'], finishedAt: string): Memory {
  if (!run || (run.waves === 0 && !run.changedOutside && !run.inPlace)) return memory;
  const { revision, startedAt, waves, restarted = [], changedOutside, config, cause, timeline } = run;
  const past = {
    revision,
    result,
    startedAt,
    finishedAt,
    config,
    waves,
    restarted: restarted.length,
    methods: countMethods(run),
    changedOutside,
    cause,
    timeline,
  };
  return { ...memory, history: withinLimits([past, ...(memory.history ?? [])].slice(0, HISTORY_LENGTH)) };
}

/** What a run leaves unfinished. Its approvals and canary end with it. */
function inheritance(earlier: Run, wasFailing: boolean, newcomers: Names): Partial<Run> {
  const { pendingSince, wave, zone, zonePrepared, afterPodDue, calledOffAt, unproven, leader, soak } = earlier;
  const unfinished = { pendingSince, wave, zone, zonePrepared, afterPodDue, calledOffAt, leader };
  return {
    ...unfinished,
    // No gate need have seen a pod that Kubernetes made, as for a scale-up.
    unproven: including(unproven, wasFailing ? newcomers.filter((name) => !touchedBy(earlier)?.includes(name)) : []),
    soak: soak?.zone === undefined ? undefined : soak,
    restartedEarlier: touchedBy(earlier),
    suspects: including(
      earlier.suspects,
      ...(wasFailing ? [earlier.changedOutside, earlier.restarted, ...updatedByWaves(earlier), newcomers] : []),
      wave?.gentle ? namesOf(wave.pods) : [],
    ),
  };
}
