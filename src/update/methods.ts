import { PROGRESS_ANNOTATION } from '../api/rollout/names.ts';
import type { MethodName } from '../api/rollout/status.ts';
import { memoize } from '../base/memoize.ts';
import { type Drift, hasUnknownConfig } from '../members/drift.ts';
import { isFaulty, type Member } from '../members/member.ts';
import { fallbackOf } from '../members/progress.ts';
import type { Roster } from '../members/roster.ts';
import { causeOf } from '../members/words.ts';
import { isStranded } from '../workload/pod.ts';
import { formatField } from '../workload/template-fields.ts';
import { image } from './image.ts';
import type { Objection, Subject, UpdateMethod } from './method.ts';
import { recreate } from './recreate.ts';
import { relabel } from './relabel.ts';
import { reload } from './reload.ts';
import { resize } from './resize.ts';

/** The methods that keep the pod, in the order in which they go. One that can end in recreating it comes before one that restarts. */
export const METHODS: UpdateMethod[] = [reload, resize, image];

/** How a pod is brought up to date. */
export interface Course {
  /** The method of its next wave. Without one, a relabel is all that it needs. */
  method?: UpdateMethod;
  /** Whether that wave leaves it running. */
  isGentle: boolean;
  /** What forces it to be recreated, as a field or an object, with the reason. */
  cause?: string;
  /** The settings that would spare it that. */
  hints?: string[];
}

/** The cheapest methods that together cover all of a member's drift win. Otherwise it is recreated. */
export const courseOf = memoize(
  (roster: Roster, member: Member): Course =>
    member.pod ? chooseCourse(roster, { member, pod: member.pod }) : recreating(),
);

export function methodNamed(name: MethodName | undefined): UpdateMethod {
  return METHODS.find((method) => method.name === name) ?? recreate;
}

/** The method that is still at work on a pod, which may be available all the while. */
export function pendingOn(roster: Roster, member: Member): { method: UpdateMethod; phrase: string } | undefined {
  const { pod, state } = member;
  if (!pod?.metadata.annotations?.[PROGRESS_ANNOTATION] || state.kind === 'Leaving') return undefined;
  for (const method of METHODS) {
    const phrase = method.pending?.(roster, { member, pod });
    if (phrase) return { method, phrase };
  }
  return undefined;
}

function chooseCourse(roster: Roster, subject: Subject): Course {
  const { member, pod } = subject;
  const fallback = fallbackOf(roster, member.set, pod);
  if (fallback) return recreating(fallback.why);
  const verdicts = member.drift.map((drift) => judge(drift, roster, subject));
  const forcing = verdicts.find(({ verdict }) => verdict !== true && !verdict?.hint);
  const { drift: first, verdict } = forcing ?? verdicts.find((it) => it.verdict !== true) ?? {};
  if (first) {
    const why = verdict !== true && verdict?.why;
    const cause = `${nameOf(first)}${why ? `: ${why}` : ''}`;
    const hints = verdicts
      .map((it) => it.verdict !== true && it.verdict?.hint)
      .filter((hint) => typeof hint === 'string');
    return recreating(cause, forcing ? undefined : [...new Set(hints)]);
  }
  if (hasUnknownConfig(roster, member.set, pod)) return recreating('its config is from before Belay, and unknown');
  const needed = METHODS.filter((method) => verdicts.some((it) => it.method === method));
  return needed.length > 0 ? combine(needed, roster, subject) : { isGentle: true };
}

/** One change costs a pod at most one restart. */
function combine(needed: UpdateMethod[], roster: Roster, subject: Subject): Course {
  const { member, pod } = subject;
  const restarts = needed.map((method) => method.restarts(member.drift, roster, subject));
  if (restarts.filter((containers) => containers.length > 0).length > 1)
    return recreating('it would otherwise restart twice');
  const restarted = restarts.flat();
  const index = needed.findIndex(
    (method) => restarted.length === 0 || !method.follows?.(restarted, member.drift, subject),
  );
  const method = needed[index];
  // Only a new image can mend a container that does not run.
  const isBeyondHelp =
    pod.status?.phase !== 'Running' || isStranded(pod, roster.nodes) || (isFaulty(member) && method !== image);
  return isBeyondHelp ? recreating('it is not running') : { method, isGentle: restarts[index]?.length === 0 };
}

function judge(
  drift: Drift,
  roster: Roster,
  subject: Subject,
): { drift: Drift; method?: object; verdict?: true | Objection } {
  for (const method of [relabel, ...METHODS]) {
    const verdict = method.covers(drift, roster, subject);
    if (verdict) return { drift, method, verdict };
  }
  return { drift };
}

function recreating(cause?: string, hints?: string[]): Course {
  return { method: recreate, isGentle: false, cause, hints };
}

function nameOf(drift: Drift): string {
  if (drift.kind !== 'Template') return causeOf(drift);
  if (!drift.field) return 'template, since its revision is gone or the operator may not read ControllerRevisions';
  return formatField(drift.field) || 'template';
}

/** The members that can share a wave with the first, because they are updated in the same way. */
export function alike(roster: Roster, members: Member[]): { course: Course; pods: Member[] } {
  const [course = { isGentle: false }] = members.slice(0, 1).map((first) => courseOf(roster, first));
  const isAlike = ({ method, isGentle }: Course): boolean => method === course.method && isGentle === course.isGentle;
  return { course, pods: members.filter((member) => isAlike(courseOf(roster, member))) };
}
