import fc from 'fast-check';

// As for rollouts, a history is plain data, and the first choice of each field is the one that it shrinks to.

const oneOf = fc.constantFrom;
const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const kind = (name, fields = {}, weight = 1) => ({ weight, arbitrary: plain({ kind: fc.constant(name), ...fields }) });
const service = oneOf(0, 0, 1, 1, 2);
const pod = fc.nat(4);
const ms = oneOf(1000, 5000, 15_000, 45_000);

const traits = plain({
  replicas: oneOf(2, 3, 3, 4),
  maxUnavailable: oneOf(1, '100%'),
  minAvailable: oneOf(0, 0, 'majority'),
  gates: fc.boolean(),
  rollback: fc.boolean(),
  /** Whether it has `beforeJoin` and `beforeRemove`. */
  hooks: fc.boolean(),
  /** Whether its files count its own members and its providers'. */
  listsPeers: oneOf(false, false, true),
  /** Whether its password reaches a variable as well as a file. */
  usesEnv: oneOf(false, false, true),
});

const layout = plain({
  /** The providers of the services a, b and c. */
  links: oneOf({ a: '', b: 'a' }, { a: '', b: 'a', c: 'b' }, { a: '', b: 'a', c: 'a' }, { a: '', b: '', c: 'ab' }),
  traits: fc.tuple(traits, traits, traits),
  /** The zone of each ordinal. */
  zones: oneOf('xyzxy', 'xyxyx', 'xxyyz'),
  /** What is wrong with a further service, which is never corrected. */
  neighbour: oneOf('none', 'template', 'spec', 'name', 'provider'),
  claimsCanGrow: oneOf(true, true, true, false),
  controllerMs: oneOf(20, 20, 700),
  operatorMs: oneOf(50, 400, 400),
  /** Some requests take this long, and so reconciles overlap. `dice` picks them. */
  slowMs: oneOf(0, 30, 150),
  dice: fc.integer({ min: 1, max: 1000 }),
});

const changes = [
  kind('changeImage', { service, flaw: oneOf('none', 'none', 'crashes', 'failsGate') }, 4),
  kind('changeSetting', { service }),
  kind('changeExport', { service }, 2),
  kind('changeExportAndDependants', { service }, 2),
  kind('rotateSecret', { service }, 2),
  kind('scale', { service, by: oneOf(-1, 1, -2, 2) }, 4),
  kind('resize', { service, size: oneOf(3, 1, 4) }, 2),
];

const event = fc.oneof(
  ...changes,
  kind('revertImage', { service }),
  kind('breakTemplate', { service }),
  kind('removeService', { service, ms }),
  kind('failProbe', { service, pod, ms }, 4),
  kind('losePod', { service, pod }, 2),
  kind('failHooks', { ms }),
  kind('lagWatch', { resource: oneOf('Pod', 'StatefulSet', 'StatefulRollout', 'StatefulService', 'Secret'), ms }, 3),
  kind('failRequest', { applied: fc.boolean() }, 3),
  kind('crash', { applied: fc.boolean(), ms }, 5),
  kind('delayRequest', { ms }, 2),
);

/** Each event follows the last after a delay. It then lets `writes` of the operator's pass, and lands ahead of the next. */
const timedEvent = plain({
  afterMs: oneOf(0, 0, 0, 300, 1500, 4000, 9000, 35_000),
  writes: fc.option(fc.nat(12), { nil: undefined, freq: 2 }),
  event,
});

export const serviceHistory = plain({
  layout,
  start: fc.oneof(...changes),
  events: fc.array(timedEvent, { maxLength: 7 }),
  correction: oneOf('revert', 'forward'),
});
