import { SERVICE_SEEDS } from '../history.ts';

const mutation = (rule, seed, file, [from, to]) => ({ rule, seed: SERVICE_SEEDS + seed, file, from, to });
const expanding = (rule, seed, edit) => mutation(rule, seed, 'service/expand/expand.ts', edit);

export const SERVICE_MUTATIONS = [
  expanding("a service's rollout keeps its zones", 435, [
    '    ...rollout,\n',
    "...rollout, zones: { podLabel: 'belay.dev/service' },",
  ]),
  expanding("a service's rollout keeps its limits", 608, ['    ...rollout,\n', "...rollout, maxUnavailable: '100%',"]),
  expanding("a service's size restarts no pod", 58, ['`${shared}:${files', '`${instances.length}${shared}:${files']),
  expanding("a service's claims outlast scaling", 27, ["whenScaled: 'Retain'", "whenScaled: 'Delete'"]),
  expanding("a service's claims outlast it", 145, ["whenDeleted: 'Retain'", "whenDeleted: 'Delete'"]),
  mutation("a service's claims never shrink", 78, 'workload/claims.ts', [
    'isLarger(size, sizeOf(claim)) &&',
    'size !== sizeOf(claim) &&',
  ]),
  mutation("a service's claims grow", 68, 'service/decide.ts', ['storage.growth.length > 0', 'false']),
  mutation("a service's set is replaced around its pods", 68, 'workload/ownership/orphaning.ts', [
    "resourceVersion, propagationPolicy: 'Orphan'",
    'resourceVersion',
  ]),
  mutation("a service's files stay while a pod mounts them", 155, 'service/children/unused-files.ts', [
    '!mounted.has(metadata.name)',
    'true',
  ]),
  mutation("a service's provider goes first", 6, 'service/steering/steering.ts', [
    'return ahead.length > 0 ?',
    'return false ?',
  ]),
  mutation('a service waits for a provider whose exports stay', 475, 'service/observe.ts', [
    'affectedBy.includes(provider) || service.status?.changing ||',
    'affectedBy.includes(provider) ||',
  ]),
  mutation("a service awaits its provider's exports, to restart once", 155, 'service/observe.ts', [
    'affectedBy.includes(provider) || service.status?.changing ||',
    'service.status?.updated < service.status?.replicas ||',
  ]),
  mutation("a service's exports wait for its pods", 13, 'service/decide.ts', [
    'inCycle ? withAdditions(published, exports) : published',
    'exports',
  ]),
  mutation("a service's member leaves only if it can be spared", 14393, 'service/scaling/scaling.ts', [
    '(request && awaitClearance(facts, request, goal)) ??',
    '',
  ]),
  mutation("a service's members leave one at a time", 135, 'service/scaling/membership.ts', [
    'return { replicas: present, founders, peers: Math.max',
    'return { replicas: target, founders, peers: Math.max',
  ]),
  mutation("a service's member joins after its action", 57, 'service/scaling/membership.ts', [
    'spec.scaling?.beforeJoin?.length ?',
    'false ?',
  ]),
  mutation("a service's action must pass", 4257, 'service/scaling/actions.ts', [
    "if (verdict.kind === 'Passed') continue;",
    'continue;',
  ]),
  mutation("a service's rollback restores its template", 196, 'service/rollback/last-good.ts', [
    'return { ...earlier,',
    'return { ...resolution,',
  ]),
  mutation("a service's status has only hashes of its Secrets", 1, 'service/children/apply.ts', [
    'hashOf(JSON.stringify(sortedKeys(manifest)), key)',
    'JSON.stringify(sortedKeys(manifest))',
  ]),
  mutation("a service leaves another's set alone", 2, 'service/decide.ts', ["claim === 'Foreign'", 'false']),
  mutation('a service writes nothing at rest', 34, 'service/report.ts', [
    '    updated,\n',
    'updated: Math.floor(now / 30_000),',
  ]),
  mutation('a service says what the user can do', 1, 'service/wait.ts', [
    'reason, message, remedy };',
    'reason, message };',
  ]),
  mutation('a service waits for none but its providers', 2, 'service/observe.ts', [
    'await findProvidersAhead(client, resolution, dependants, hasChange)',
    "(await client.list(StatefulServices)).filter(({ status }) => status?.phase === 'Stalled').map(({ metadata }) => metadata.name)",
  ]),
];
