import type { Verdict } from '../../actions/answer.ts';
import { callPod } from '../../actions/call.ts';
import type { Action } from '../../api/action.ts';
import type { ServiceSpec } from '../../api/service/spec.ts';
import type { Asker } from '../../checks/ask.ts';
import { isReady, isTerminating } from '../../workload/pod.ts';
import { peerOf, peersOf } from '../names.ts';
import type { Observation } from '../observe.ts';
import { type Wait, wait } from '../wait.ts';
import type { Scale } from './scaling.ts';

export function actionsFor({ scaling }: ServiceSpec, { hook }: Scale): (Action & { runOn?: 'Member' | 'Peer' })[] {
  return scaling?.[hook] ?? [];
}

/** Runs one member's actions in order, and gives the first failure. */
export async function runScalingActions(
  caller: Asker,
  observation: Observation,
  step: Scale,
): Promise<Wait | undefined> {
  const { service, spec, pods, rollout } = observation;
  const { name, address } = peerOf(service.metadata, step.ordinal);
  const zone =
    rollout?.status?.zones?.find(({ members }) => members?.some((member) => member.name === name))?.name ?? '';
  const parties = { pod: { name, address, zone, ordinal: step.ordinal } };
  const podNamed = (wanted: string): typeof pods =>
    pods.filter((pod) => pod.metadata.name === wanted && !isTerminating(pod));
  const [member] = podNamed(name);
  const peers = peersOf(service.metadata, step.ordinal).flatMap((peer) => podNamed(peer.name));

  for (const [index, action] of actionsFor(spec, step).entries()) {
    // The last member to leave has no peer.
    const isOnMember = action.runOn === 'Member' || step.ordinal === 0;
    const pod = isOnMember ? member : (peers.find(isReady) ?? peers[0]);
    const verdict: Verdict = pod
      ? await (caller.callPod ?? callPod)(caller, action, pod, parties)
      : { kind: 'Failed', cause: 'there is no pod to run it on' };
    if (verdict.kind === 'Passed') continue;
    const where = pod && pod !== member ? ` on ${pod.metadata.name}` : '';
    const advice = action.runOn === 'Member' && !(pod && isReady(pod)) ? 'set runOn: Peer' : 'correct it';
    return wait(
      'HookFailed',
      `spec.scaling.${step.hook}[${index}] for ${name} failed${where}: ${verdict.cause}.`,
      `It is tried again until it succeeds. If it cannot, ${advice}, or put spec.replicas back.`,
    );
  }
  return undefined;
}
