import { randomBytes } from 'node:crypto';
import { CLEARANCE_ANNOTATION, HOLD_ANNOTATION } from '../api/rollout/names.ts';
import { StatefulRollouts } from '../api/rollout/resource.ts';
import { type StatefulService, StatefulServices } from '../api/service/resource.ts';
import { SERVICE_STATUS_VERSION, type ServiceStatus } from '../api/service/status.ts';
import { mapLimited } from '../base/concurrency.ts';
import { InputError } from '../base/errors.ts';
import { listed } from '../base/phrases.ts';
import type { Asker } from '../checks/ask.ts';
import { hasCode } from '../kube/errors.ts';
import { Services, StatefulSets } from '../kube/resources.ts';
import { type Controller, type Outcome, Pass } from '../runtime/reconcile.ts';
import { liveFreshnessReader, unseenChange } from '../view/freshness.ts';
import { growClaim } from '../workload/claims.ts';
import {
  abandonReplacement,
  beginReplacement,
  finishReplacement,
  hasBegun,
  type Replacement,
} from '../workload/ownership/replace-owner.ts';
import type { ServiceCache } from './cache.ts';
import { applyChild, reclaimFields, recordOf } from './children/apply.ts';
import { claimOn } from './children/ownership.ts';
import { MAX_PARALLEL_GROWTH } from './children/storage.ts';
import { dropUnusedFiles } from './children/unused-files.ts';
import { decide, type Step } from './decide.ts';
import { type Child, idOf, isExports } from './expand/expand.ts';
import { formerPorts } from './expand/ports.ts';
import type { ServiceReader } from './inputs/reader.ts';
import { checkSpec } from './inputs/spec-check.ts';
import { type Observation, observe } from './observe.ts';
import { eventsFor, isLeftUnfinished, restated, statusOf, writeStatus } from './report.ts';
import { lastGoodSecret } from './rollback/last-good.ts';
import { actionsFor, runScalingActions } from './scaling/actions.ts';
import { hasBegunScaling, type Scale } from './scaling/scaling.ts';
import { holdFor, STALLED, steerRollout } from './steering/hold.ts';
import { invalidSpec, isWait, type Wait, wait } from './wait.ts';

export interface Environment extends Asker {
  reader: ServiceReader;
  cache: ServiceCache;
}

const REPLACEMENT_TIMEOUT_MS = 120_000;
/** No watch tells when a claim is bound. */
const BINDING_RECHECK_MS = 10_000;

export function serviceController(begin: Controller<StatefulService>['begin']): Controller<StatefulService> {
  return {
    name: 'service',
    resource: StatefulServices,
    formatVersion: SERVICE_STATUS_VERSION,
    begin,
    eventsFor: ({ metadata, status = {} }, after) => eventsFor(metadata.name, status, after),
    writeStatus,
  };
}

/** The steps of one reconcile of one service. Each observes, decides and acts. */
export class Reconcile {
  readonly #environment: Environment;
  readonly #pass: Pass<StatefulService>;
  /** Whether a refusal now would leave the pods' objects behind the spec. */
  #isChangingObjects = false;

  constructor(environment: Environment, pass: Pass<StatefulService>) {
    this.#environment = environment;
    this.#pass = pass;
  }

  refused(_service: StatefulService, error: Error): Promise<ServiceStatus> {
    return this.#stalled(stallFor(error), { hold: this.#isChangingObjects });
  }

