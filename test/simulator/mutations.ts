import { HEALTH_SEEDS, IN_PLACE_SEEDS, LARGE_SEEDS } from './history.ts';
import { SERVICE_MUTATIONS } from './service/mutations.ts';

const mutation = (name, seed, file, [from, to]) => ({ rule: name, seed, file, from, to });
const guard = (name, seed, check) =>
  mutation(name, seed, 'rollout/decide/guards/table.ts', [`check: ${check},`, 'check() {},']);
const rule = (name, seed, row) => mutation(name, seed, 'rollout/decide/decide.ts', [`\n  ${row},\n`, '\n']);

const inPlace = (row) => ({ ...row, seed: IN_PLACE_SEEDS + row.seed });

const IN_PLACE = [
  mutation('Ready is stale while the old container stops', 3, 'members/progress.ts', [
    '  if (!containers || ',
    '  if (true || ',
  ]),
  mutation('minReadySeconds count from the new container', 18, 'members/state.ts', ['restart.at : 0', '0 : 0']),
  mutation("book a restart in the user's budget", 14, 'update/restart.ts', [
    'if (budget && !isBooked(budget, pod))',
    'if (false)',
  ]),
  mutation('renew the booking', 14, 'update/restart.ts', ['now < Date.parse(at) + BOOKING_RENEWAL_MS', 'true']),
  mutation('a fresh entry may be an eviction', 534, 'members/member.ts', ['LAG_MS = 3000', 'LAG_MS = 0']),
  mutation('an entry may be an eviction until status has ended the wave', 1011504, 'members/member.ts', [
    'isTaken && mayBeBooked',
    'false && mayBeBooked',
  ]),
  mutation('a pod that recovers is not recreated after all', 1004253, 'members/progress.ts', [
    'fallback.whileDown &&',
    'false &&',
  ]),
  mutation('only a resize that was sent can have failed to mend', 1003603, 'rollout/decide/waves/in-place.ts', [
    'hasSizes(subject.pod) && ',
    '',
  ]),
  mutation('a container that is starting is not reloaded', 1005992, 'rollout/decide/waves/repair.ts', [
    '!isStartingUp(situation, member)',
    'true',
  ]),
  mutation('a pod that crashes on the whole change is not recreated', 2000753, 'rollout/decide/waves/repair.ts', [
    'progressOf(pod).wave?.startsWith(`${run.revision}/`)',
    'false',
  ]),
  guard('pull an image before it is changed', 17, 'prepareMethod'),
  mutation('one restart for one change', 55, 'update/methods.ts', ['.length > 1)', '.length > 9)']),
  mutation('a resize that restarts is no gentle one', 9, 'update/methods.ts', [
    'isGentle: restarts[index]?.length === 0',
    'isGentle: method !== image',
  ]),
  mutation('gentle waves keep to one zone', 26, 'members/limits.ts', [
    'oneZoneAtATime(trial) ?? maxUnavailable(trial)',
    'undefined',
  ]),
  mutation('a wave waits for its resize', 1, 'update/resize.ts', [
    "isDone ? undefined : 'is being resized'",
    'undefined',
  ]),
  rule('wait for a resize that no wave knows of', 5068876, 'awaitStrayUpdates'),
  mutation('annotate only the pod that was judged', 5027063, 'rollout/act.ts', ['spec.update || labels ?', 'false ?']),
  mutation('a failed resize falls back', 4, 'update/resize.ts', ['if (!failure) return [];', 'return [];']),
  mutation('a revert goes by the note, not the label', 3, 'members/drift.ts', [
    'fields: touched = [] } = progressOf(pod)',
    'fields: touched = [] } = {}',
  ]),
  mutation('patch a pod only as it was judged', 447, 'update/in-place.ts', [
    '{ ...metadata, resourceVersion: target.pod.metadata.resourceVersion }',
    'metadata',
  ]),
  mutation('a pod that reloads or restarts is in doubt', 4212, 'update/in-place.ts', ['...doubt, ', '']),
  mutation('a failed reload stops the rollout', 6527, 'update/reload.ts', [
    'if (failure && !repairedAt) return failure;',
    'if (failure) return note({ reload: undefined }, loaded(roster, subject));',
  ]),
  mutation('obey restartIf', 26, 'update/reload-calls.ts', ["asked?.kind === 'Passed'", 'false']),
  mutation('wait for the bytes before a reload', 3, 'update/reload-calls.ts', [
    'await awaitBytes(tools.allowExec ? call : undefined, rest, plan)',
    'undefined',
  ]),
].map(inPlace);

const DUTIES = 'rollout/decide/duties';
const lock = (name, seed, row) => mutation(name, seed, 'rollout/decide/guards/budget.ts', [`    ${row},\n`, '']);
const judging = (name, seed, edit) => mutation(name, seed, 'service/rollback/judge.ts', edit);

