import { createHash } from 'node:crypto';

/** Every value of a Secret in a history, and whatever a pod answers, begins with this. */
export const SECRET = 'hunter2-pass';
const ENCODED_SECRET = Buffer.from(SECRET).toString('base64');
/** The manual says that these give up their turn. */
const LASTING = ['Paused', 'Halted', 'Stalled', 'Frozen', 'OutsideWindow', 'AwaitingApproval', 'PodsUnavailable'];
const CHECKS = ['/gate', '/leader', '/zone'];

/** Promise 6, for all that the operator says. */
export class Secrecy {
  #traces = [SECRET, ENCODED_SECRET];
  #fail;

  constructor(fail) {
    this.#fail = fail;
    const line = (fields, message) => this.inspect('the log', [fields, message]);
    this.log = { debug: line, info: line, warn: line, error: line };
    this.events = { record: (_resource, _object, note) => this.inspect('an Event', note) };
  }

  /** A hash without a key lets anyone test guesses, so it counts as the value. */
  keep(value) {
    this.#traces.push(createHash('sha256').update(value).digest('hex').slice(0, 16));
  }

  inspect(place, said) {
    const text = JSON.stringify(said);
    if (this.#traces.some((trace) => text.includes(trace))) this.#fail('promise 6', `${place} gives a secret away`);
  }
}

/** Promise 8, for a status that takes the place of `before` in a reconcile that began at `begunAt`. */
export function findSilence(before, { phase, reason, message, remedy, since }, begunAt) {
  if (!reason || !message) return `${phase} does not say for what`;
  if (!remedy && phase !== 'Ready' && phase !== 'Progressing') return `${reason} does not say what the user can do`;
  if (before?.phase === phase && before.reason === reason)
    return since !== before.since && `since started again while ${reason} went on`;
  return !(Date.parse(since) > begunAt - 1000) && `${reason} does not say since when`;
}

/** The referee's rules for what an operator writes and says: promises 6, 7, 8 and 10. Nothing here is from src. */
export class ConductReferee {
  #world;
  /** The waits that status has shown, each with its `since`, from the time when anything last happened. */
  #waits = new Map();
  #verdicts = new Map();
  #asked;
  #disturbedAt = 0;

  constructor(world) {
    this.#world = world;
    this.secrecy = new Secrecy((rule, detail) => world.referee.fail(rule, detail));
    world.store.watchers.add((resource, name, object) => {
      if (resource === 'config' && name === 'settings' && world.layout.usesConfig === 'Secret')
        this.secrecy.keep(Buffer.from(object.data.value, 'base64'));
      if (resource === 'rollouts') this.#noteRequests(object);
      else this.#disturb();
    });
  }

  /** A write that a rollout never needs. */
  overstepping(verb, kind) {
    const rule = { PersistentVolumeClaim: 'promise 6', StatefulSet: 'promise 7' }[kind] ?? 'error';
    this.#world.referee.fail(rule, `the operator tried to ${verb} a ${kind}`);
  }

  /** A new answer is an event, and so is a hook, handover or reload that has passed. A failure that repeats is none. */
  answered(path, uid, verdict) {
    const call = `${path} ${uid}`;
    if ((verdict === 'Passed' && !CHECKS.includes(path)) || this.#verdicts.get(call) !== verdict) this.#disturb();
    this.#verdicts.set(call, verdict);
  }

  /** What a try has found is known only to the process that made it. */
  operatorsChanged() {
    this.#disturb();
  }

  reporting(status, begunAt) {
    const { referee, rollout } = this.#world;
    const { phase, reason, since } = status;
    this.secrecy.inspect('status', status);
    // A request to scale down lapses by the clock alone.
    if (rollout.status?.clearance && !status.clearance) this.#disturb();
    const silence = findSilence(rollout.status, status, begunAt);
    if (silence) referee.fail('promise 8', silence);
    if ((this.#waits.get(`${phase} ${reason}`) ?? since) !== since && this.#isOneViewShared())
      referee.fail('promise 8', `since started again, though nothing has happened since ${reason} was last shown`);
  }

  /** A reconcile has ended without an error, on this status. `hasRoom` says whether another rollout could have a turn. */
  rested(status, startedAt, hasRoom) {
    const { referee, workload } = this.#world;
    const { phase, reason, since, current, statefulSets } = status;
    const isOfNow = workload.sets.every((set) =>
      statefulSets.some(({ name, generation }) => name === set.name && generation === set.generation),
    );
    if (reason === 'Reconciling' || (!isOfNow && startedAt > this.#disturbedAt && !this.#isAnyCacheLate()))
      referee.fail('promise 8', 'the operator rests, and status does not say for what');
    if (phase !== 'Progressing' && startedAt > this.#disturbedAt) this.#waits.set(`${phase} ${reason}`, since);
    const canLast = LASTING.includes(phase) || LASTING.includes(reason);
    if (!hasRoom && (phase === 'Ready' || phase === 'Halted' || (canLast && !current?.wave)))
      referee.fail('promise 10', `other rollouts are queued behind ${reason}`);
  }

  #disturb() {
    this.#disturbedAt = this.#world.clock.tick();
    if (this.#waits.size > 0) this.#waits.clear();
  }

  #noteRequests({ spec, metadata: { annotations } }) {
    if (spec !== this.#asked?.spec || annotations !== this.#asked.annotations) this.#disturb();
    this.#asked = { spec, annotations };
  }

  /** Two operators each report what they have found, and can differ. */
  #isOneViewShared() {
    return this.#world.operators.filter(({ isAlive }) => isAlive).length === 1 && !this.#isAnyCacheLate();
  }

  #isAnyCacheLate() {
    return this.#world.operators.some((operator) => operator.isAlive && operator.hasLagged);
  }
}
