import fc from 'fast-check';
import { serviceHistory } from './service/history.ts';

// A history is plain data: a layout, and what happens to it. The first choice of each field is the one that it shrinks to.

const oneOf = fc.constantFrom;
const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const pod = fc.nat(7);
const ms = oneOf(1000, 5000, 15_000, 45_000);

const layout = plain({
  /** The zone of each pod. Pods added by scaling go round it again. */
  zones: oneOf('ab', 'abc', 'cba', 'aab', 'abab', 'baac', 'abcab', 'aaab'),
  setPerZone: fc.boolean(),
  ordered: oneOf(false, false, true),
  firstOrdinal: oneOf(0, 0, 0, 3),
  minReadySeconds: oneOf(0, 0, 5),
  /** How long Kubernetes' controllers take to react. */
  controllerMs: oneOf(20, 20, 700),
  /** How long the operator takes to react, and so how much it misses. */
  operatorMs: oneOf(50, 1200, 3000, 3000),
  usesConfig: oneOf(false, false, true),
  /** The `maxUnavailable` of the user's own disruption budget; 0 for none. */
  userBudget: oneOf(0, 0, 0, 1, 2),
  zonesBy: oneOf('nodeLabel', 'nodeLabel', 'nodeLabel', 'podLabel', 'http'),
  maxUnavailable: oneOf(1, 2, '50%', '100%', '100%'),
  minAvailable: oneOf(0, 0, 'majority', 2),
  canary: oneOf(false, false, true),
  soakSeconds: oneOf(0, 0, 0, 6),
  waveTimeout: oneOf('10m', '30s'),
  approval: oneOf(false, false, false, true),
  gates: fc.boolean(),
  hooks: oneOf('none', 'none', 'harmless', 'unreadying'),
  leader: oneOf('none', 'none', 'label', 'check', 'handover'),
});

const flaw = oneOf('none', 'none', 'none', 'crashes', 'neverReady', 'failsGate', 'isRefused');
const kind = (name, fields = {}, weight = 1) => ({ weight, arbitrary: plain({ kind: fc.constant(name), ...fields }) });

const event = fc.oneof(
  kind('changeTemplate', { flaw }, 2),
  kind('revertTemplate', {}, 2),
  kind('changeConfig', { flaw: oneOf('none', 'none', 'crashes'), edits: oneOf(1, 3) }, 2),
  kind('revertConfig'),
  kind('restart'),
  kind('scale', { set: fc.nat(2), by: oneOf(1, -1) }),
  kind('pause', { ms }),
  kind('drain', { pod, deletionMs: oneOf(0, 900) }, 4),
  kind('loseNode', { pod, ms }),
  kind('failProbe', { pod, ms }, 2),
  kind('failAllProbes', { ms }),
  kind('wedge', { pod }),
  kind('moveLeader', { pod }),
  kind(
    'failCalls',
    { path: oneOf('/gate', '/leader', '/beforePod', '/afterPod', '/beforeZone', '/handover'), pod, ms },
    2,
  ),
  kind('lagWatch', { resource: oneOf('pods', 'sets', 'rollouts', 'budgets', 'config'), gapped: fc.boolean(), ms }, 2),
  kind('failRequest', { applied: fc.boolean() }, 2),
  kind('crash', { applied: fc.boolean(), ms }, 3),
  kind('freeze', { ms }),
  kind('secondOperator', { ms }, 2),
);

/** Each event follows the last after a delay. With `at`, it then waits for that request, and lands just ahead of it. */
const timedEvent = plain({
  afterMs: oneOf(0, 0, 300, 1500, 4000, 9000, 35_000),
  at: oneOf('', '', '', 'listPods', 'writeStatus', 'writeBudget', 'patchPod', 'deletePod', 'deletePod', 'call'),
  skip: oneOf(0, 0, 1, 2),
  event,
});

const step = (afterMs, at, name, fields) =>
  plain({
    afterMs: fc.constant(afterMs),
    at: fc.constant(at),
    skip: fc.constant(0),
    event: kind(name, fields).arbitrary,
  });
const anyDrain = { pod, deletionMs: fc.constant(0) };
const long = fc.constant(15_000);

/** Races too narrow for chance to find often. */
const race = fc.oneof(
  fc.tuple(step(0, 'writeBudget', 'drain', { pod, deletionMs: fc.constant(900) })),
  fc.tuple(step(0, 'deletePod', 'drain', anyDrain), step(4000, '', 'drain', anyDrain)),
  fc.tuple(step(0, 'writeStatus', 'pause', { ms })),
  fc.tuple(step(0, 'deletePod', 'secondOperator', { ms: long })),
  fc.tuple(step(0, '', 'wedge', { pod }), step(28_000, 'deletePod', 'unwedge')),
  fc.tuple(
    step(35_000, '', 'lagWatch', { resource: fc.constant('pods'), gapped: fc.boolean(), ms: long }),
    step(0, '', 'changeTemplate', { flaw }),
    step(0, '', 'drain', anyDrain),
    step(1600, '', 'revertTemplate'),
  ),
);

const history = plain({
  layout,
  start: fc.oneof(
    kind('changeTemplate', { flaw }, 4),
    kind('changeConfig', { flaw: fc.constant('none'), edits: oneOf(1, 3) }),
  ),
  events: fc
    .array(fc.oneof({ weight: 7, arbitrary: fc.tuple(timedEvent) }, race), { maxLength: 6 })
    .map((runs) => runs.flat()),
  /** How a change that is still bad when the faults stop is corrected. */
  correction: oneOf('revert', 'forward'),
});

