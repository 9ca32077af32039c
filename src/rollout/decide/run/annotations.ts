import { CONFIG_ANNOTATION, digest, RESTART_ANNOTATION, ZONE_ANNOTATION } from '../../../api/rollout/names.ts';
import { openRequests, podsToRestart } from '../../../api/rollout/requests.ts';
import { formatStamp } from '../../../config/stamp.ts';
import type { Pod } from '../../../kube/types.ts';
import { stampFor } from '../../../members/drift.ts';
import { isAvailable, type Member } from '../../../members/member.ts';
import { zoneAnnotation } from '../../../members/zones.ts';
import type { PodPatch } from '../../../update/in-place.ts';
import { pendingOn } from '../../../update/methods.ts';
import { sealing } from '../../../update/relabel.ts';
import { isTerminating } from '../../../workload/pod.ts';
import type { Errand } from '../../errands/errand.ts';
import type { Snapshot } from '../../snapshot.ts';
import type { Step } from '../decision.ts';
import type { Outset } from '../situation.ts';

type Note = { member: Member } & PodPatch;

/**
 * Writes onto pods what only they can remember: the config that they started with, their zone, and that they were there
 * when a restart was requested. Status moves on only after this has nothing left to do.
 */
export function annotatePods({ snapshot, members }: Outset): Step | undefined {
  if (snapshot.config.needsKey) return { kind: 'CreateKey' };
  const { restart } = openRequests(snapshot.rollout);
  const zoneQuery = zoneErrand(snapshot, members);
  const zones = zoneQuery && snapshot.evidence.get(zoneQuery.id)?.zones;

  const noteFor = (member: Member): Note | undefined => {
    const { pod, set, name } = member;
    // A pod that is being scaled away or evicted may yet stay, and would then pass for one created since.
    if (!pod || isTerminating(pod)) return undefined;
    const stamp = stampFor(snapshot, set, pod);
    const due = lackedBy(pod, [
      [CONFIG_ANNOTATION, stamp && formatStamp(stamp)],
      [RESTART_ANNOTATION, restart && isToRestart(snapshot, pod, restart) ? restart : undefined],
      [ZONE_ANNOTATION, zones?.[name] && zoneAnnotation(snapshot.spec, zones[name])],
    ]);
    const seal = pendingOn(snapshot, member) ? undefined : sealing(snapshot, { member, pod });
    if (due.length === 0 && !seal) return undefined;
    return { member, labels: seal?.labels, annotations: { ...Object.fromEntries(due), ...seal?.annotations } };
  };
  const pods = members.map(noteFor).filter((note) => note !== undefined);
  if (pods.length > 0) return { kind: 'Annotate', pods };
  return zoneQuery && !snapshot.evidence.has(zoneQuery.id) ? { kind: 'Errand', errand: zoneQuery } : undefined;
}

function lackedBy({ metadata }: Pod, annotations: [string, string | undefined][]): [string, string][] {
  return annotations.filter((entry): entry is [string, string] => {
    const [key, value] = entry;
    return Boolean(value) && value !== metadata.annotations?.[key];
  });
}

/** A request for some pods takes over those that the one before has left, and a request for none drops them. */
function isToRestart({ rollout }: Snapshot, { metadata }: Pod, request: string): boolean {
  const named = podsToRestart(request);
  const earlier = rollout.status?.requests?.restart;
  const isLeft = earlier !== undefined && metadata.annotations?.[RESTART_ANNOTATION] === earlier;
  return !named || named.includes(metadata.name) || (named.length > 0 && isLeft);
}

export function zoneErrand({ spec, rollout }: Snapshot, members: Member[]): Errand | undefined {
  const pods = members.filter((member) => member.zone === undefined && isAvailable(member));
  if (!spec.zones.http || pods.length === 0) return undefined;
  const id = `FindZones:${digest([rollout.metadata.generation, pods.map(({ pod }) => pod?.metadata.uid)])}`;
  return { kind: 'FindZones', id, pods };
}
