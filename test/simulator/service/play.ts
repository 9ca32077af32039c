import { EPOCH } from '../../support/rollout-objects.ts';
import { Clock } from '../model/clock.ts';
import { Cluster } from './cluster.ts';
import { Operator } from './operator.ts';
import { Referee } from './referee.ts';
import { Script } from './script.ts';
import { Server } from './server.ts';
import { User } from './user.ts';

const ROUND_MS = 45_000;
const MAX_ROUNDS = 10;

class World {
  clock = new Clock();

  constructor(layout, trace) {
    this.layout = layout;
    this.note = (line) => trace?.push(`${((this.clock.now - EPOCH) / 1000).toFixed(2).padStart(8)}  ${line()}`);
    this.server = new Server(this);
    this.user = new User(this);
    this.referee = new Referee(this);
    this.cluster = new Cluster(this);
    this.script = new Script(this);
  }

  startOperator() {
    this.operator = new Operator(this);
  }

  /** For a timer: time stands still until all that `start` sets going has ended, or sleeps. */
  inTurn(start) {
    void start();
    return new Promise(setImmediate);
  }

  sleep(ms) {
    return new Promise((resolve) => this.clock.after(ms, () => this.inTurn(resolve)));
  }

  pass(ms, isDone = () => false) {
    return this.clock.pass(ms, () => this.referee.violation !== undefined || isDone());
  }
}

/** Plays a history of services to its end. With `trace`, an array, it also tells what happened once they were installed. */
export async function playServices({ layout, start, events, correction }, trace) {
  const world = new World(layout, trace);
  const { script, referee, user } = world;
  user.install();
  world.startOperator();
  await finish(world);
  if (trace && !referee.violation) trace.length = 0;
  script.start(start, events);
  await world.pass(Infinity, () => script.isOver);

  world.note(() => 'the faults stop');
  await finish(world);
  await checkRollbacks(world);
  world.note(() => 'the user corrects what is bad');
  user.correct(correction);
  await finish(world);
  await checkRest(world);
  world.operator.kill();
  return { violation: referee.violation, counts: referee.counts };
}

/** Every service must finish, unless it or one that it depends on is bad. A halt waits for a person, so the user retries. */
async function finish(world) {
  const { user, server, referee } = world;
  const canFinish = (wish) => user.isSound(wish) && wish.providers.every((name) => canFinish(user.wishes.get(name)));
  const unfinished = () => [...user.wishes.values()].filter((wish) => canFinish(wish) && findUnfinished(world, wish));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    await world.pass(ROUND_MS);
    if (referee.violation || unfinished().length === 0) return;
    for (const wish of round > 0 ? unfinished() : []) {
      const { phase, rolledBack } = server.get('StatefulService', wish.name).status ?? {};
      if (phase === 'Halted' || rolledBack) user.retry(wish);
      if (round > 2) mendWhatBelayLeaves(world, wish);
    }
  }
  const [wish] = unfinished();
  const isBesideBad = world.layout.neighbour !== 'none' || [...user.wishes.values()].some((other) => !canFinish(other));
  if (wish) referee.fail(isBesideBad ? 'promise 10' : 'progress', `${wish.name} ${findUnfinished(world, wish)}`);
}

/** The manual leaves to their owner the pods that fail a gate, and that no wave gave the change. */
function mendWhatBelayLeaves({ cluster, referee }, { name }) {
  for (const pod of cluster.podsOf(name).filter(({ runs }) => runs?.includes('failsGate'))) {
    referee.surprise();
    cluster.stop(pod.name);
  }
}

function findUnfinished({ server, cluster, user }, wish) {
  const { metadata, status = {} } = server.get('StatefulService', wish.name);
  if (status.phase !== 'Ready' || status.observedGeneration !== metadata.generation)
    return `ended as ${status.phase}, ${status.reason}: ${status.message}`;
  if (cluster.podsOf(wish.name).length !== wish.replicas) return 'is Ready with the wrong number of pods';
  for (const { name, pod } of cluster.seats(wish.name, wish.replicas)) {
    if (!pod?.ready || pod.runs !== user.wanted(wish)) return `is Ready, while ${name} is down or outdated`;
    const { storage } = server.get('PersistentVolumeClaim', `data-${name}`).spec.resources.requests;
    if (parseInt(storage) < wish.size) return `is Ready, while the claim of ${name} has not grown`;
  }
  return undefined;
}

/** A bad change that has halted must be off the set, if the service has a good one to go back to. */
async function checkRollbacks(world) {
  const { user, server, referee } = world;
  const hasFailed = ({ phase, reason }) => phase === 'Halted' || reason === 'RolledBack';
  const imageOf = (name) => server.get('StatefulSet', name).spec.template.spec.containers[0].image;
  const isExposed = ({ name, rollback, isBroken }) =>
    rollback &&
    !isBroken &&
    server.get('Secret', `${name}-belay-last-good`) &&
    hasFailed(server.get('StatefulService', name).status) &&
    !imageOf(name).endsWith('none') &&
    // A service that was made with a bad image has known no better.
    imageOf(name) !== referee.firstImages.get(name);
  if (referee.violation || [...user.wishes.values()].every((wish) => user.isSound(wish))) return;
  await world.pass(ROUND_MS);
  const before = [...user.wishes.values()].filter(isExposed);
  await world.pass(10_000);
  const wish = before.find(isExposed);
  if (wish) referee.fail('rollback', `a lost pod of ${wish.name} would get the change that has halted`);
}

async function checkRest(world) {
  const { referee, server } = world;
  await world.pass(5000);
  const { writes } = referee;
  world.operator.kill();
  world.startOperator();
  await world.pass(ROUND_MS);
  if (referee.writes > writes) referee.fail('promise 7', 'a restarted operator wrote at rest');
  const broken = server.get('StatefulService', 'broken');
  if (broken && broken.status?.phase !== 'Stalled') referee.fail('promise 8', 'a broken service does not say so');
}
