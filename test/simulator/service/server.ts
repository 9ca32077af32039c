import { ApiError } from '../../../src/kube/errors.ts';
import { NAMESPACE, timestamp } from '../../support/rollout-objects.ts';

const HAVE_GENERATIONS = ['StatefulSet', 'StatefulRollout', 'StatefulService', 'PodDisruptionBudget'];
const NONE = new Map();

const refusal = (code, message, reason) => new ApiError(code, { message, reason }, '');
const isSame = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
const asStored = (value) => JSON.parse(JSON.stringify(value));

function mergePatch(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = mergePatch(result[key], value);
  }
  return result;
}

/** An API server for one namespace, with its garbage collector. Objects are replaced and never edited. */
export class Server {
  /** Each is told the kind, the name, and the object as it is and as it was. */
  watchers = new Set();
  #objects = new Map();
  #world;
  #version = 1;

  constructor(world) {
    this.#world = world;
  }

  get(kind, name) {
    return this.#objects.get(kind)?.get(name);
  }

  list(kind) {
    return [...(this.#objects.get(kind) ?? NONE).values()];
  }

  /** Stores an object, with no precondition. */
  put(kind, object) {
    const { name } = object.metadata;
    const old = this.get(kind, name);
    const resourceVersion = String(++this.#version);
    const {
      uid = `uid-${resourceVersion}`,
      creationTimestamp = timestamp(this.#world.clock.now),
      generation = 0,
    } = old?.metadata ?? {};
    const metadata = { ...object.metadata, namespace: NAMESPACE, uid, resourceVersion, creationTimestamp };
    if (HAVE_GENERATIONS.includes(kind)) metadata.generation = generation + Number(!isSame(old?.spec, object.spec));
    const stored = { ...object, kind, metadata };
    if (!this.#objects.has(kind)) this.#objects.set(kind, new Map());
    this.#objects.get(kind).set(name, stored);
    for (const watcher of this.watchers) watcher(kind, name, stored, old);
    if (!old && metadata.ownerReferences) this.#collectIfOwnerless(stored);
    return this.get(kind, name);
  }

  remove(kind, name) {
    const old = this.get(kind, name);
    this.#objects.get(kind).delete(name);
    for (const watcher of this.watchers) watcher(kind, name, undefined, old);
    for (const dependent of this.#dependentsOf(old)) this.delete(dependent.kind, dependent.metadata, {});
  }

  create(kind, object, { dryRun } = {}) {
    if (this.get(kind, object.metadata.name)) throw refusal(409, `${object.metadata.name} exists`, 'AlreadyExists');
    return dryRun ? object : this.put(kind, asStored(object));
  }

  update(kind, { metadata, spec, status }, { subresource } = {}) {
    const old = this.#existing(kind, metadata.name, metadata);
    return this.put(kind, { ...old, ...asStored(subresource ? { status } : { spec }) });
  }

  /** Nobody else writes a child's content, so there are no managers. Others' labels and annotations stay. */
  apply(kind, manifest, { dryRun }) {
    const { metadata } = manifest;
    if (!metadata.uid && !this.get(kind, metadata.name)) return this.create(kind, manifest, { dryRun });
    const old = this.#existing(kind, metadata.name, metadata);
    const next = { ...old, ...asStored(manifest), metadata: mergePatch(old.metadata, metadata) };
    if (!isSame(old.spec?.volumeClaimTemplates, next.spec?.volumeClaimTemplates))
      throw refusal(422, 'claim templates are immutable');
    return dryRun || isSame(old, next) ? old : this.put(kind, next);
  }

  patch(kind, { name }, patch, { type, dryRun } = {}) {
    if (type === 'json') return this.#resize(this.#existing(kind, name, {}), patch.at(-1).value, dryRun);
    const old = this.#existing(kind, name, patch.metadata);
    if (patch.metadata['$deleteFromPrimitiveList/finalizers']) {
      if (old.metadata.deletionTimestamp) return this.remove(kind, name);
      return this.put(kind, mergePatch(old, { metadata: { finalizers: null } }));
    }
    return this.put(kind, mergePatch(old, patch));
  }

  delete(kind, { name }, { dryRun, propagationPolicy, ...preconditions }) {
    if (!this.get(kind, name)) return;
    const old = this.#existing(kind, name, preconditions);
    if (dryRun) return;
    if (kind === 'Pod') return this.#world.cluster.stop(name);
    for (const dependent of propagationPolicy === 'Orphan' ? this.#dependentsOf(old) : [])
      this.put(dependent.kind, mergePatch(dependent, { metadata: { ownerReferences: null } }));
    if (!old.metadata.finalizers) return this.remove(kind, name);
    this.put(kind, mergePatch(old, { metadata: { deletionTimestamp: timestamp(this.#world.clock.now) } }));
  }

  /** It lets a claim shrink, which Kubernetes refuses, so that the referee sees the attempt. */
  #resize(claim, storage, dryRun) {
    if (!this.#world.layout.claimsCanGrow) throw refusal(403, 'its class does not support resize');
    return dryRun ? claim : this.put(claim.kind, mergePatch(claim, { spec: { resources: { requests: { storage } } } }));
  }

  /** A reconcile that is under way can still make a child for an owner that has gone. */
  #collectIfOwnerless({ kind, metadata }) {
    const [owner] = metadata.ownerReferences;
    if (this.get(owner.kind, owner.name)?.metadata.uid === owner.uid) return;
    this.#world.clock.after(this.#world.layout.controllerMs, () => this.delete(kind, metadata, {}));
  }

  #dependentsOf({ kind, metadata }) {
    if (!HAVE_GENERATIONS.includes(kind)) return [];
    const all = [...this.#objects.keys()].flatMap((other) => this.list(other));
    return all.filter((object) => object.metadata.ownerReferences?.[0].uid === metadata.uid);
  }

  #existing(kind, name, { uid, resourceVersion }) {
    const object = this.get(kind, name);
    if (!object) throw refusal(404, `${name} not found`);
    const { metadata } = object;
    if (
      (uid ?? metadata.uid) === metadata.uid &&
      (resourceVersion ?? metadata.resourceVersion) === metadata.resourceVersion
    )
      return object;
    throw refusal(409, `${name} has changed`);
  }
}
