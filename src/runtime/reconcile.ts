// One reconcile of one object, of whatever kind. Conflicts, step limits, later formats and refusals are handled here alone.
import { randomUUID } from 'node:crypto';
import { ExplainedError, InputError } from '../base/errors.ts';
import { type Logger, withFields } from '../base/logger.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { isSameJson } from '../kube/content.ts';
import { ApiError, hasCode, isConflict, isNotFound } from '../kube/errors.ts';
import { type EventNote, EventRecorder } from '../kube/events.ts';
import type { Resource } from '../kube/resources.ts';
import type { KubeObject } from '../kube/types.ts';
import type { Summary } from './headline.ts';

export type Reported = KubeObject & { status?: Summary };

export type Outcome<T extends Reported> =
  /** Something was written, or must be read anew, so look again now. */
  | { kind: 'Acted' }
  /** Nothing is left to do until a watch event, or until `wakeAt`. Without `status`, the present one stands. */
  | { kind: 'Rest'; status?: T['status']; wakeAt?: number };

/** What is particular to one kind of object. */
export interface Controller<T extends Reported> {
  resource: Resource<T>;
  /** Names it in logs and metrics. */
  name: string;
  /** A status of a later version is left alone. */
  formatVersion: number;
  begin(pass: Pass<T>): Reconciler<T>;
  /** The Events that a change of status calls for. Deriving them from status keeps them from repeating at rest. */
  eventsFor(before: T, after: NonNullable<T['status']>): EventNote[];
  /** By default a status is written only over the very version that it was decided from. */
  writeStatus?: (client: KubeClient, object: T, status: NonNullable<T['status']>) => Promise<T>;
  /** How much of the work is done. Each new height begins the count of steps again. */
  progressOf?(object: T): number;
  /** Told of each status that has been written. */
  stored?(written: T, replaced: T): void;
}

/** Lives for one reconcile. */
export interface Reconciler<T extends Reported> {
  read(): Promise<T | undefined>;
  step(object: T): Promise<Outcome<T>>;
  /** The status that shows a failure which will not pass by itself. */
  refused(object: T, error: ApiError | InputError): Promise<T['status']> | T['status'];
  /** Told the status that has been stored at rest, or with none that the object is gone. */
  rested?(status: T['status']): void;
}

export interface Surroundings {
  client: KubeClient;
  events: Pick<EventRecorder, 'record'>;
  log: Logger;
}

// A wave with every kind of check takes about fifteen. Many more means that something undoes our writes.
const MAX_STEPS = 50;

export class Pass<T extends Reported> {
  readonly key: string;
  readonly log: Logger;
  /** As it was last read or written. */
  object: T | undefined;
  /** Whether a write has met a conflict, so that what was read before is known to be stale. */
  hasConflicted = false;
  readonly #controller: Controller<T>;
  readonly #surroundings: Surroundings;

  constructor(controller: Controller<T>, surroundings: Surroundings, key: string) {
    this.#controller = controller;
    this.#surroundings = surroundings;
    this.key = key;
    this.log = withFields(surroundings.log, { [controller.name]: key, reconcileID: randomUUID() });
  }

  /** Takes steps until one comes to rest, and gives the time at which to look again, if any. */
  async run(): Promise<number | undefined> {
    const reconciler = this.#controller.begin(this);
    for (let steps = 0, height = 0; steps < MAX_STEPS; steps++) {
      const progress = (this.object && this.#controller.progressOf?.(this.object)) ?? 0;
      if (progress > height) [steps, height] = [0, progress];
      try {
        const outcome = await this.#step(reconciler);
        if (outcome.kind === 'Rest') return outcome.wakeAt;
      } catch (error) {
        this.hasConflicted = true;
        if (isConflict(error) || isNotFound(error)) continue;
        if (this.object && isLasting(error)) await this.#rest(reconciler, await reconciler.refused(this.object, error));
        throw error;
      }
    }
    throw new ExplainedError(`no rest after ${MAX_STEPS} steps; is something else undoing the operator's writes?`);
  }

  /** Stores a status, with its Events, unless it is the present one. */
  async report(status: T['status']): Promise<void> {
    const { object: before } = this;
    if (!before || !status || isSameJson(before.status, status)) return;
    const { client } = this.#surroundings;
    const { resource, writeStatus } = this.#controller;
    const { name, namespace, uid, resourceVersion } = before.metadata;
    const guarded = { ...before, metadata: { name, namespace, uid, resourceVersion }, status };
    this.object = await (writeStatus?.(client, before, status) ??
      client.update(resource, guarded, { subresource: 'status' }));
    this.#controller.stored?.(this.object, before);
    for (const note of this.#controller.eventsFor(before, status)) this.announce(note);
    const { phase, reason, message: detail } = status;
    this.log[reason === before.status?.reason ? 'debug' : 'info']({ phase, reason, detail }, 'status changed');
  }

  announce(note: EventNote): void {
    if (this.object) this.#surroundings.events.record(this.#controller.resource, this.object, note);
  }

  now(): number {
    return this.#surroundings.client.transport.now();
  }

  async #step(reconciler: Reconciler<T>): Promise<Outcome<T>> {
    const object = await reconciler.read();
    const isFromLaterRelease = (object?.status?.formatVersion ?? 0) > this.#controller.formatVersion;
    if (isFromLaterRelease) this.log.warn({}, 'left alone, because a later release wrote its status');
    this.object = isFromLaterRelease || object?.metadata.deletionTimestamp ? undefined : object;
    const outcome: Outcome<T> = this.object ? await reconciler.step(this.object) : { kind: 'Rest' };
    if (outcome.kind === 'Rest' && (outcome.status || !this.object)) await this.#rest(reconciler, outcome.status);
    return outcome;
  }

  async #rest(reconciler: Reconciler<T>, status: T['status']): Promise<void> {
    await this.report(status);
    reconciler.rested?.(status);
  }
}

function isLasting(error: unknown): error is ApiError | InputError {
  // Server-side apply answers 500 to a field that the schema does not have.
  const isMalformed = error instanceof ApiError && error.message.includes('failed to create typed patch object');
  return isMalformed || error instanceof InputError || hasCode(error, 400, 403, 413, 422);
}
