import { INSTANCE_DIGESTS_ANNOTATION, PROGRESS_ANNOTATION } from '../api/rollout/names.ts';
import { isApplied } from '../api/rollout/owner.ts';
import { dig } from '../kube/field-set.ts';
import type { PodTemplate, StatefulSet } from '../kube/types.ts';
import { isOnCurrentTemplate, templatesOf } from '../members/drift.ts';
import { isAvailable, isUpdated } from '../members/member.ts';
import { progressOf } from '../members/progress.ts';
import type { Roster } from '../members/roster.ts';
import { containersOf, REVISION_LABEL } from '../workload/pod.ts';
import { fieldsOf, isMetadata, type PodPatch } from './in-place.ts';
import type { Subject, UpdateMethod } from './method.ts';

/** These do their work only as a pod is created. */
const READ_AT_CREATION = /^kubectl\.kubernetes\.io\/restartedAt$|(apparmor|seccomp)\.security\.\w+\.kubernetes\.io\//;

/** Copies labels and annotations to a running pod. That can harm no pod, so it needs no wave. */
export const relabel: Pick<UpdateMethod, 'name' | 'covers'> = {
  name: 'Relabel',
  covers(drift, roster, subject) {
    const [field] = fieldsOf([drift], isMetadata);
    const [, part, key = ''] = field ?? [];
    if (part !== 'labels' && part !== 'annotations') return undefined;
    const { own = subject.member.set.spec.template } = templatesOf(roster, subject.member.set, subject.pod);
    const variables = containersOf(own.spec).flatMap(({ env = [] }) => env);
    const variable = variables.find(({ valueFrom }) => valueFrom?.fieldRef?.fieldPath === `metadata.${part}['${key}']`);
    if (variable) return { why: `it reaches the variable ${variable.name}` };
    if (part === 'annotations' && READ_AT_CREATION.test(key)) return { why: 'it is read only as a pod is created' };
    const selector = part === 'labels' ? findSelecting(roster, subject.member.set, own, key) : undefined;
    if (selector) return { why: `${selector} selects by it` };
    if (!roster.spec.update?.relabel?.[part]?.some((pattern) => matchesPattern(pattern, key))) {
      return { hint: `update.relabel.${part}: [${key}]` };
    }
    return part === 'labels' && roster.lacks?.selectors ? { why: roster.lacks.selectors } : true;
  },
};

/** A label that steers traffic or placement would do so for all pods at once, past every gate. */
function findSelecting(
  { spec, userBudgets, selectors = new Map() }: Roster,
  set: StatefulSet,
  own: PodTemplate,
  key: string,
): string | undefined {
  const rules: [string, unknown][] = [
    ['the StatefulSet', set.spec.selector],
    ['an affinity rule', dig(own.spec, 'affinity')],
    ['a spread rule', dig(own.spec, 'topologySpreadConstraints')],
    ['the rollout', [spec.leader?.podSelector, spec.zones.podLabel]],
    ...userBudgets.map((budget): [string, unknown] => [
      `PodDisruptionBudget/${budget.metadata.name}`,
      budget.spec.selector,
    ]),
  ];
  const texts = [...rules.map(([name, rule]) => [name, JSON.stringify(rule ?? null)] as const), ...selectors];
  return texts.find(([, text]) => text.includes(JSON.stringify(key)))?.[0];
}

/** No regular expression is made of a tenant's pattern, since one with many stars could take for ever. */
export function matchesPattern(pattern: string, key: string): boolean {
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop();
  if (tail === undefined) return key === head;
  let at = head.length;
  for (const part of parts) {
    if (!key.includes(part, at)) return false;
    at = key.indexOf(part, at) + part.length;
  }
  return key.startsWith(head) && key.endsWith(tail) && at <= key.length - tail.length;
}

/**
 * The last write to a pod that runs what it should: the revision label, by which Kubernetes too counts it as updated.
 * A service's pod whose own files are the same on the new revision needs no other.
 */
export function sealing(roster: Roster, { member, pod }: Subject): PodPatch | undefined {
  const { status, spec } = member.set;
  const labels = { [REVISION_LABEL]: status?.updateRevision ?? '' };
  const { wave, restart, repairedAt } = progressOf(pod);
  if (Object.keys(progressOf(pod)).every((part) => part === 'v' || part === 'wave')) {
    const isMoved =
      pod.metadata.labels?.[REVISION_LABEL] !== status?.updateRevision && isOnCurrentTemplate(roster, member.set, pod);
    return isMoved && isApplied(roster.rollout, status?.updateRevision) ? { labels } : undefined;
  }
  if (!isUpdated(member) || ((restart ?? repairedAt) && !isAvailable(member))) return undefined;
  const digests = spec.template.metadata?.annotations?.[INSTANCE_DIGESTS_ANNOTATION];
  // The wave's name stays, since status may have yet to note that the wave began.
  const annotations = { [PROGRESS_ANNOTATION]: wave ? JSON.stringify({ v: 1, wave }) : null };
  return { labels, annotations: digests ? { ...annotations, [INSTANCE_DIGESTS_ANNOTATION]: digests } : annotations };
}
