import { hash } from 'node:crypto';
import type { KubeObject } from '../../kube/types.ts';

// All of these are stored in clusters. Changing one would orphan objects or restart pods.

export const CONFIG_ANNOTATION = 'belay.dev/config';
export const RESTART_ANNOTATION = 'belay.dev/restart-requested';
export const ZONE_ANNOTATION = 'belay.dev/zone';
/**
 * On a pod template that serves each ordinal different files: `v1:` and, separated by commas, a digest for each ordinal
 * from 0 of all that its pod would run. Pods inherit it, so a pod whose own digest has not changed needs no restart.
 */
export const INSTANCE_DIGESTS_ANNOTATION = 'belay.dev/instance-digests';
/**
 * On a service's StatefulSet and live files: a keyed digest of what its pods should run, whatever their number. Scaling a service
 * changes its template, and this tells that from a correction.
 */
export const INTENT_ANNOTATION = 'belay.dev/intent';
/** On a pod that has been changed in place: how far that has got. See members/progress.ts. */
export const PROGRESS_ANNOTATION = 'belay.dev/update';
/** On a pod of a large rollout: a value that means nothing, written to see it come back on a watch. */
export const MARK_ANNOTATION = 'belay.dev/mark';
/** A readiness gate that a template may have, which Belay lowers while it restarts a container. */
export const UPDATING_GATE = 'belay.dev/updating';
/** On a pod that Belay makes for a moment's use, with the rollout's UID as the value. */
export const THROWAWAY_LABEL = 'belay.dev/throwaway';
/** A service's own init containers. They borrow the main one's image and resources, and need not run again for those. */
export const COPY_CONTAINER = 'belay-copy';
export const LINK_CONTAINER = 'belay-link';
/** The Secret with those of a service's rendered files that it reloads, each under the key `ORDINAL.FILE`. */
export const liveFilesName = (service: string): string => `${service}-live-files`;
/** The volume of a service's rendered files. */
export const FILES_VOLUME = 'belay-config';
/** On an immutable ConfigMap or Secret whose name follows from its content, which therefore needs no tracking. */
export const NAMED_BY_CONTENT_ANNOTATION = 'belay.dev/named-by-content';
/**
 * On a rollout, from a controller that is changing its members; the value says what for. No healthy pod goes meanwhile.
 * Set with a `resourceVersion` whose status has no wave, it excludes waves, since they are recorded under the same guard.
 */
export const HOLD_ANNOTATION = 'belay.dev/hold';
/** On a rollout, from whoever wants a member removed or the lead moved. See clearance.ts. */
export const CLEARANCE_ANNOTATION = 'belay.dev/clearance';
export const PAUSE_REASON_ANNOTATION = 'belay.dev/pause-reason';
/** On the Secrets in which a rollout keeps how its checks connected, with the version of their format as the value. */
export const CONNECTIONS_LABEL = 'belay.dev/connections';
/** On a rollout's own budget and Secrets, with its UID as the value. */
export const OWNER_LABEL = 'belay.dev/rollout-uid';

/** The name of a rollout's budget and of its key. The UID keeps it apart from users' objects and from a namesake's. */
export function childName({ metadata }: KubeObject): string {
  return `${metadata.name.slice(0, 48).replace(/[.-]+$/, '')}-belay-${metadata.uid.slice(0, 8)}`;
}

/** A short, unkeyed digest. Never give it a secret. */
export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 8);
}
