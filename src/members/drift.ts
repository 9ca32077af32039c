import { isDeepStrictEqual } from 'node:util';
import {
  CONFIG_ANNOTATION,
  COPY_CONTAINER,
  FILES_VOLUME,
  INSTANCE_DIGESTS_ANNOTATION,
  LINK_CONTAINER,
  liveFilesName,
  RESTART_ANNOTATION,
} from '../api/rollout/names.ts';
import { isApplied } from '../api/rollout/owner.ts';
import { openRequests } from '../api/rollout/requests.ts';
import type { RolloutSpec } from '../api/rollout/spec.ts';
import { memoize } from '../base/memoize.ts';
import { ALL_KEYS, changedKeys, type SourceHashes } from '../config/hashes.ts';
import { dueStamp, type Stamp } from '../config/stamp.ts';
import type { Pod, PodTemplate, StatefulSet, Volume } from '../kube/types.ts';
import { parsePodName, REVISION_LABEL } from '../workload/pod.ts';
import { differingFields, type TemplatePath } from '../workload/template-fields.ts';
import { fallbackOf, fieldDigest, progressOf } from './progress.ts';
import type { Roster } from './roster.ts';

/** One way in which a pod differs from what it should run. */
export type Drift =
  /** `Files` are a service's rendered files. Without `field`, the pod's revision or the wanted one cannot be read. */
  | { kind: 'Template' | 'Files'; field?: TemplatePath }
  /** `Requested` is `belay restart`. */
  | { kind: 'ServiceName' | 'Claims' | 'Requested' }
  /** Without `source`, the config changed as the pod was created, so what it has is unknown. */
  | { kind: 'Config'; source?: string; keys: string[] };

/** It compares what was asked for then with what is asked for now, and never the live pod, which webhooks mutate. */
export function driftOf(roster: Roster, set: StatefulSet, pod: Pod): Drift[] {
  const drift = templateDrift(roster, set, pod);
  if ((pod.spec.subdomain ?? '') !== (set.spec.serviceName ?? '') && predates(pod, set))
    drift.push({ kind: 'ServiceName' });
  if (lacksClaims(set, pod) || hasDroppedClaims(set, pod)) drift.push({ kind: 'Claims' });
  if (isRestartRequested(roster, pod)) drift.push({ kind: 'Requested' });
  drift.push(...changedConfig(roster, set, pod));
  return drift.length === 0 && fallbackOf(roster, set, pod) ? [{ kind: 'Template' }] : drift;
}

function isRestartRequested({ rollout }: Roster, { metadata }: Pod): boolean {
  const mark = metadata.annotations?.[RESTART_ANNOTATION];
  return mark !== undefined && mark === (openRequests(rollout).restart ?? rollout.status?.requests?.restart);
}

/** The template of the pod's own revision, and the wanted one. */
export function templatesOf(roster: Roster, set: StatefulSet, pod: Pod): { own?: PodTemplate; wanted?: PodTemplate } {
  const wanted = roster.templates?.get(set.status?.updateRevision ?? '');
  const isCurrent = isOnCurrentTemplate(roster, set, pod);
  return { wanted, own: isCurrent ? wanted : roster.templates?.get(pod.metadata.labels?.[REVISION_LABEL] ?? '') };
}

function templateDrift(roster: Roster, set: StatefulSet, pod: Pod): Drift[] {
  const { fields: touched = [] } = progressOf(pod);
  if (touched.length === 0 && isOnCurrentTemplate(roster, set, pod)) return [];
  const { own, wanted } = templatesOf(roster, set, pod);
  if (!own || !wanted) return [{ kind: 'Template' }];
  const between = own === wanted ? [] : fieldsBetween(own, wanted);
  if (own !== wanted && between.length === 0) return [{ kind: 'Template', field: [] }];
  const untouched = between.filter((field) => !touched.some(({ path }) => isDeepStrictEqual(path, field)));
  const stale = touched.filter(({ path, digest = fieldDigest(pod, path) }) => digest !== fieldDigest(wanted, path));
  return [...untouched, ...stale.map(({ path }) => path)].map((field) => {
    return { kind: field[1] === 'volumes' && field[2] === FILES_VOLUME ? 'Files' : 'Template', field };
  });
}

/** All the pods of a revision ask the same question. */
const fieldsBetween = memoize((own: PodTemplate, wanted: PodTemplate) =>
  differingFields(own, wanted).filter((field) => !isIncidental(field)),
);

/** What changes in a service's template along with something else, and means nothing by itself. */
function isIncidental([, list, name = '', field]: TemplatePath): boolean {
  if (list === 'annotations') return name === INSTANCE_DIGESTS_ANNOTATION;
  return (
    list === 'initContainers' &&
    [COPY_CONTAINER, LINK_CONTAINER].includes(name) &&
    (field === 'image' || field === 'resources')
  );
}

