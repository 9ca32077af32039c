import { EPOCH } from '../support/rollout-objects.ts';
import { Application } from './model/application.ts';
import { Budgets, USER_BUDGET } from './model/budgets.ts';
import { Clock } from './model/clock.ts';
import { InPlace } from './model/in-place.ts';
import { Store } from './model/store.ts';
import { Workload } from './model/workload.ts';
import { Operator } from './operator.ts';
import { Owner } from './owner.ts';
import { Referee } from './referee.ts';
import { Script } from './script.ts';
import { playServices } from './service/play.ts';
import { User } from './user.ts';

const MINUTE_MS = 60_000;
const MINUTES_TO_FINISH = 8;
const MAX_RETRIES = 3;

export class World {
  clock = new Clock();
  store = new Store();
  operators = [];

  constructor(layout, trace) {
    this.layout = layout;
    this.note = (line) => trace?.push(`${((this.clock.now - EPOCH) / 1000).toFixed(2).padStart(8)}  ${line()}`);
    this.referee = new Referee(this);
    this.inPlace = layout.update && new InPlace(this);
    this.budgets = new Budgets(this);
    this.workload = new Workload(this);
    this.application = new Application(this);
    this.user = new User(this);
    this.owner = layout.rollback ? new Owner(this) : undefined;
    this.script = new Script(this);
  }

  get rollout() {
    return this.store.get('rollouts', 'db');
  }

  startOperator() {
    this.operators.push(new Operator(this, `operator ${this.operators.length + 1}`));
    return this.operators.at(-1);
  }

  pass(ms, isDone = () => false) {
    return this.clock.pass(ms, () => this.referee.violation !== undefined || isDone());
  }
}

/** Plays a history to its end. With `trace`, an array, it also tells what happened, line by line. */
export async function play({ layout, start, events, correction }, trace, prepare) {
  if (layout.links) return playServices({ layout, start, events, correction }, trace);
  const world = new World(layout, trace);
  prepare?.(world);
  const { script, referee, user } = world;
  world.startOperator();
  await world.pass(8000);
  script.start(start, events);
  await world.pass(60 * MINUTE_MS, () => script.isOver);

  world.note(() => 'the faults stop');
  user.correct(correction);
  await finish(world);
  await world.pass(10_000);
  const [rule, detail] = referee.violation ? [] : (findUnfinished(world) ?? (await findUnrest(world)) ?? []);
  if (rule) referee.fail(rule, detail);
  return { violation: referee.violation, counts: referee.counts };
}

/**
 * The manual leaves these pods to their owner: one that is stuck but not known to be outdated, an old leader that is
 * stuck, one that a deposed operator's hook reached late, and some that fail a gate.
 */
function mendWhatBelayLeaves({ workload, rollout, layout }) {
  const suspects = rollout.status.current?.suspects ?? [];
  const failsEverywhere = workload.readyPods().every(({ template }) => template.flaw === 'failsGate');
  for (const pod of workload.pods.values()) {
    const isCurrent = pod.template === workload.template;
    const isKeptLeader = layout.ordered && layout.leader === 'handover' && rollout.status.current?.leader === pod.name;
    if ((isCurrent || isKeptLeader) && pod.wedged) workload.update(pod, { wedged: false });
    if (pod.isHookedLate) workload.update(pod, { outOfService: false, isHookedLate: false });
    if (isCurrent && pod.mayKeepConfig && pod.config.flaw !== 'none') workload.delete(pod);
    // The kubelet starts a crashed container again, on the files that its volume has by then.
    if (pod.crashing && rollout.status.reason === 'ReloadFailed')
      workload.update(pod, { config: workload.config, startedWith: workload.config });
    const isUntraced = !suspects.includes(pod.name) && (!pod.followsRestart || failsEverywhere);
    const isExempt = workload.leader === pod || isUntraced;
    if (pod.template.flaw === 'failsGate' && isExempt) workload.delete(pod);
    if (pod.template.flaw === 'starvesLeader' && (workload.leader === pod || !suspects.includes(pod.name)))
      workload.delete(pod);
  }
}

/** A halt waits for a person by design, so the user retries. */
async function finish(world) {
  let retries = 0;
  let minutes = Math.max(MINUTES_TO_FINISH, world.layout.zones.length);
  for (let minute = 0; minute < minutes; minute++) {
    const { disruptions } = world.referee.counts;
    await world.pass(MINUTE_MS);
    const { phase, current } = world.rollout.status;
    // Suspects go one at a time, up to half of waveTimeout apart.
    if (current?.suspects && world.referee.counts.disruptions > disruptions)
      minutes = Math.max(minutes, minute + MINUTES_TO_FINISH);
    const isRolledBack = world.owner?.rolledBack !== undefined;
    if (phase === 'Ready' && !isRolledBack && world.workload.seats().every(({ pod }) => pod?.ready)) return;
    world.referee.surprise();
    mendWhatBelayLeaves(world);
    if ((phase === 'Halted' || isRolledBack) && retries++ < MAX_RETRIES) world.user.retry();
  }
}

function findUnfinished({ workload, rollout, referee, store, inPlace, owner }) {
  const { phase, reason, message } = rollout.status;
  if (owner?.rolledBack) return ['rollback', 'it outlasted a correction or a retry'];
  if (phase !== 'Ready') return ['progress', `the rollout ended as ${phase}, ${reason}: ${message}`];
  for (const { name, pod } of workload.seats()) {
    if (!workload.isAvailable(pod)) return ['status', `Ready, while ${name} is unavailable`];
    const hasConfig = pod.config === workload.config || pod.mayKeepConfig;
    const isCurrent =
      pod.template === workload.template && hasConfig && !pod.mustRestart && !inPlace?.needsRestart(pod);
    if (!isCurrent) return ['status', `Ready, while ${name} has missed a restart`];
    if (pod.revision !== `v${pod.template.id}`) return ['status', `Ready, while ${name} has another revision's label`];
  }
  const [unpaired] = [
    ...referee.owedAfterPod,
    ...[...referee.openZones].filter((zone) => !referee.lateZones.has(zone)),
  ];
  if (unpaired) return ['hooks', `${unpaired} never got its after hook`];
  const own = store.list('budgets').find(({ metadata }) => metadata.name !== USER_BUDGET);
  return own && own.status.disruptionsAllowed !== 1 ? ['drains', 'the budget was left locked'] : undefined;
}

async function findUnrest(world) {
  // A fault may still be waiting for a request to strike.
  for (const operator of world.operators) operator.mishap = undefined;
  // A pod that did not give its zone is asked again only at the next event.
  if (world.layout.zonesBy === 'http') for (const operator of world.operators) operator.wake();
  await world.pass(5000);
  const { writes } = world.referee;
  for (const operator of world.operators) operator.kill();
  world.startOperator();
  await world.pass(MINUTE_MS);
  return world.referee.writes > writes ? ['rest', 'a restarted operator wrote at rest'] : undefined;
}
