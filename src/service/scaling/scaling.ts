import { answerTo, type ClearanceRequest } from '../../api/rollout/clearance.ts';
import type { StatefulRollout } from '../../api/rollout/resource.ts';
import type { StatefulService } from '../../api/service/resource.ts';
import type { ServiceSpec } from '../../api/service/spec.ts';
import type { ServiceStatus } from '../../api/service/status.ts';
import { listed } from '../../base/phrases.ts';
import type { Pod } from '../../kube/types.ts';
import { namesOf } from '../../members/member.ts';
import { isReady, parsePodName, readinessChangedAt } from '../../workload/pod.ts';
import { peersOf } from '../names.ts';
import { isHeldByAnother } from '../steering/hold.ts';
import { type Wait, wait } from '../wait.ts';

/** One member joins or leaves. */
export type Scale = { kind: 'Scale' } & NonNullable<ServiceStatus['scaling']>;

export interface ScalingFacts {
  service: StatefulService;
  spec: ServiceSpec;
  /** How many members there are. */
  replicas: number;
  pods: Pod[];
  rollout: StatefulRollout;
  now: number;
  lackingClaims?: string[];
  /** Whether the set has yet to get a new claim template. */
  addsClaims?: boolean;
}

/** The member whose turn it is, whether or not it may go ahead. */
export function nextToScale({ status }: StatefulService, replicas: number, target: number): Scale | undefined {
  if (status?.scaling?.passed && status.scaling.ordinal === replicas - 1) return { kind: 'Scale', ...status.scaling };
  if (replicas === target) return undefined;
  return replicas < target
    ? { kind: 'Scale', hook: 'beforeJoin', ordinal: replicas }
    : { kind: 'Scale', hook: 'beforeRemove', ordinal: replicas - 1 };
}

export function hasBegunScaling({ status }: StatefulService, next: Scale | undefined): boolean {
  return next !== undefined && status?.scaling?.hook === next.hook && status.scaling.ordinal === next.ordinal;
}

/** The pods of former members that are still there. */
export function departingPods(pods: Pod[], replicas: number): string[] {
  return pods.map(({ metadata }) => metadata.name).filter((name) => (parsePodName(name)?.ordinal ?? -1) >= replicas);
}

/** The next step towards `spec.replicas`, or why it cannot be taken yet. */
export function planScaling(facts: ScalingFacts): Scale | Wait | undefined {
  const { service, spec, replicas, pods, rollout } = facts;
  const goal = `Scaling to ${spec.replicas}`;
  const departing = departingPods(pods, replicas);
  if (departing.length > 0) return wait('Scaling', `${goal}: ${listed(departing)} is stopping.`);
  const next = nextToScale(service, replicas, spec.replicas);
  if (!next) return undefined;
  if (next.hook === 'beforeJoin') {
    return (
      waitForClaims(facts, next, goal) ??
      waitForRollout(service, rollout, goal) ??
      awaitMembers(facts, next, goal) ??
      next
    );
  }
  const request = removalRequest(facts);
  return (
    waitForClaims(facts, next, goal) ??
    waitForHold(service, rollout, goal) ??
    (request && awaitClearance(facts, request, goal)) ??
    next
  );
}

/** What the service asks its rollout, which alone judges whether a member can be spared. */
export function removalRequest(facts: ScalingFacts): Omit<ClearanceRequest, 'v'> | undefined {
  const { service, spec, replicas, rollout } = facts;
  const next = nextToScale(service, replicas, spec.replicas);
  if (next?.hook !== 'beforeRemove' || spec.scaling?.forceTo === spec.replicas) return undefined;
  if (waitForClaims(facts, next, '') || isHeldByAnother(service, rollout)) return undefined;
  const { name } = service.metadata;
  const isFailing = hasBegunScaling(service, next) && !next.passed && service.status?.reason !== 'RunningHook';
  const remove = {
    pod: `${name}-${next.ordinal}`,
    to: Math.min(spec.replicas, next.ordinal),
    isOut: (next.passed && Boolean(spec.scaling?.beforeRemove?.length)) || undefined,
    admitsDrains: isFailing || undefined,
  };
  return { by: `statefulservice/${name}, which is scaling`, remove };
}