export function stampFor(roster: Roster, set: StatefulSet, pod: Pod): Stamp | undefined {
  if (!roster.config.hashes.has(set.metadata.name)) return undefined;
  return sharedStamp(roster, set, pod.metadata.annotations?.[CONFIG_ANNOTATION], isOnCurrentTemplate(roster, set, pod));
}

/** However many pods a set has, they have few stamps between them. Each is one object, and so is judged once. */
const sharedStamp = memoize(
  (
    { config, rollout }: Roster,
    { metadata }: StatefulSet,
    annotation: string | undefined,
    onCurrentTemplate: boolean,
  ) => {
    const current = config.hashes.get(metadata.name);
    const recorded = rollout.status?.statefulSets?.find(({ name }) => name === metadata.name)?.config;
    return current && dueStamp({ annotation, onCurrentTemplate, current, recorded });
  },
);

const changedSince = memoize(
  (stamped: SourceHashes, current: SourceHashes, { ignore = [] }: RolloutSpec['restartOn']) =>
    changedKeys(stamped, current, ignore),
);

/** A pod that was outdated when Belay first saw it has no baseline, so only a new pod is sure to have the config. */
export function hasUnknownConfig(roster: Roster, set: StatefulSet, pod: Pod): boolean {
  const { sources = {} } = stampFor(roster, set, pod) ?? {};
  return Object.keys(roster.config.hashes.get(set.metadata.name)?.sources ?? {}).some((id) => !sources[id]);
}

/** Whether the set was given a claim template that this pod does not have. */
export function lacksClaims(set: StatefulSet, pod: Pod): boolean {
  const isLacking = ({ metadata }: { metadata: { name: string } }): boolean =>
    !pod.spec.volumes?.some((volume) => volume.name === metadata.name && isOwnClaim(pod, volume));
  return (set.spec.volumeClaimTemplates ?? []).some(isLacking) && predates(pod, set);
}

export function claimTemplateNames(set: StatefulSet): string[] {
  return (set.spec.volumeClaimTemplates ?? []).map(({ metadata }) => metadata.name);
}

function hasDroppedClaims(set: StatefulSet, pod: Pod): boolean {
  const isWanted = ({ name }: Volume): boolean =>
    claimTemplateNames(set).includes(name) || (set.spec.template.spec.volumes ?? []).some((it) => it.name === name);
  return (pod.spec.volumes ?? []).some((volume) => isOwnClaim(pod, volume) && !isWanted(volume)) && predates(pod, set);
}

function isOwnClaim({ metadata }: Pod, { name, persistentVolumeClaim }: Volume): boolean {
  return persistentVolumeClaim?.claimName === `${name}-${metadata.name}`;
}

function changedConfig(roster: Roster, set: StatefulSet, pod: Pod): Drift[] {
  const current = roster.config.hashes.get(set.metadata.name);
  const stamp = stampFor(roster, set, pod);
  if (!current || !stamp) return [];
  if (!stamp.sources) return [{ kind: 'Config', keys: [] }];
  return changedSince(stamp.sources, current.sources, roster.spec.restartOn)
    .map(([source, keys]) => ({ kind: 'Config' as const, source, keys: keysReadBy(roster, pod, source, keys) }))
    .filter(({ keys }) => keys.length > 0);
}

/** Every pod of a service is shown all members' live files, and reads only its own. */
function keysReadBy({ config, rollout }: Roster, pod: Pod, source: string, keys: string[]): string[] {
  if (!config.digests?.get(source)?.intent || source !== `Secret/${liveFilesName(rollout.metadata.name)}`) return keys;
  return keys.filter((key) => key === ALL_KEYS || parseInt(key, 10) === parsePodName(pod.metadata.name)?.ordinal);
}

// `status.currentRevision` is no guide: under OnDelete it lags, and after a revert it can equal the update revision.
export function isOnCurrentTemplate({ rollout }: Roster, set: StatefulSet, pod: Pod): boolean {
  const revision = pod.metadata.labels?.[REVISION_LABEL];
  if (revision === set.status?.updateRevision) return true;
  if (!pod.metadata.annotations?.[INSTANCE_DIGESTS_ANNOTATION] || !isApplied(rollout, revision)) return false;
  const digestIn = (annotations: Record<string, string> = {}): string | undefined => {
    const digests = /^v1:(.*)$/.exec(annotations[INSTANCE_DIGESTS_ANNOTATION] ?? '')?.[1]?.split(',');
    return digests?.[parsePodName(pod.metadata.name)?.ordinal ?? -1] || undefined;
  };
  const own = digestIn(pod.metadata.annotations);
  return own !== undefined && own === digestIn(set.spec.template.metadata?.annotations);
}

// Only a pod that the set adopted can differ in the set's immutable fields, which its revision does not cover.
function predates(pod: Pod, set: StatefulSet): boolean {
  return Date.parse(pod.metadata.creationTimestamp) <= Date.parse(set.metadata.creationTimestamp);
}
