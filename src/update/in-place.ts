// What the methods that keep a pod have in common.
import { isDeepStrictEqual } from 'node:util';
import { instant } from '../base/time.ts';
import { IN_DOUBT } from '../config/stamp.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { hasCode } from '../kube/errors.ts';
import { Pods } from '../kube/resources.ts';
import type { Labels, Pod, PodTemplate } from '../kube/types.ts';
import { type Drift, templatesOf } from '../members/drift.ts';
import { fallbackTarget, fieldDigest, fieldsWith, noted, type Progress } from '../members/progress.ts';
import type { Roster } from '../members/roster.ts';
import { patchOfFields, type TemplatePath, writtenAt } from '../workload/template-fields.ts';
import type { Chore, Subject, Target } from './method.ts';
import { stamped } from './restamp.ts';

export function fieldsOf(drift: Drift[], isOwn: (field: TemplatePath) => boolean): TemplatePath[] {
  const fields = drift.map((part) => (part.kind === 'Template' ? part.field : undefined));
  return fields.filter((field) => field !== undefined).filter((field) => isOwn(field));
}

export function isMetadata([root, , key]: TemplatePath): boolean {
  return root === 'metadata' && key !== undefined;
}

export function wantedOf(roster: Roster, { member, pod }: Subject): PodTemplate {
  return templatesOf(roster, member.set, pod).wanted ?? member.set.spec.template;
}

export interface Beginning {
  /** Fields that this patch sets, or that it only notes because `isLater` says that another will. */
  fields?: TemplatePath[];
  isLater?: boolean;
  progress?: Progress;
  annotations?: Record<string, string>;
}

/**
 * The patch with which a method begins, which changes a pod and notes that in one write. It also brings labels and
 * annotations up to date, so that a pod which the method breaks counts as having the change.
 */
export function beginning(
  roster: Roster,
  target: Subject & Partial<Target>,
  { fields = [], isLater, ...more }: Beginning,
): { metadata: PodPatch; spec?: object } {
  const { member, pod, wave } = target;
  const wanted = wantedOf(roster, target);
  const written = [...fieldsOf(member.drift, isMetadata), ...(isLater ? [] : fields)];
  const touched = [
    ...written.map((path) => ({ path, digest: fieldDigest(wanted, path) })),
    ...(isLater ? fields.map((path) => ({ path })) : []),
  ];
  const progress = {
    ...(wave && { wave, repairedAt: undefined, sizes: undefined, restart: undefined, oldImages: undefined }),
    fields: fieldsWith(pod, touched),
    fallback: undefined,
    ...more.progress,
  };
  const { metadata = {}, spec } = patchOfFields(written.map((path) => [path, writtenAt(wanted, path)]));
  const { labels, annotations } = metadata as PodPatch;
  // A program that reloads or restarts may read either version of a changed file, which a revert must not overlook.
  const doubt = (more.progress?.reload ?? more.progress?.restart) && stamped(roster, target, () => IN_DOUBT);
  return {
    metadata: { labels, annotations: { ...annotations, ...doubt, ...more.annotations, ...noted(pod, progress) } },
    spec,
  };
}

/** Null removes a key. */
export interface PodPatch {
  labels?: Record<string, string | null>;
  annotations?: Record<string, string | null>;
}

/** It fails with a conflict if the pod has changed at all since it was judged. */
export async function begin(
  client: KubeClient,
  roster: Roster,
  target: Target,
  what: Beginning & { dryRun?: boolean },
): Promise<Pod> {
  const repairedAt = target.isRepair ? instant(client.transport.now()) : undefined;
  const { metadata, spec } = beginning(roster, target, { ...what, progress: { ...what.progress, repairedAt } });
  // A resize that was cut off after its note goes on from there.
  if (what.isLater && isDeepStrictEqual(withMetadata(target.pod, metadata), withMetadata(target.pod, {})))
    return target.pod;
  const patch = { metadata: { ...metadata, resourceVersion: target.pod.metadata.resourceVersion }, spec };
  return client.patch(Pods, target.pod.metadata, patch, { type: 'strategic', dryRun: what.dryRun });
}

/** Does nothing if the pod has gone, or another has its name. The next look will show that. */
export async function patchMetadata(
  client: KubeClient,
  { metadata }: Pod,
  patch: PodPatch & { resourceVersion?: string },
): Promise<void> {
  try {
    await client.patch(Pods, metadata, { metadata: { uid: metadata.uid, ...patch } });
  } catch (error) {
    // An admission policy refuses with 422 too.
    if (!hasCode(error, 404) && !(hasCode(error, 422) && error.message.includes('metadata.uid'))) throw error;
  }
}

export function fallingBack(
  roster: Roster,
  { member }: Subject,
  why: string,
  terms?: { needsRoom?: boolean; whileDown?: boolean },
): Progress {
  return {
    reload: undefined,
    fallback: { target: fallbackTarget(roster, member.set), why: why.slice(0, 300), ...terms },
  };
}

export function noting(pod: Pod, progress: Progress): Chore {
  const { metadata } = pod;
  const annotations = noted(pod, progress);
  return {
    resource: Pods,
    ref: metadata,
    patch: { metadata: { resourceVersion: metadata.resourceVersion, annotations } },
  };
}

export function withMetadata(pod: Pod, patch: PodPatch): Pod {
  const merged = (field: keyof PodPatch): Labels => {
    const entries = Object.entries({ ...pod.metadata[field], ...patch[field] });
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
  };
  return { ...pod, metadata: { ...pod.metadata, labels: merged('labels'), annotations: merged('annotations') } };
}