/** A yes stands for some seconds, in which the rollout may have missed a pod's failure or recovery, as after a crash. */
function isOvertaken(
  { service, replicas, pods, rollout }: ScalingFacts,
  { remove }: Pick<ClearanceRequest, 'remove'>,
  clearedAt: string,
): boolean {
  const ready = new Map(pods.filter(isReady).map((pod) => [pod.metadata.name, pod]));
  const leaving = ready.get(remove?.pod ?? '');
  if (!leaving || remove?.to === 0) return false;
  const down = namesOf(peersOf(service.metadata, replicas)).filter((name) => !ready.has(name));
  const judged = rollout.status?.zones?.flatMap(({ members = [] }) => members) ?? [];
  const wasUp = namesOf(judged.filter(({ state }) => state === 'Updated' || state === 'Outdated'));
  // Kubernetes keeps whole seconds.
  const hasRecovered = readinessChangedAt(leaving) > Date.parse(clearedAt) - 1000;
  return down.some((name) => hasRecovered || wasUp.includes(name));
}

function awaitClearance(facts: ScalingFacts, request: Omit<ClearanceRequest, 'v'>, goal: string): Wait | undefined {
  const { rollout, now } = facts;
  const answer = answerTo(rollout, request, now);
  if (answer?.clearedAt && !isOvertaken(facts, request, answer.clearedAt)) return undefined;
  const override = `To scale down all the same, set spec.scaling.forceTo: ${request.remove?.to}.`;
  const { phase, message: trouble } = rollout.status ?? {};
  if (!answer?.reason) {
    const asking = `${goal}: asking rollout/${rollout.metadata.name} whether ${request.remove?.pod} can leave.`;
    return phase === 'Stalled' ? wait('Held', `${asking} ${trouble}`, override) : wait('Scaling', asking);
  }
  const { reason, message, remedy } = answer;
  if (['Scaling', 'Checking', 'HandingOver'].includes(reason))
    return { ...wait('Scaling', `${goal}: ${message}`), reason };
  const said = wait(
    reason === 'NoRoomToScale' ? reason : 'Held',
    `${goal}: ${message}`,
    [remedy, override].join(' ').trim(),
  );
  return { ...said, reason };
}

/** Members leave before a claim is added, and join after, since a new member's files may need the new volume. */
function waitForClaims(
  { rollout, lackingClaims = [], addsClaims }: ScalingFacts,
  next: Scale,
  goal: string,
): Wait | undefined {
  if (lackingClaims.length === 0 && !(addsClaims && next.hook === 'beforeJoin')) return undefined;
  const { namespace, name } = rollout.metadata;
  const message = `${goal} waits until every pod has restarted with the new claim.`;
  return wait('AwaitingClaims', message, `See: belay -n ${namespace} status rollout/${name}`);
}

/** Members change only between waves, and under the service's own hold. */
export function waitForRollout(service: StatefulService, rollout: StatefulRollout, goal: string): Wait | undefined {
  const { namespace, name } = rollout.metadata;
  const inWave = wait(
    'WaveInProgress',
    `${goal} waits for a wave of restarts to end.`,
    `See: belay -n ${namespace} status rollout/${name}`,
  );
  return waitForHold(service, rollout, goal) ?? (rollout.status?.current?.wave && inWave);
}

function waitForHold(service: StatefulService, rollout: StatefulRollout, goal: string): Wait | undefined {
  if (!isHeldByAnother(service, rollout)) return undefined;
  const { namespace, name } = rollout.metadata;
  return wait(
    'Held',
    `${goal} waits, because someone holds rollout/${name}.`,
    `See: belay -n ${namespace} status rollout/${name}`,
  );
}

function awaitMembers({ service, replicas, pods }: ScalingFacts, next: Scale, goal: string): Wait | undefined {
  const { namespace, name } = service.metadata;
  const ready = pods.filter(isReady).map(({ metadata }) => metadata.name);
  const down = Array.from({ length: replicas }, (_, ordinal) => `${name}-${ordinal}`).filter(
    (pod) => !ready.includes(pod),
  );
  // Announcing a member can itself make the others unready until it starts.
  if (down.length === 0 || hasBegunScaling(service, next)) return undefined;
  return wait(
    'PodsUnavailable',
    `${goal}: ${name}-${next.ordinal} does not join while ${listed(down)} ${down.length === 1 ? 'is' : 'are'} unavailable.`,
    `If this lasts, see: kubectl -n ${namespace} describe pod ${down[0]}`,
  );
}
