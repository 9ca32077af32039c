// What the rollout consists of, and when a run, the work on one revision, begins.
import { digest, PAUSE_REASON_ANNOTATION } from '../../../api/rollout/names.ts';
import { approvalToken, openRequests } from '../../../api/rollout/requests.ts';
import { groupBy } from '../../../base/collections.ts';
import { memoize } from '../../../base/memoize.ts';
import type { StatefulSet } from '../../../kube/types.ts';
import { isAvailable, isOutdated, isUpdated, type Member, namesOf } from '../../../members/member.ts';
import { progressOf } from '../../../members/progress.ts';
import { setsThatLeftPods } from '../../../members/roster.ts';
import type { Outset, Rule } from '../situation.ts';
import { groundsOf, targetOf } from './halts.ts';
import { touchedBy } from './pod-lists.ts';

export const trackSets: Rule<Outset> = ({ snapshot, memory }) => {
  const names = [...snapshot.sets.map(({ metadata }) => metadata.name), ...setsThatLeftPods(snapshot)].sort();
  const sets = names.map((name) => memory.sets.find((set) => set.name === name) ?? { name });
  return { facts: [{ kind: 'StockTaken', stock: { sets } }] };
};

/** Only now that every pod is annotated may status move on to the new config and requests. */
export const takeStock: Rule<Outset> = ({ snapshot, memory }) => {
  const open = openRequests(snapshot.rollout);
  const requests = Object.keys(open).length > 0 ? { ...memory.requests, ...open } : memory.requests;
  const sets = memory.sets.map((set) => {
    const hashes = snapshot.config.hashes.get(set.name);
    const intent = hashes?.intent === hashes?.fingerprint ? undefined : hashes?.intent;
    return { ...set, config: hashes && { keyId: hashes.keyId, fingerprint: hashes.fingerprint, intent } };
  });
  return { facts: [{ kind: 'StockTaken', stock: { sets, requests } }] };
};

/** Starts a run when pods are outdated, or a new one when what they should run has changed again. */
export const followChanges: Rule<Outset> = ({ snapshot, memory: { current, requests }, members }) => {
  if (!current && !members.some(isOutdated)) return undefined;
  const targets = snapshot.sets.map((set) => targetOf(snapshot, set, set.status?.updateRevision, 'fingerprint'));
  const target = digest([snapshot.rollout.metadata.uid, targets, requests?.restart]);
  if (current?.revision.endsWith(`-${target}`)) return undefined;
  const keepsHalt = current?.halt?.change === groundsOf(snapshot).change;
  const config = members.flatMap(({ drift }) => drift.flatMap((part) => (part.kind === 'Config' && part.source) || []));
  // Creation times are rounded down.
  const since = Date.parse(current?.pendingSince ?? '') - 1000;
  const newcomers = namesOf(members.filter((member) => isOutdated(member) && createdAt(member) > since));
  return { facts: [{ kind: 'RunStarted', target, keepsHalt, config, newcomers, cause: snapshot.cause }] };
};

/** What `belay undo` goes back to. A change of config alone leaves it nothing to undo. */
export const noteGoodRevisions: Rule<Outset> = ({ snapshot, memory, members }) => {
  if (members.length === 0 || !members.every(isAvailable)) return undefined;
  const hasFinishedChange = memory.history?.[0]?.revision !== snapshot.rollout.status?.history?.[0]?.revision;
  const sets = memory.sets.map((known) => {
    const revision = snapshot.sets.find(({ metadata }) => metadata.name === known.name)?.status?.updateRevision;
    const isNews = hasFinishedChange || revision !== known.goodRevision;
    return isNews ? { ...known, goodRevision: revision, formerRevision: known.goodRevision } : known;
  });
  return { facts: [{ kind: 'StockTaken', stock: { sets } }] };
};

function createdAt({ pod }: Member): number {
  return Date.parse(pod?.metadata.creationTimestamp ?? '');
}

export const takeApproval: Rule = ({ snapshot, run }) => {
  const { approve } = openRequests(snapshot.rollout);
  const prefix = approvalToken(run.revision, '');
  return approve?.startsWith(prefix)
    ? { facts: [{ kind: 'Approved', zone: approve.slice(prefix.length) }] }
    : undefined;
};

export const notePause: Rule = ({ snapshot, spec }) => {
  const detail = snapshot.rollout.metadata.annotations?.[PAUSE_REASON_ANNOTATION];
  return { facts: [spec.paused ? { kind: 'Turned', turn: 'Paused', detail } : { kind: 'Turned', turn: 'Resumed' }] };
};

/** Notes pods that Kubernetes recreated on the new revision, which no gate has seen. */
export const noteOutsideChanges: Rule = ({ run, members }) => {
  const ours = new Set(touchedBy(run));
  // A pod that was changed in place is older than what it runs.
  const changedAt = (member: Member): number =>
    member.pod && progressOf(member.pod).wave && ours.has(member.name) ? Infinity : createdAt(member);
  const others = members.filter((member) => isUpdated(member) && !ours.has(member.name));
  const outdatedBySet = groupBy(members.filter(isOutdated), ({ set }) => set);
  const youngestOutdated = memoize((set: StatefulSet): number => {
    const times = outdatedBySet.get(set)?.map(changedAt);
    return times ? Math.max(0, ...times) : Infinity;
  });
  // The second test finds pods that were lost before the operator saw the change. After a revert, the pods that are up
  // to date are the oldest ones, and pass neither.
  const outside = others.filter(
    (member) => createdAt(member) > Date.parse(run.startedAt) || createdAt(member) > youngestOutdated(member.set),
  );
  return { facts: [{ kind: 'ChangedOutside', pods: namesOf(outside) }] };
};