const update = plain({
  /** The parts of the template that its changes touch, in turn. */
  changes: fc.array(
    oneOf('image', 'image', 'size', 'size', 'label', 'label size image', 'label size', 'other', 'image other'),
    { minLength: 1, maxLength: 3 },
  ),
  sizes: oneOf('plain', 'plain', 'restart', 'someFail'),
  restartIf: oneOf(false, false, true),
});

const historyInPlace = fc
  .tuple(history, update)
  .map(([base, chosen]) => ({ ...base, layout: { ...base.layout, update: chosen } }));

/** Seeds above this play histories whose rollout has every method of `spec.update` turned on. */
export const IN_PLACE_SEEDS = 100_000_000;

/** Seeds above this play histories with guarded scaling, monitored drains and rollback. */
export const HEALTH_SEEDS = 200_000_000;

const healthEvent = fc.oneof(
  kind('scaleDown', { set: fc.nat(2) }, 3),
  kind('sicken', { pod, ms }, 3),
  kind('cordon', { pod, ms }),
  kind('drain', anyDrain, 4),
  kind('moveLeader', { pod }),
  kind('changeTemplate', { flaw: oneOf('starvesLeader', 'failsGate', 'crashes') }, 2),
  kind('revertTemplate'),
);
const timedHealthEvent = plain({
  afterMs: oneOf(300, 1500, 2600, 4000, 9000, 35_000, 35_000),
  at: fc.constant(''),
  skip: fc.constant(0),
  event: healthEvent,
});

const historyOfHealth = fc
  .tuple(
    history,
    plain({
      monitor: fc.boolean(),
      rollback: oneOf(false, false, true),
      leader: oneOf('none', 'label', 'handover', 'handover'),
      zones: oneOf('abc', 'cba', 'baac', 'abcab'),
    }),
    fc.array(fc.oneof({ weight: 4, arbitrary: timedHealthEvent }, timedEvent), { minLength: 2, maxLength: 8 }),
  )
  .map(([base, health, events]) => ({
    ...base,
    events,
    layout: { ...base.layout, ...health, gates: true, usesConfig: base.layout.usesConfig && 'Secret' },
  }));

/** Seeds above this play histories of up to 30 pods, with windows, freezes and `preflight.pull`. */
export const LARGE_SEEDS = 300_000_000;

const largeHistory = fc
  .tuple(
    fc.oneof({ weight: 3, arbitrary: history }, historyInPlace),
    plain({
      zones: fc.string({ unit: oneOf('a', 'b', 'c'), minLength: 6, maxLength: 30, size: 'max' }),
      windows: fc.boolean(),
    }),
    fc.nat(29),
    fc.array(
      plain({
        afterMs: ms,
        at: oneOf('', 'listPods', 'writeStatus'),
        skip: fc.constant(0),
        event: kind('freezeChanges', { ms }).arbitrary,
      }),
      { maxLength: 1 },
    ),
  )
  .map(([base, large, firstPod, freezes]) => {
    const moved = base.events.map((it) =>
      'pod' in it.event ? { ...it, event: { ...it.event, pod: it.event.pod + firstPod } } : it,
    );
    const pull = !base.layout.update && firstPod % 2 === 1;
    return { ...base, events: [...freezes, ...moved], layout: { ...base.layout, ...large, pull } };
  });

/** Seeds above this play StatefulServices with links. */
export const SERVICE_SEEDS = 400_000_000;

export function historiesOf(seed) {
  if (seed > SERVICE_SEEDS) return serviceHistory;
  if (seed > LARGE_SEEDS) return largeHistory;
  if (seed > HEALTH_SEEDS) return historyOfHealth;
  return seed > IN_PLACE_SEEDS ? historyInPlace : history;
}
export const samplingOf = (seed) => ({ seed, numRuns: 1, unbiased: true });
export const historyOf = (seed) => fc.sample(historiesOf(seed), samplingOf(seed))[0];

export const MONITOR_SECONDS = 10;

const action = (path) => ({ http: { port: 80, path } });

export function rolloutSpecOf(chosen) {
  const hooks = ['beforeZone', 'beforePod', 'afterPod', 'afterZone'].map((name) => [name, [action(`/${name}`)]]);
  return {
    selector: { matchLabels: { app: 'db' } },
    zones: { podLabel: { podLabel: 'zone' }, http: action('/zone') }[chosen.zonesBy],
    maxUnavailable: chosen.maxUnavailable,
    minAvailable: chosen.minAvailable,
    canary: chosen.canary ? { pods: 1 } : undefined,
    soak: `${chosen.soakSeconds}s`,
    waveTimeout: chosen.waveTimeout,
    approval: chosen.approval ? 'PerZone' : 'None',
    windows: chosen.windows ? [{ start: '*/2 * * * *', duration: '1m' }] : undefined,
    preflight: chosen.pull ? { pull: true } : undefined,
    gates: chosen.gates ? [{ name: 'healthy', ...action('/gate') }] : undefined,
    monitor: chosen.monitor ? { interval: `${MONITOR_SECONDS}s` } : undefined,
    hooks: chosen.hooks === 'none' ? undefined : Object.fromEntries(hooks),
    update: chosen.update && {
      relabel: { labels: ['version'] },
      resize: true,
      image: 'InPlace',
      reload: [
        {
          name: 'settings',
          config: [{ kind: 'ConfigMap', name: 'settings' }],
          action: action('/reload'),
          restartIf: action('/pending'),
        },
      ],
    },
    leader: {
      label: { podSelector: { matchLabels: { role: 'primary' } } },
      check: { check: action('/leader') },
      handover: { check: action('/leader'), handover: action('/handover'), handoverOnCordon: chosen.monitor },
    }[chosen.leader],
  };
}
