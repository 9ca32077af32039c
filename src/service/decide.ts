import { controllerOf } from '../kube/objects.ts';
import type { KubeObject } from '../kube/types.ts';
import { listed } from '../rollout/phrases.ts';
import { type Child, exportsSecret, idOf } from './expand.ts';
import { isSameExports, withAdditions } from './exports.ts';
import { isHeldByAnother, NEW_CLAIMS, ownHold, SCALING } from './hold.ts';
import { exportsName, keyName } from './names.ts';
import type { Observation } from './observe.ts';
import { claimOn } from './ownership.ts';
import { waitForProviders } from './resolve.ts';
import { departingPods, hasBegunScaling, nextToScale, planScaling, type Scale, waitForRollout } from './scaling.ts';
import { isWait, type Wait, wait } from './wait.ts';

export type Step =
  | { kind: 'Done' }
  | Wait
  | { kind: 'Apply'; children: Child[] }
  | { kind: 'DeleteService'; service: KubeObject }
  /** Without `purpose`, the hold is to be lifted. */
  | { kind: 'Hold'; purpose?: string }
  | { kind: 'ReplaceSet'; set: Child }
  | { kind: 'GrowClaims' }
  | Scale;

/** What to do next about a service. It is pure, and restarts nothing: that is the rollout's to decide. */
export function decide(observation: Observation): Step {
  const { workload } = observation;
  const first =
    findObstacle(observation) ?? keepKey(observation) ?? publishAtOnce(observation) ?? alignHold(observation);
  if (first) return first;
  if (isWait(workload)) return restoreMissing(observation) ?? workload;
  const scaling = scalingOf(observation);
  const step = alignChildren(observation, workload.set) ?? (scaling?.kind === 'Scale' ? scaling : undefined);
  return step ?? awaitCompletion(observation, scaling);
}

/** Changed exports are published last of all, once every pod runs what they describe. */
function awaitCompletion(observation: Observation, scaling: Step | undefined): Step {
  const { service, ahead, due } = observation;
  const rollout = rolloutWait(observation);
  if (rollout?.phase === 'Halted' || rollout?.phase === 'Stalled') return rollout;
  if (scaling) return scaling;
  const providers = waitsFor(observation);
  const forProviders = providers.length > 0 ? waitForProviders(service.metadata, providers) : undefined;
  if (rollout) return ahead.length > 0 ? (forProviders ?? rollout) : rollout;
  return applying(due) ?? forProviders ?? { kind: 'Done' };
}

export function waitsFor({ ahead, affectedBy }: Observation): string[] {
  return [...new Set([...ahead, ...affectedBy])].sort();
}

export function findObstacle({ service, live }: Pick<Observation, 'service' | 'live'>): Wait | undefined {
  for (const [id, object] of live) {
    const claim = claimOn(object, service);
    if (claim === 'Foreign') {
      const owner = controllerOf(object);
      const message = `${id} exists and belongs to ${owner ? `${owner.kind}/${owner.name}` : 'something else'}, so it is left alone.`;
      return wait('NameTaken', message, 'Give the StatefulService another name, or remove that object.');
    }
    if (claim === 'Leftover' || object.metadata.deletionTimestamp) {
      return wait(
        'AwaitingRemoval',
        `${id} is being deleted, and will then be made again.`,
        'If this lasts, check its finalizers.',
      );
    }
  }
  return undefined;
}

/** Nothing may be named or hashed under a key that has not been stored. */
function keepKey({ service, due }: Observation): Step | undefined {
  return applying(due.filter((child) => idOf(child) === `Secret/${keyName(service.metadata.name)}`));
}

/** In a cycle, each service may need what another has just added before it can render, and so before it can finish. */
function publishAtOnce({ service, exports, published, inCycle }: Observation): Step | undefined {
  if (!exports || (published && !inCycle)) return undefined;
  const extended = published ? withAdditions(published, exports) : exports;
  return isSameExports(published, extended) ? undefined : applying([exportsSecret(service, extended)]);
}

/** A hold is taken before a new template is applied, and lifted only after, or a wave could slip in between. */
function alignHold(observation: Observation): Step | undefined {
  const { service, rollout, workload, due } = observation;
  if (!rollout || isHeldByAnother(service, rollout)) return undefined;
  const purpose = purposeOfHold(observation);
  if (purpose === undefined && !isWait(workload) && due.includes(workload.set)) return undefined;
  return purpose === ownHold(service, rollout) ? undefined : { kind: 'Hold', purpose };
}

function purposeOfHold(observation: Observation): string | undefined {
  const { service, spec, membership, liveSet, rollout, pods, storage, workload, ahead } = observation;
  const isMidStep =
    hasBegunScaling(service, nextToScale(membership.replicas, spec.replicas)) ||
    (ownHold(service, rollout) === SCALING &&
      (liveSet?.spec.replicas !== membership.replicas || departingPods(pods, membership.replicas).length > 0));
  if (isMidStep || (!isWait(workload) && scalingOf(observation)?.kind === 'Scale')) return SCALING;
  if (storage.addsClaims && !isWait(workload) && !rollout?.status?.current?.wave) return NEW_CLAIMS;
  return ahead.length > 0 ? `waiting for ${listed(ahead)}` : undefined;
}

function scalingOf({ service, spec, membership: { replicas }, pods, rollout }: Observation): Scale | Wait | undefined {
  return rollout && planScaling({ service, spec, replicas, pods, rollout });
}

/** While the pods must stay as they are, so does all around them, but for what someone has deleted. */
function restoreMissing({ liveSet, due, live, service }: Observation): Step | undefined {
  const isStarted = liveSet !== undefined && claimOn(liveSet, service) === 'Own';
  return isStarted ? applying(due.filter((child) => !live.has(idOf(child)))) : undefined;
}

function alignChildren(observation: Observation, set: Child): Step | undefined {
  const { service, storage, rollout, obsolete } = observation;
  const due = observation.due.filter((child) => idOf(child) !== `Secret/${exportsName(service.metadata.name)}`);
  if (storage.needsReplacement) {
    // Once the set has a new claim template, a pod that a wave has deleted may never come back.
    const blocked = storage.addsClaims && rollout ? waitForRollout(service, rollout, 'Adding a claim') : undefined;
    return applying(due.filter((child) => child !== set)) ?? blocked ?? { kind: 'ReplaceSet', set };
  }
  if (due.length > 0) return applying(due);
  if (obsolete) return { kind: 'DeleteService', service: obsolete };
  return storage.growth.length > 0 ? { kind: 'GrowClaims' } : undefined;
}

function rolloutWait({ service, rollout, rolloutLags }: Observation): Wait | undefined {
  const { phase, reason = '', message = '', remedy } = rollout?.status ?? {};
  const wasHeld = reason === 'Held' && !isHeldByAnother(service, rollout) && !ownHold(service, rollout);
  if (rolloutLags || wasHeld || !phase) {
    return wait('Applying', `Waiting for rollout/${service.metadata.name} to take stock.`);
  }
  return phase === 'Ready' ? undefined : { kind: 'Wait', phase, reason, message, remedy, isRollouts: true };
}

function applying(children: Child[]): Step | undefined {
  return children.length > 0 ? { kind: 'Apply', children } : undefined;
}
