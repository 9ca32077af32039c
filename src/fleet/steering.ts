// What people ask of a rollout. Each request is one field or annotation, and the operator does the rest.
import { PAUSE_REASON_ANNOTATION, RESTART_ANNOTATION } from '../api/rollout/names.ts';
import { approvalToken, openRequests, podsToRestart, requestToken } from '../api/rollout/requests.ts';
import { REQUEST_ANNOTATIONS, type StatefulRollout, StatefulRollouts } from '../api/rollout/resource.ts';
import { isOfService, type StatefulService, StatefulServices } from '../api/service/resource.ts';
import { ExplainedError, InputError } from '../base/errors.ts';
import { listed } from '../base/phrases.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { namesOf } from '../members/member.ts';
import { liveReader } from '../runtime/reader.ts';

interface Change {
  spec?: object;
  annotations?: Record<string, string | null>;
  /** Follows the rollout's name in the confirmation. */
  says: string;
}

/** Finds what to write, and writes nothing. It throws if the request does not apply. */
export type Steer<Options = object> = (
  rollout: StatefulRollout,
  options: Options,
  client: KubeClient,
) => Change | Promise<Change>;

/** Makes the request, and gives the words that follow the rollout's name in the confirmation. */
export async function steer<Options>(
  client: KubeClient,
  rollout: StatefulRollout,
  plan: Steer<Options>,
  options: Options,
): Promise<string> {
  const { spec, annotations, says } = await plan(rollout, options, client);
  const patch = { metadata: { uid: rollout.metadata.uid, annotations }, spec };
  await client.patch(StatefulRollouts, rollout.metadata, patch, { fieldManager: 'belay-steering' });
  return says;
}

export const pause: Steer<{ reason?: string }> = (_, { reason }) => ({
  spec: { paused: true },
  annotations: { [PAUSE_REASON_ANNOTATION]: reason ?? null },
  says: 'paused. Kubernetes still recreates any pod that is lost, on the newest revision.',
});

export const resume: Steer = () => ({
  spec: { paused: false },
  annotations: { [PAUSE_REASON_ANNOTATION]: null },
  says: 'resumed',
});

export const restart: Steer<{ pod?: string[]; cancel?: boolean }> = async (rollout, { pod: named, cancel }, client) => {
  const requesting = (pods?: string[]): Change['annotations'] => ({
    [REQUEST_ANNOTATIONS.restart]: requestToken(rollout, Date.now(), pods),
  });
  const when = rollout.spec.paused ? ', once it is resumed' : '';
  if (!named && !cancel) return { annotations: requesting(), says: `will restart its pods, zone by zone${when}` };

  const { metadata, status } = rollout;
  const reader = liveReader(client);
  const pods = (await reader.pods(rollout, await reader.setsOf(rollout), [])).map((it) => it.metadata);
  const stranger = named?.find((name) => !namesOf(pods).includes(name));
  if (stranger !== undefined) {
    throw new InputError(
      `--pod: rollout/${metadata.name} has no pod ${stranger}. It has ${listed(namesOf(pods)) || 'none'}.`,
    );
  }
  // The annotation holds one request, so this one takes over any that has not been taken up.
  const open = openRequests(rollout).restart;
  const pending = open === undefined ? [] : (podsToRestart(open) ?? namesOf(pods));
  if (named)
    return {
      annotations: requesting([...new Set([...pending, ...named])]),
      says: `will restart ${listed(named)}${when}`,
    };
  const last = status?.requests?.restart;
  const spared = namesOf(
    pods.filter(
      ({ name, annotations }) => pending.includes(name) || (last && annotations?.[RESTART_ANNOTATION] === last),
    ),
  );
  if (spared.length === 0) return { says: 'has no pod waiting for a requested restart' };
  return { annotations: requesting([]), says: `will no longer restart ${listed(spared)} on request` };
};

export const retry: Steer = async (rollout, _, client) => {
  const { metadata, status } = rollout;
  const service = isOfService(rollout) ? await client.get(StatefulServices, metadata) : undefined;
  if (!canRetry(rollout, service)) {
    throw new ExplainedError(
      `rollout/${metadata.name} has not halted, so there is nothing to retry. ${status?.message ?? ''}`.trim(),
    );
  }
  return { annotations: { [REQUEST_ANNOTATIONS.retry]: requestToken(rollout, Date.now()) }, says: 'will try again' };
};

export const approve: Steer<{ revision?: string; zone?: string }> = (rollout, flags) => {
  const { metadata, status: { current, awaitingApproval, zones = [] } = {} } = rollout;
  const refuse = (why: string): never => {
    throw new ExplainedError(`rollout/${metadata.name} ${why}. See: belay status rollout/${metadata.name}`);
  };
  const zone = flags.zone ?? awaitingApproval?.zone;
  if (!current || zone === undefined) return refuse('is not waiting for approval');
  if (flags.revision !== undefined && flags.revision !== current.revision) {
    return refuse(`is at revision ${current.revision}, not ${flags.revision}`);
  }
  if (zone !== awaitingApproval?.zone && !zones.some(({ name }) => name === zone)) return refuse(`has no zone ${zone}`);
  const token = approvalToken(current.revision, zone);
  // The annotation contains one approval, so a second would overwrite one that has not been taken up.
  const open = openRequests(rollout).approve;
  if (open && open !== token) return refuse(`has yet to take up the approval of ${open}`);
  return {
    annotations: { [REQUEST_ANNOTATIONS.approve]: token },
    says: `approved for ${zone} at revision ${current.revision}`,
  };
};

export function canRetry({ status }: StatefulRollout, service: StatefulService | undefined): boolean {
  return Boolean(status?.current?.halt ?? service?.status?.rolledBack) || status?.reason === 'PreflightFailed';
}
