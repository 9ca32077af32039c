const mutation = (rule, file, from, to) => ({ rule, file, from, to });
const without = (rule, file, from) => mutation(rule, file, from, '');
const limit = (rule, name) => without(rule, 'decide/limits.ts', `${name}, `);

/** Each removes one safety rule from a file of src/rollout, by replacing text that occurs there exactly once. */
export const MUTATIONS = [
  limit('one zone at a time', 'oneZoneAtATime'),
  limit('maxUnavailable', 'maxUnavailable'),
  mutation('minAvailable', 'decide/limits.ts', 'maxUnavailable, minAvailable, ', 'maxUnavailable, '),
  limit('OrderedReady sets wait for lower ordinals', 'orderedReady'),
  without('a missing pod is unavailable', 'members.ts', "trouble: 'is missing', "),
  mutation('minReadySeconds', 'members.ts', 'from > now ?', 'false ?'),
  mutation('an admitted eviction counts at once', 'members.ts', 'disrupted.has(pod.metadata.uid)', 'false'),
  mutation(
    "evict through the user's budget",
    'decide/launch.ts',
    "isEvicted(member) ? 'Eviction'",
    "false ? 'Eviction'",
  ),
  without('lock the budget before a wave', 'decide/launch.ts', 'if (lock) return lock;'),
  mutation(
    'keep it locked during the wave',
    'decide/decide.ts',
    'members, needsLock(snapshot, memory))',
    'members, false)',
  ),
  mutation('unlock it after the wave', 'decide/decide.ts', 'members, needsLock(snapshot, memory))', 'members, true)'),
  mutation(
    'delete only on live reads',
    'reconcile.ts',
    'this.#isLive ? readers.live : readers.cached',
    'readers.cached',
  ),
  mutation(
    'say Ready only on live reads',
    'reconcile.ts',
    'isSameJson(status, statusOf(snapshot, decision, now))',
    'isSameJson(recall(status), decision.memory)',
  ),
  mutation(
    'record a wave before it goes',
    'reconcile.ts',
    'was read.\n      await',
    'was read.\n      if (false) await',
  ),
  mutation('guard status by resourceVersion', 'reconcile.ts', 'uid, resourceVersion }, spec', 'uid }, spec'),
  mutation('delete by UID', 'act.ts', '{ uid: metadata.uid, resourceVersion }', '{ resourceVersion }'),
  mutation('spare a pod that has just recovered', 'act.ts', 'isDown(member) ?', 'false ?'),
  without(
    "await the set's observedGeneration",
    'decide/obstacles.ts',
    ' || status.observedGeneration !== metadata.generation',
  ),
  mutation('a pod that is down gets a grace', 'decide/repair.ts', 'DOWN_GRACE_MS = 30_000', 'DOWN_GRACE_MS = 0'),
  without('repair what a bad revision broke', 'decide/decide.ts', '  replaceBroken,\n'),
  without('roll back what fails a gate', 'decide/decide.ts', '  replaceSuspects,\n'),
  without('obey a pause', 'decide/decide.ts', '  holdWhilePaused,\n'),
  without('gates before each wave', 'decide/roll.ts', 'passGates(situation) ??\n'),
  mutation(
    'a check that errors has failed',
    'actions/errands.ts',
    "verdict.kind === 'Passed' ? []",
    "verdict.kind !== 'Refused' ? []",
  ),
  mutation(
    'checks are made anew',
    'evidence-log.ts',
    '(outcome.failure?.retryAt ?? 0) <= now',
    '(outcome.failure?.retryAt ?? Infinity) <= now',
  ),
  mutation('the leader goes last', 'decide/roll.ts', 'nextInLine(situation, leaders)', 'nextInLine(situation, [])'),
  without('the leader hands over first', 'decide/roll.ts', 'handOver(situation, first, leaders) ??'),
  without('soak', 'decide/roll.ts', 'finishSoak(situation, first.zone) ??'),
  mutation('approval', 'decide/checks.ts', "spec.approval === 'PerZone'", 'false'),
  without('beforePod must pass', 'decide/launch.ts', 'if (hook) return hook;'),
  mutation('record a hook before it runs', 'reconcile.ts', 'if (!isReadOnly(errand)) await', 'if (false) await'),
  mutation(
    'a pod with unknown config restarts',
    'config/stamp.ts',
    'recorded.fingerprint === current.fingerprint',
    'true',
  ),
  mutation(
    'a pod with known config does not',
    'config/stamp.ts',
    'recorded.fingerprint === current.fingerprint',
    'false',
  ),
];
