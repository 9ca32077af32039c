// How a run's timeline grows, and stays small. Every status write carries it, and the operator caches it.
import type { PastRun } from '../../../api/rollout/status.ts';
import type { Timeline, Turn, WaveEntry } from '../../../api/rollout/story.ts';
import { clipped } from '../../../base/phrases.ts';
import { instant } from '../../../base/time.ts';

/** For the run under way, and again for all past runs together. */
export const LIMITS = { waves: 100, pods: 1000, turns: 30 };
const MAX_DETAIL_LENGTH = 200;

/** Each turn begins or ends a state, and is news only if the state was otherwise. */
const STATES: Turn['kind'][][] = [
  ['Halted', 'Retried'],
  ['Paused', 'Resumed'],
  ['AwaitingApproval', 'Approved'],
];

/** Pods that join a wave late, as after the operator was killed, are added to its entry. */
export function withWave(timeline: Timeline | undefined, wave: WaveEntry): Timeline {
  const { waves: earlier = [], moreWaves = 0 } = timeline ?? {};
  const open = earlier.find(({ number, endedAt }) => number === wave.number && !endedAt);
  const pods = [...new Set([...(open?.pods ?? []), ...wave.pods])];
  const morePods = (open?.morePods ?? 0) + Math.max(0, pods.length - LIMITS.pods) || undefined;
  const all = [
    ...earlier.filter((entry) => entry !== open),
    { ...wave, ...open, pods: pods.slice(0, LIMITS.pods), morePods },
  ];
  const waves = all.slice(-LIMITS.waves);
  let excess = podsIn(waves) - LIMITS.pods;
  while (excess > 0) excess -= waves.shift()?.pods.length ?? excess;
  return { ...timeline, waves, moreWaves: moreWaves + all.length - waves.length || undefined };
}

export function withWavesEnded(timeline: Timeline | undefined, endedAt: string): Timeline | undefined {
  const waves = timeline?.waves?.map((wave) => (wave.endedAt ? wave : { ...wave, endedAt }));
  return waves ? { ...timeline, waves } : timeline;
}

export function withTurn(
  timeline: Timeline | undefined,
  { kind, detail: said }: Omit<Turn, 'at'>,
  now: number,
): Timeline | undefined {
  const { turns: earlier = [], moreTurns = 0 } = timeline ?? {};
  const detail = said && clipped(said, MAX_DETAIL_LENGTH);
  if (!isNews(earlier, { kind, detail })) return timeline;
  const turns = [...earlier, { kind, at: instant(now), detail }].slice(-LIMITS.turns);
  return { ...timeline, turns, moreTurns: moreTurns + earlier.length + 1 - turns.length || undefined };
}

function isNews(earlier: readonly Turn[], { kind, detail }: Omit<Turn, 'at'>): boolean {
  const last = earlier.findLast((turn) => STATES.some((pair) => pair.includes(kind) && pair.includes(turn.kind)));
  if (kind === 'AwaitingApproval' || kind === 'Approved') return last?.kind !== kind || last.detail !== detail;
  return last ? last.kind !== kind : kind === 'Halted' || kind === 'Paused';
}

/** The newest runs keep their timelines, as far as the limits go. */
export function withinLimits(history: PastRun[]): PastRun[] {
  const used = { waves: 0, pods: 0, turns: 0 };
  return history.map((run) => {
    const { waves = [], turns = [] } = run.timeline ?? {};
    used.waves += waves.length;
    used.pods += podsIn(waves);
    used.turns += turns.length;
    const fits = used.waves <= LIMITS.waves && used.pods <= LIMITS.pods && used.turns <= LIMITS.turns;
    return fits ? run : { ...run, timeline: undefined };
  });
}

function podsIn(waves: readonly WaveEntry[]): number {
  return waves.reduce((sum, { pods }) => sum + pods.length, 0);
}