  async step(service: StatefulService): Promise<Outcome<StatefulService>> {
    this.#isChangingObjects = false;
    return (await this.#step(service)) ?? { kind: 'Acted' };
  }

  async #step(service: StatefulService): Promise<Outcome<StatefulService> | void> {
    const journal = service.status?.replacement && (JSON.parse(service.status.replacement) as Replacement);
    if (journal && (await hasBegun(this.#environment.client, journal))) return this.#finishReplacement(journal);
    const spec = checkSpec(service);
    if (isWait(spec)) return { kind: 'Rest', status: await this.#stalled(spec, { hold: true }) };
    const observer = { ...this.#environment, render: this.#environment.cache.render, freshKey: randomBytes(32) };
    const observation = await observe(observer, service, spec);
    const step = decide(observation);
    if (journal && step.kind !== 'ReplaceSet') await abandonReplacement(this.#environment.client, journal);
    this.#isChangingObjects =
      step.kind === 'ReplaceSet' ||
      (step.kind === 'Apply' && step.children.some((child) => !isExports(service, child)));
    return this.#act(observation, step);
  }

  async #act(observation: Observation, step: Step): Promise<Outcome<StatefulService> | void> {
    const { client } = this.#environment;
    const { service, rollout, storage } = observation;
    switch (step.kind) {
      case 'Done':
      case 'Wait':
        return this.#rest(observation, step);
      case 'Apply':
        return this.#apply(observation, step.children);
      case 'DeleteService':
        return client.delete(Services, step.service.metadata, { uid: step.service.metadata.uid });
      case 'Hold':
        return rollout && steerRollout(client, rollout, holdFor(service, step.purpose));
      case 'Label':
        return rollout && steerRollout(client, rollout, { labels: step.labels });
      case 'Ask':
        return rollout && steerRollout(client, rollout, { annotations: step.annotations });
      case 'KeepAsGood':
        await applyChild(client, lastGoodSecret(observation, step.version), observation.lastGood);
        return;
      case 'RollBack':
        // It is on record first, or a new operator would put the failed change back.
        return this.#reportChange(wait('Applying', 'Rolling back.'), { rolledBack: step.rolledBack });
      case 'ReleasePorts':
        return this.#pass.report({ ...this.#service.status, ports: observation.spec.ports });
      case 'ReplaceSet':
        return this.#beginReplacement(observation, step.set);
      case 'GrowClaims':
        await mapLimited(storage.growth, MAX_PARALLEL_GROWTH, (growth) => growClaim(client, growth));
        return;
      case 'Scale':
        return step.passed ? this.#remove(observation, step) : this.#scale(observation, step);
    }
  }

  async #rest(observation: Observation, step: Wait | { kind: 'Done' }): Promise<Outcome<StatefulService>> {
    const status = statusOf(observation, step, this.#pass.now());
    if (status.phase !== 'Progressing') await dropUnusedFiles(this.#environment.client, observation);
    const { recheckMs = observation.storage.awaitsBinding ? BINDING_RECHECK_MS : undefined } = isWait(step) ? step : {};
    return { kind: 'Rest', status, wakeAt: recheckMs && this.#pass.now() + recheckMs };
  }

  async #apply(observation: Observation, children: Child[]): Promise<void> {
    const { client } = this.#environment;
    const { service, spec, live, key, membership } = observation;
    const announcement = wait('Applying', `Applying ${listed(children.map(idOf))}.`);
    for (const child of children) {
      const object = live.get(idOf(child));
      if (object) await reclaimFields(client, child, object);
    }
    // If any would be refused, none changes.
    for (const child of children.length > 1 ? children : []) {
      await applyChild(client, child, live.get(idOf(child)), { dryRun: true });
    }
    const set = children.find(({ resource }) => resource === StatefulSets);
    if (set && membership.replicas !== this.#service.status?.replicas) {
      // A member is on record before its pod can exist, so that none is ever stopped without its actions.
      await this.#pass.report({ ...statusOf(observation, announcement, this.#pass.now()), ...membership });
    }
    const records = new Map(this.#service.status?.children?.map((record) => [`${record.kind}/${record.name}`, record]));
    for (const child of children) {
      records.set(idOf(child), recordOf(child, await applyChild(client, child, live.get(idOf(child))), key));
    }
    const hasPorts = children.some(({ resource }) => resource === Services);
    const ports = hasPorts ? [...(spec.ports ?? []), ...formerPorts(service, spec)] : service.status?.ports;
    await this.#reportChange(announcement, { ports, children: [...records.values()] });
  }

  async #scale(observation: Observation, step: Scale): Promise<Outcome<StatefulService> | void> {
    const { cache } = this.#environment;
    const { service, spec, membership } = observation;
    const { hook, ordinal } = step;
    const member = `${service.metadata.name}-${ordinal}`;
    const id = JSON.stringify([service.metadata.uid, service.metadata.generation, hook, ordinal]);
    const earlier = cache.failedActions;
    if (earlier?.id === id && this.#pass.now() < earlier.retryAt) return this.#rest(observation, earlier.failure);

    if (actionsFor(spec, step).length > 0 && !hasBegunScaling(service, step)) {
      const running = wait('RunningHook', `Scaling to ${spec.replicas}: running ${hook} for ${member}.`);
      await this.#pass.report({ ...statusOf(observation, running, this.#pass.now()), scaling: { hook, ordinal } });
    }
    const failure = await runScalingActions(this.#environment, observation, step);
    cache.failedActions = failure && { id, failure, retryAt: this.#pass.now() + (failure.recheckMs ?? 0) };
    if (failure) return this.#rest({ ...observation, service: this.#service }, failure);
    // The actions took time, so a member leaves only after a new look at the others.
    const [progress, verb] =
      hook === 'beforeJoin'
        ? [{ replicas: ordinal + 1, scaling: undefined }, 'joins']
        : [{ scaling: { hook, ordinal, passed: true } }, 'leaves'];
    const headline = wait('Scaling', `Scaling to ${spec.replicas}: ${member} ${verb}.`);
    await this.#reportChange(headline, { ...membership, ...progress });
  }

  /** The set is written straight after the check that allows it, with no record between the two that could grow old. */
  async #remove({ service, spec, liveSet }: Observation, { ordinal }: Scale): Promise<Outcome<StatefulService> | void> {
    if (!liveSet) return undefined;
    const { metadata } = liveSet;
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, spec: { replicas: ordinal } };
    await this.#environment.client.patch(StatefulSets, metadata, patch);
    const headline = wait('Scaling', `Scaling to ${spec.replicas}: ${service.metadata.name}-${ordinal} leaves.`);
    await this.#reportChange(headline, { replicas: ordinal, scaling: undefined });
    return { kind: 'Rest', wakeAt: this.#pass.now() };
  }

  async #beginReplacement({ liveSet: live, membership }: Observation, { manifest }: Child): Promise<void> {
    if (!live) return;
    const headline = wait('ReplacingStatefulSet', 'Replacing the StatefulSet for spec.storage. Its pods keep running.');
    const save = (replacement: Replacement): Promise<void> =>
      this.#reportChange(headline, { ...membership, replacement: JSON.stringify(replacement) });
    const request = { resource: StatefulSets, live, successorOf: () => manifest };
    await this.#environment.client.within(REPLACEMENT_TIMEOUT_MS, (client) => beginReplacement(client, request, save));
  }

  /** The journal is finished whatever the spec says by now, since the pods have no owner until it is. */
  async #finishReplacement(replacement: Replacement): Promise<void> {
    await this.#environment.client.within(REPLACEMENT_TIMEOUT_MS, (client) => finishReplacement(client, replacement));
    await this.#pass.report({ ...this.#service.status, replacement: undefined });
  }

  /** For when there is no observation to describe. All that status must remember is kept. */
  async #stalled(headline: Wait, { hold }: { hold: boolean }): Promise<ServiceStatus> {
    const { client, reader } = this.#environment;
    const service = this.#service;
    const observed = { sources: undefined, rolloutPhase: undefined, waitsFor: undefined };
    // The refusal may be of these very requests. It must reach status all the same, and release nobody.
    let changing = service.status?.changing;
    try {
      const found = await reader.get(StatefulRollouts, service.metadata);
      const rollout = found && claimOn(found, service) === 'Own' ? found : undefined;
      if (hold && rollout) {
        const { annotations = {} } = rollout.metadata;
        const held = annotations[HOLD_ANNOTATION] === undefined ? holdFor(service, STALLED).annotations : undefined;
        if (held ?? annotations[CLEARANCE_ANNOTATION]) {
          await steerRollout(client, rollout, { annotations: { ...held, [CLEARANCE_ANNOTATION]: null } });
        }
      }
      const lags = rollout !== undefined && (await unseenChange(rollout, liveFreshnessReader(client))) !== undefined;
      changing = isLeftUnfinished(service, rollout, lags) || undefined;
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
    return { ...restated(this.#service, headline, this.#pass.now()), ...observed, changing };
  }

  #reportChange(headline: Wait, fields: ServiceStatus): Promise<void> {
    return this.#pass.report({ ...restated(this.#service, headline, this.#pass.now()), ...fields, changing: true });
  }

  /** As it was last read or written. */
  get #service(): StatefulService {
    return this.#pass.object as StatefulService;
  }
}

function stallFor(error: Error): Wait {
  if (error instanceof InputError) return wait('InvalidSpec', error.message, 'Correct it.');
  if (hasCode(error, 403)) {
    return wait('RequestDenied', `${error.message}.`, "Check the operator's rights, quotas and admission policies.");
  }
  return invalidSpec(`Kubernetes refuses what the spec expands to: ${error.message}.`);
}
