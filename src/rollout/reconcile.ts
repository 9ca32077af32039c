import { type StatefulRollout, StatefulRollouts } from '../api/rollout/resource.ts';
import { type MethodName, type RolloutStatus, STATUS_FORMAT_VERSION } from '../api/rollout/status.ts';
import type { Cause } from '../api/rollout/story.ts';
import { InputError } from '../base/errors.ts';
import { discard } from '../checks/throwaway.ts';
import { isSameJson } from '../kube/content.ts';
import { refOfKey } from '../kube/objects.ts';
import { isLocked } from '../members/budgets.ts';
import { type Member, namesOf } from '../members/member.ts';
import { withHeadline } from '../runtime/headline.ts';
import type { Reader } from '../runtime/reader.ts';
import { type Controller, type Outcome, Pass, type Reconciler } from '../runtime/reconcile.ts';
import type { Tools } from '../update/method.ts';
import { annotate, createRolloutKey, doChores, setBudget, startUpdates } from './act.ts';
import { decide, recall } from './decide/decide.ts';
import type { BudgetSpec, Decision } from './decide/decision.ts';
import { DISRUPTION_ID, type Errand, isReadOnly, needsWholeObjects } from './errands/errand.ts';
import { runErrand } from './errands/perform.ts';
import type { ErrandRunner } from './errands/runner.ts';
import { type Observation, observe } from './observe.ts';
import { eventsFor } from './report/events.ts';
import { describeUpdate, statusOf } from './report/status.ts';
import type { Slots } from './slots.ts';
import type { Snapshot } from './snapshot.ts';

/** Counts what rollouts do. */
export interface Meter {
  wave(kind: string): void;
  update(method: MethodName, pods: number): void;
  errand(kind: Errand['kind'], passed: boolean): void;
}

export interface Environment extends Tools {
  readers: { cached: Reader; live: Reader };
  slots: Slots;
  errandsOf(key: string): ErrandRunner;
  traceCause?(snapshot: Snapshot): Promise<Cause | undefined>;
  onGone?(key: string): void;
  meter?: Meter;
}

export function rolloutController(environment: Environment): Controller<StatefulRollout> {
  return {
    name: 'rollout',
    resource: StatefulRollouts,
    formatVersion: STATUS_FORMAT_VERSION,
    begin: (pass) => new Reconcile(environment, pass),
    // A reload waits for nothing, so one reconcile can run any number of such waves.
    progressOf: ({ status }) => status?.updated ?? 0,
    eventsFor: ({ status = {} }, after) => eventsFor(status, after),
  };
}

/**
 * One reconcile of one rollout. Each step observes, decides and acts.
 * It starts from the caches, and turns to the API server as soon as a decision would write more than a report.
 */
class Reconcile implements Reconciler<StatefulRollout> {
  readonly #environment: Environment;
  readonly #pass: Pass<StatefulRollout>;
  readonly #errands: ErrandRunner;
  #needsLiveView = false;
  #hasReadLive = false;
  /** The rollout as the last step found it, unless that step wrote to it. */
  #lastSeen: StatefulRollout | undefined;
  #guessed: Observation | undefined;
  #traced: { revision: string; cause?: Cause } | undefined;

  constructor(environment: Environment, pass: Pass<StatefulRollout>) {
    this.#environment = environment;
    this.#pass = pass;
    this.#errands = environment.errandsOf(pass.key);
    this.#errands.startReconcile(pass.now());
  }

  async read(): Promise<StatefulRollout | undefined> {
    // To save a round trip, the rest is read on the guess that the rollout is unchanged.
    [this.#lastSeen, this.#guessed] = await Promise.all([
      this.#reader.rollout(refOfKey(this.#pass.key)),
      this.#lastSeen && observe(this.#reader, this.#lastSeen, this.#environment),
    ]);
    // Another operator has written it, and may have undone what our hooks did.
    if (this.#hasReadLive && !isSameJson(this.#pass.object?.status, this.#lastSeen?.status))
      this.#errands.log.startReconcile(this.#pass.now());
    this.#hasReadLive = this.#reader === this.#environment.readers.live;
    return this.#lastSeen;
  }

