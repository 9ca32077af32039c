// How far a pod has been changed in place. Its revision label is written last, so until then this note on the pod is
// all that tells what it really has: after a revert, its label can be the wanted one while its image is not.
import * as z from 'zod';
import { digest, PROGRESS_ANNOTATION, UPDATING_GATE } from '../api/rollout/names.ts';
import { memoize } from '../base/memoize.ts';
import type { Pod, PodTemplate, StatefulSet } from '../kube/types.ts';
import { containerStatusOf, isReady } from '../workload/pod.ts';
import { fieldAt, type TemplatePath } from '../workload/template-fields.ts';
import type { Roster } from './roster.ts';

const path = z.array(z.string());

const progress = z.object({
  v: z.literal(1),
  /** The last wave that began on the pod, as `REVISION/NUMBER`. */
  wave: z.string().optional(),
  /** When that wave began, if it was to mend the pod. */
  repairedAt: z.string().optional(),
  /** The fields that no longer follow from its revision, each with a digest of the value, or else as the pod shows it. */
  fields: z.array(z.object({ path, digest: z.string().optional() })).optional(),
  /** The sizes that this wave is to give it. Until its spec has them, the wave has not begun. */
  sizes: z.array(z.object({ path, digest: z.string() })).optional(),
  /** The containers that are to restart, each with the ID that it had. */
  restart: z.record(z.string(), z.string()).optional(),
  /** The IDs of the images that those containers were running, if they are to get others. */
  oldImages: z.array(z.string()).optional(),
  /** The fingerprint of the config that is being reloaded, and when the kubelet was last told of it. */
  reload: z.object({ fingerprint: z.string(), at: z.string() }).optional(),
  /** Why the pod must be recreated after all. It holds for one revision and config, or only `whileDown`. */
  fallback: z
    .object({
      target: z.string(),
      why: z.string(),
      needsRoom: z.boolean().optional(),
      whileDown: z.boolean().optional(),
    })
    .optional(),
});

export type Progress = Omit<z.output<typeof progress>, 'v'>;

/** A note that is damaged, or from a later release, leaves the pod's whole spec in doubt. */
const UNREADABLE: Progress = { fields: [{ path: ['spec'], digest: '' }] };

const KILL_MARGIN_MS = 5000;

export function progressOf(pod: Pod): Progress {
  const text = pod.metadata.annotations?.[PROGRESS_ANNOTATION];
  return text === undefined ? {} : parse(pod, text);
}

// It is asked for many times in each decision, and is remembered for as long as the pod.
const parse = memoize((_pod: Pod, text: string): Progress => {
  try {
    return progress.parse(JSON.parse(text));
  } catch {
    return UNREADABLE;
  }
});

/** The annotation of a pod's progress with these changes. */
export function noted(pod: Pod, changes: Progress): Record<string, string> {
  return { [PROGRESS_ANNOTATION]: JSON.stringify({ v: 1, ...progressOf(pod), ...changes }) };
}

export function fieldsWith(pod: Pod, fields: { path: TemplatePath; digest?: string }[]): Progress['fields'] {
  const all = [...(progressOf(pod).fields ?? []), ...fields.map((field) => ({ ...field, path: [...field.path] }))];
  return all.length > 0 ? [...new Map(all.map((field) => [field.path.join('\n'), field])).values()] : undefined;
}

export function fieldDigest(template: PodTemplate, field: TemplatePath): string {
  return digest(fieldAt(template, field) ?? null);
}

export function fallbackTarget({ config }: Roster, set: StatefulSet): string {
  return digest([set.status?.updateRevision, config.hashes.get(set.metadata.name)?.fingerprint]);
}

export function fallbackOf(roster: Roster, set: StatefulSet, pod: Pod): Progress['fallback'] {
  const { fallback } = progressOf(pod);
  if (!fallback || (fallback.whileDown && isReady(pod))) return undefined;
  return fallback.target === fallbackTarget(roster, set) ? fallback : undefined;
}

export function hasWaveBegun(pod: Pod, wave: string): boolean {
  return progressOf(pod).wave === wave && (hasSizes(pod) || progressOf(pod).fallback !== undefined);
}

export function hasSizes(pod: Pod): boolean {
  return (progressOf(pod).sizes ?? []).every((size) => fieldDigest(pod, size.path) === size.digest);
}

/**
 * Where the restart of a pod's containers stands. Ready proves nothing, since it stays true for the old container, and
 * neither do the image's name and ID. Only a container with another ID, running and ready, is the new one.
 */
export function restartOf(
  pod: Pod,
): { stage: 'Stopping' | 'Starting' } | { stage: 'Done'; at: number; sureAt: number } | undefined {
  const { restart: containers, oldImages = [] } = progressOf(pod);
  if (!containers || !hasSizes(pod)) return undefined;
  const statuses = Object.entries(containers).map(([name, id]) => {
    const status = containerStatusOf(pod, name);
    return { ...status, isOld: (status?.containerID ?? '') === id };
  });
  if (statuses.some(({ isOld, state }) => isOld && state?.running)) return { stage: 'Stopping' };
  const isBack = statuses.every(({ isOld, state, ready }) => !isOld && state?.running && ready) && hasSeenSpec(pod);
  if (!isBack) return { stage: 'Starting' };
  const at = Math.max(...statuses.map(({ state }) => Date.parse(state?.running?.startedAt ?? '')));
  // The same image is either the new one under another tag, or the old one after a crash. That would soon be killed.
  const isSameImage = statuses.some(({ imageID = '' }) => oldImages.includes(imageID));
  const killMs = (pod.spec.terminationGracePeriodSeconds ?? 30) * 1000 + KILL_MARGIN_MS;
  return { stage: 'Done', at, sureAt: isSameImage ? at + killMs : 0 };
}

/** Whether the kubelet's report is of the pod's present spec. Older clusters do not tell. */
export function hasSeenSpec({ metadata: { generation = 0 }, status }: Pod): boolean {
  return (status?.observedGeneration ?? generation) >= generation;
}

/** Whether it has the readiness gate that Belay lowers for a restart in place. */
export function hasGate({ spec }: PodTemplate): boolean {
  return spec.readinessGates?.some(({ conditionType }) => conditionType === UPDATING_GATE) ?? false;
}