const HEALTH = [
  guard('preflight comes before the first pod', 19, 'passPreflight'),
  lock('a failing gate keeps drains out', 2, 'health?.gateFailure'),
  lock('a pod that is back passes the gates before the next drain', 419, 'health?.unchecked'),
  lock('a leader on a cordoned node keeps drains out', 274, 'health?.cordon'),
  lock('a removal keeps drains out', 9, 'removal && !removal.admitsDrains'),
  mutation('monitor asks the gates at rest', 5, `${DUTIES}/duties.ts`, ['  monitorGates,\n', '']),
  mutation('no healthy member leaves during a halt', 22, `${DUTIES}/clearance.ts`, [
    'if (current?.halt) {',
    'if (false) {',
  ]),
  mutation('no healthy member leaves past a failing gate', 9, `${DUTIES}/clearance.ts`, [
    'if (isSick) return',
    'if (gates.step) return',
  ]),
  mutation('a leader hands over before it leaves', 243, `${DUTIES}/clearance.ts`, [
    'gates.step || !spec.leader?.handover',
    'true',
  ]),
  mutation('no member leaves while another is down', 135, 'members/removal.ts', ['blocking.length > 0', 'false']),
  mutation('suspects go, whichever pod the gate fails on', 13, 'rollout/decide/waves/suspects.ts', [
    '!others.every(isWitness)',
    'true',
  ]),
  judging('a halted change is rolled back', 4, ["phase === 'Halted' ||", '']),
  judging('only a finished change is good', 4, ["if (phase === 'Ready')", "if (phase !== 'Halted')"]),
  judging('a rollback stands', 4, ['? recorded : undefined', '? undefined : undefined']),
  judging('a correction or a retry ends a rollback', 4, ['? recorded : undefined', '? recorded : recorded']),
].map((row) => ({ ...row, seed: HEALTH_SEEDS + row.seed }));

const stray = (name, seed, write) =>
  mutation(name, seed, 'rollout/act.ts', ['      started.push(target);', `      started.push(target);\n${write};`]);
const headline = (name, seed, edit) => mutation(name, seed, 'runtime/headline.ts', edit);

const CONDUCT = [
  stray('claims are left alone', 1, "await client.delete({ kind: 'PersistentVolumeClaim' }, target.member)"),
  stray(
    "a user's set is left alone",
    1,
    "await client.patch({ kind: 'StatefulSet' }, target.member.set.metadata, { spec: {} })",
  ),
  mutation('hashes of Secrets have a key', HEALTH_SEEDS + 2, 'config/hashes.ts', [
    'hash(id, name, value)',
    "value.toString('hex')",
  ]),
  mutation("a pod's answer is not quoted", 18, 'checks/ask.ts', [
    'verdict, kept:',
    'verdict: { ...verdict, cause: answer?.text }, kept:',
  ]),
  mutation('the log has no answers', 3, 'checks/ask.ts', [
    '    return { name: member.name,',
    "asker.log.debug({ answer }, 'asked');\nreturn { name: member.name,",
  ]),
  headline('a wait has a remedy', 2, ['    remedy,\n', '']),
  headline('since stands while a wait lasts', 1, ['status.since ? status.since', 'false ? status.since']),
  headline('each wait has its own since', 1, [
    'status?.reason === reason && status.phase === phase && status.since',
    'status?.since',
  ]),
  mutation('a hook that is tried again leaves its wait unbroken', 114, 'rollout/report/status.ts', [
    'retrying(snapshot, decision) ?? ',
    '',
  ]),
  mutation('a handover that is tried again leaves its wait unbroken', 11324, 'rollout/decide/guards/handover.ts', [
    'errand, onFailure }',
    'errand }',
  ]),
  mutation('a pause outlasts the tries of a hook', 1000227, 'rollout/report/status.ts', [
    'snapshot.spec.paused && phase',
    'false',
  ]),
  mutation('a cure that must wait keeps its grounds', 10066, 'rollout/decide/waves/suspects.ts', [
    'delaysCure: true',
    'delaysCure: false',
  ]),
  mutation(
    'a failure on a suspect that leads tells against the others',
    HEALTH_SEEDS + 1911,
    'rollout/decide/waves/suspects.ts',
    ['member.name === run.leader && accused.length === 0', 'false'],
  ),
  mutation('a rollout that rests says why', 2, 'rollout/reconcile.ts', [
    "kind: 'Rest', status: status(),",
    "kind: 'Rest', status: decision.kind === 'Done' ? status() : undefined,",
  ]),
  mutation('a halted rollout gives up its turn', 15, 'rollout/slots.ts', [
    'if (!current || current.halt) return false;',
    'if (!current || current.halt) return !!current;',
  ]),
  mutation('a rollout whose wait can last gives up its turn', 3, 'rollout/slots.ts', [' && !rowOf(reason).yields', '']),
];

/**
 * Each removes one safety rule from a file of src/, by replacing text that occurs there exactly once. Its seed is a
 * history that then breaks a promise.
 */