  async step(rollout: StatefulRollout): Promise<Outcome<StatefulRollout>> {
    const { slots, readers } = this.#environment;
    const isGuessRight = this.#guessed?.rollout.metadata.resourceVersion === rollout.metadata.resourceVersion;
    const observation = (isGuessRight && this.#guessed) || (await observe(this.#reader, rollout, this.#environment));
    if (this.#errands.mustFinishUnder(observation.spec)) return { kind: 'Rest' };
    const { log, running } = this.#errands;
    const snapshot = {
      ...observation,
      rollout,
      mayRoll: slots.hasRoomFor(this.#pass.key),
      cause: this.#traced?.cause,
      evidence: log.evidence,
      running,
      lastFailureOf: (id: string) => log.lastFailureOf(id),
    };
    const now = this.#pass.now();
    const decision = decide(snapshot, now);
    const isTooStale = this.#reader !== readers.live && !isSafeFromCache(snapshot, decision, now);
    this.#needsLiveView ||= isTooStale;
    // Before any await: one list can answer several rollouts, whose steps then run in turn.
    if (!isTooStale && beginsWave(decision)) slots.take(this.#pass.key);
    if ((await this.#traceNewRun(snapshot, decision)) || isTooStale) return { kind: 'Acted' };
    await this.#discardKeptPod(decision);
    return (await this.#act(snapshot, decision, () => statusOf(snapshot, decision, now))) ?? { kind: 'Acted' };
  }

  refused(rollout: StatefulRollout, error: Error): RolloutStatus {
    const [reason, remedy] =
      error instanceof InputError
        ? ['InvalidSpec', 'Correct it, and update the CRD with: belay install --crds-only']
        : ['RequestDenied', "Check the operator's rights, quotas and admission policies."];
    const headline = { phase: 'Stalled', reason, message: error.message, remedy } as const;
    return { ...rollout.status, ...withHeadline(rollout, headline, this.#pass.now()) };
  }

  rested(status: RolloutStatus | undefined): void {
    this.#environment.slots.settle(this.#pass.key, status);
    if (status) return;
    this.#errands.cancel();
    this.#environment.onGone?.(this.#pass.key);
  }

  get #reader(): Reader {
    const { readers } = this.#environment;
    return this.#needsLiveView || this.#pass.hasConflicted ? readers.live : readers.cached;
  }

  async #act(
    snapshot: Snapshot,
    decision: Decision,
    status: () => RolloutStatus,
  ): Promise<Outcome<StatefulRollout> | void> {
    const { client } = this.#environment;
    switch (decision.kind) {
      case 'Done':
      case 'Wait':
        if (!decision.awaitsErrand) this.#errands.cancel();
        this.#lastSeen = undefined;
        return { kind: 'Rest', status: status(), wakeAt: decision.until };
      case 'CreateKey':
        return createRolloutKey(client, snapshot.rollout);
      case 'Annotate':
        // A stamp means something only beside the status that it was decided from, and a pod's patch cannot demand that.
        if (await this.#isStillCurrent(snapshot.rollout)) await annotate(client, snapshot, decision);
        return;
      case 'Relabel':
        await this.#record(status());
        await annotate(client, snapshot, decision);
        return this.#announce('Relabel', decision.pods, status());
      case 'Chores':
        return doChores(client, decision);
      case 'SetBudget':
        return this.#setBudget(snapshot, decision.budget);
      case 'Errand':
        if (!isReadOnly(decision.errand)) await this.#record(status());
        return this.#runErrand(snapshot, decision.errand);
      case 'Update':
        return this.#startWave(snapshot, decision, status());
    }
  }

  /** A first budget that admits a drain changes nothing that was read, so the step goes on without reading again. */
  async #setBudget(snapshot: Snapshot, budget: BudgetSpec | undefined): Promise<Outcome<StatefulRollout> | void> {
    const ownBudget = await setBudget(this.#environment.client, snapshot, budget);
    if (snapshot.ownBudget || !ownBudget || isLocked(ownBudget)) return;
    this.#guessed = { ...snapshot, ownBudget };
    return this.step(snapshot.rollout);
  }

  /** True if it has read anything. That takes time, so the decision is then made again. */
  async #traceNewRun(snapshot: Snapshot, { memory: { current } }: Decision): Promise<boolean> {
    const known = [snapshot.rollout.status?.current?.revision, this.#traced?.revision];
    if (!this.#environment.traceCause || !current || known.includes(current.revision)) return false;
    this.#traced = { revision: current.revision, cause: await this.#environment.traceCause(snapshot) };
    return true;
  }

  /** The pod of a failed preflight stays until the next try, or until the rollout has moved on. */
  async #discardKeptPod(decision: Decision): Promise<void> {
    const { kept } = this.#errands;
    if (!kept || (decision.kind === 'Wait' && decision.reason === 'PreflightFailed')) return;
    if (
      decision.kind === 'Errand'
        ? decision.errand.kind !== 'Preflight'
        : !['Wait', 'Done', 'Update'].includes(decision.kind)
    )
      return;
    await discard(this.#environment.client, kept);
    this.#errands.kept = undefined;
  }

  #runErrand(snapshot: Snapshot, errand: Errand): Promise<void> {
    const { client, meter } = this.#environment;
    return this.#errands.run(errand, snapshot.spec, client.signal, async (signal) => {
      const finding = await runErrand({ ...this.#environment, client: client.withSignal(signal) }, snapshot, errand);
      meter?.errand(errand.kind, !finding.failure);
      return finding;
    });
  }

  async #startWave(
    snapshot: Snapshot,
    decision: Extract<Decision, { kind: 'Update' }>,
    status: RolloutStatus,
  ): Promise<void> {
    const { client } = this.#environment;
    let { failure } = await startUpdates(client, snapshot, decision, { dryRun: true });
    if (!failure) {
      // The wave is on record before any pod goes. This fails if the rollout has changed since it was read.
      await this.#record(status);
      const result = await startUpdates(client, snapshot, decision, { dryRun: false });
      if (result.started.length > 0) this.#announce(decision.method, result.started, status);
      failure = result.failure;
    }
    if (failure) this.#errands.log.record(DISRUPTION_ID, { failure });
  }

  #announce(method: MethodName, pods: { member: Member }[], status: RolloutStatus): void {
    const members = pods.map(({ member }) => member);
    const wave = method === 'Relabel' ? undefined : status.current?.wave;
    this.#environment.meter?.update(method, members.length);
    if (wave && !wave.gentle) this.#environment.meter?.wave(wave.kind);
    this.#pass.log.info(
      { pods: namesOf(members), zone: wave?.zone, method },
      wave && !wave.gentle ? 'restarting pods' : 'updating pods',
    );
    this.#pass.announce({ type: 'Normal', reason: 'UpdatingPods', message: describeUpdate(wave, members) });
  }

  async #isStillCurrent({ metadata }: StatefulRollout): Promise<boolean> {
    const current = await this.#environment.readers.live.rollout(metadata);
    return current?.metadata.resourceVersion === metadata.resourceVersion;
  }

  #record(status: RolloutStatus): Promise<void> {
    if (!isSameJson(status, this.#pass.object?.status)) this.#lastSeen = undefined;
    return this.#pass.report(status);
  }
}

function beginsWave(decision: Decision): boolean {
  if (decision.kind === 'Errand')
    return !isReadOnly(decision.errand) && decision.memory.current?.wave !== undefined && !decision.memory.current.halt;
  return decision.kind === 'Update';
}

/** A stale cache may show an old picture. It may never cause a deletion, change what the rollout remembers, or say Ready. */
function isSafeFromCache(snapshot: Snapshot, decision: Decision, now: number): boolean {
  const { status } = snapshot.rollout;
  if (decision.kind === 'Errand') return isReadOnly(decision.errand) && !needsWholeObjects(decision.errand);
  if (decision.kind === 'Done') return isSameJson(status, statusOf(snapshot, decision, now));
  return decision.kind === 'Wait' && isSameJson(recall(status), decision.memory);
}