export const MUTATIONS = [
  mutation('one zone at a time', 3, 'members/limits.ts', ['[oneZoneAtATime, ', '[']),
  mutation('maxUnavailable', 8, 'members/limits.ts', [' maxUnavailable, ', ' ']),
  mutation('minAvailable', 2, 'members/limits.ts', [' minAvailable, ', ' ']),
  mutation('OrderedReady sets wait for lower ordinals', 49, 'members/limits.ts', [' orderedReady, ', ' ']),
  mutation('a missing pod is unavailable', 8, 'members/member.ts', [
    "{ kind: 'Missing', cause",
    "{ kind: 'Available', cause",
  ]),
  mutation('minReadySeconds', 1, 'members/state.ts', ['until > now ?', 'false ?']),
  mutation('an admitted eviction counts at once', 17, 'members/state.ts', ['disrupted.has(pod.metadata.uid)', 'false']),
  mutation("evict through the user's budget", 1, 'update/recreate.ts', ['if (budget) return', 'if (false) return']),
  guard('lock the budget before a wave', 9, 'lockBudget'),
  mutation('keep it locked during the wave', 9, 'rollout/decide/guards/budget.ts', [
    'undefined : alignBudget(snapshot, members, locked)',
    'undefined : alignBudget(snapshot, members, false)',
  ]),
  mutation('unlock it after the wave', 2, 'rollout/decide/guards/budget.ts', [
    'undefined : alignBudget(snapshot, members, locked)',
    'undefined : alignBudget(snapshot, members, true)',
  ]),
  mutation('delete only on live reads', 10, 'rollout/reconcile.ts', ['this.#reader !== readers.live &&', 'false &&']),
  mutation('say Ready only on live reads', 394, 'rollout/reconcile.ts', [
    'isSameJson(status, statusOf(snapshot, decision, now))',
    'isSameJson(recall(status), decision.memory)',
  ]),
  mutation("forget hooks after another operator's write", 5158622, 'rollout/reconcile.ts', [
    'if (this.#hasReadLive && ',
    'if (false && ',
  ]),
  mutation('record a wave before it goes', 3, 'rollout/reconcile.ts', ['await this.#record(status);', '']),
  mutation('guard status by resourceVersion', 240, 'runtime/reconcile.ts', [
    'uid, resourceVersion }, status',
    'uid }, status',
  ]),
  mutation('stamp only beside the current status', 8095, 'rollout/reconcile.ts', [
    'if (await this.#isStillCurrent(snapshot.rollout))',
    '',
  ]),
  mutation('delete by UID', 119, 'update/recreate.ts', [
    '{ uid: metadata.uid, resourceVersion }',
    '{ resourceVersion }',
  ]),
  mutation('spare a pod that has just recovered', 11, 'update/recreate.ts', ['isDown(member) ?', 'false ?']),
  mutation("await the set's observedGeneration", 36, 'rollout/decide/guards/obstacles.ts', [
    ' || status.observedGeneration !== metadata.generation',
    '',
  ]),
  mutation('a pod that is down gets a grace', 11, 'members/state.ts', ['DOWN_GRACE_MS = 30_000', 'DOWN_GRACE_MS = 0']),
  rule('repair what a bad revision broke', 12, 'replaceBroken'),
  rule('roll back what fails a gate', 18, 'replaceSuspects'),
  rule('obey a pause', 34, 'waitWhilePaused'),
  guard('gates before each wave', 1, 'passGates'),
  mutation('a check that errors has failed', 76, 'rollout/errands/perform.ts', [
    "verdict.kind === 'Passed' ? []",
    "verdict.kind !== 'Refused' ? []",
  ]),
  mutation('checks are made anew', 3, 'rollout/errands/evidence-log.ts', [
    'until ?? 0) <= now',
    'until ?? Infinity) <= now',
  ]),
  mutation('the leader goes last', 5, 'rollout/decide/waves/roll.ts', ['leadersOf(situation) ?? []', '[]']),
  guard('the leader hands over first', 3, 'handOver'),
  guard('soak', 4, 'finishSoak'),
  guard('approval', 3, 'awaitApproval'),
  mutation('beforePod must pass', 3, 'rollout/decide/waves/launch.ts', ["!isDone && runHook('beforePod', pods),", '']),
  mutation('record a hook before it runs', 38, 'rollout/reconcile.ts', [
    'if (!isReadOnly(decision.errand)) await',
    'if (false) await',
  ]),
  mutation('a pod with unknown config restarts', 651, 'config/stamp.ts', [
    'recorded.fingerprint === current.fingerprint',
    'true',
  ]),
  mutation('a pod with known config does not', 4, 'config/stamp.ts', [
    'recorded.fingerprint === current.fingerprint',
    'false',
  ]),
  lock('a halt keeps drains out', 193, 'current?.halt'),
  guard('obey a freeze', LARGE_SEEDS + 3, 'obeyFreeze'),
  guard('keep to the windows', LARGE_SEEDS + 5, 'awaitWindow'),
  mutation('a wave with hooks waits like any other', LARGE_SEEDS + 5, 'rollout/decide/guards/delay.ts', [
    'if (hasBegun(situation, proposal))',
    'if (situation.spec.hooks)',
  ]),
  mutation('preflight pulls a new image', LARGE_SEEDS + 1, 'update/recreate.ts', [
    'spec.preflight?.pull === true',
    'false',
  ]),
  ...IN_PLACE,
  ...HEALTH,
  ...CONDUCT,
  ...SERVICE_MUTATIONS,
];
