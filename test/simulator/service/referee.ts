// What the manual promises of StatefulServices, restated over the model's own records. Nothing here is imported from src.
import { findSilence, Secrecy } from '../conduct-referee.ts';

const MAX_RECONCILES = 10_000;
/** In this time an operator that nothing hinders has heard of a change, and acted on it. */
const NOTICE_MS = 3000;

const sizeOf = (claim) => parseInt(claim?.spec.resources.requests.storage ?? 0);
const isDown = ({ pod }) => !pod?.ready;

/** Watches all that is stored, and keeps the first violation. As for rollouts, a surprise after the last look is a race. */
export class Referee {
  violation;
  counts = { reconciles: 0, disruptions: 0, races: 0 };
  writes = 0;
  secrecy = new Secrecy((rule, detail) => this.fail(rule, detail));
  /** The last scaling action that has passed for each member. */
  announced = new Map();
  /** By service, the image that its first StatefulSet was made with. */
  firstImages = new Map();
  #world;
  /** The client whose write is being carried out. */
  #author;
  #surprisedAt = 0;
  #hinderedUntil = 0;
  /** By service: the changes of what its pods should run, and the ticks of its last new template and last clearance. */
  #changes = new Map();
  #rewrittenAt = new Map();
  #grownAt = new Map();
  #clearedAt = new Map();
  /** By service, since when a pod has not run what its successor would. */
  #unfinishedSince = new Map();
  #restarts = new Map();
  /** By service, the config that its rollout had on record when the Secret last changed. */
  #outdatedFingerprints = new Map();

  constructor(world) {
    this.#world = world;
    world.server.watchers.add((kind, name, object, old) => {
      if (kind === 'PersistentVolumeClaim' && sizeOf(object) < sizeOf(old))
        this.fail('promise 6', `the claim ${name} was ${object ? 'shrunk' : 'deleted'}`);
      if (this.#author) this.#judge(kind, name, object, old);
      if (kind === 'StatefulSet' && object?.metadata.generation !== old?.metadata.generation) this.#rewritten(name);
      if (kind === 'StatefulSet' && this.#author && !old && !this.firstImages.has(name))
        this.firstImages.set(name, object.spec.template.spec.containers[0].image);
      if (kind === 'StatefulService' && !old) this.firstImages.delete(name);
      if (kind === 'Secret' && name.endsWith('-auth')) this.#rotated(name.split('-')[0]);
    });
  }

  fail(rule, detail) {
    this.violation ??= { rule, detail };
    this.#world.note(() => `VIOLATION of ${rule}: ${detail}`);
  }

  surprise() {
    this.#surprisedAt = this.#world.clock.tick();
  }

  operatorHindered(ms) {
    this.#hinderedUntil = Math.max(this.#hinderedUntil, this.#world.clock.now + ms);
  }

  reconciling() {
    if (++this.counts.reconciles > MAX_RECONCILES) this.fail('progress', `no rest after ${MAX_RECONCILES} reconciles`);
  }

  writing(client, carryOut) {
    this.writes++;
    this.#author = client;
    try {
      return carryOut();
    } finally {
      this.#author = undefined;
    }
  }

  /** All that the user changes at one moment is one change, for each service whose pods should then run something else. */
  changing(change) {
    const { user } = this.#world;
    const before = [...user.wishes.values()].map((wish) => [wish, user.wanted(wish)]);
    change();
    for (const [wish, wanted] of before) if (user.wanted(wish) !== wanted) this.allowRestart(wish.name);
  }

  allowRestart(service) {
    this.#changes.set(service, (this.#changes.get(service) ?? 0) + 1);
  }

  podCreated(pod) {
    const { server, user } = this.#world;
    const secret = server.get('Secret', `${pod.service}-auth`).metadata;
    const { configSources } = server.get('StatefulRollout', pod.service)?.status ?? {};
    const isSeen = configSources?.find(({ name }) => name === secret.name)?.resourceVersion === secret.resourceVersion;
    const isRecorded = isSeen && this.#fingerprintOf(pod.service) !== this.#outdatedFingerprints.get(pod.service);
    // The manual allows a further restart of a pod that was created while its config changed.
    pod.mayRestart = user.wishes.get(pod.service).usesEnv && !isRecorded;
    this.#noteProgress(pod.service);
  }

  podStarted(pod) {
    this.#noteProgress(pod.service);
  }

  #rewritten(service) {
    this.#rewrittenAt.set(service, this.#world.clock.tick());
    this.#noteProgress(service);
  }

  #rotated(service) {
    const { cluster, server, user } = this.#world;
    if (!user.wishes.get(service)?.usesEnv) return;
    this.#rewritten(service);
    this.#outdatedFingerprints.set(service, this.#fingerprintOf(service));
    for (const pod of cluster.podsOf(service))
      pod.mayRestart ||= !pod.runs || !server.get('Pod', pod.name).metadata.annotations['belay.dev/config'];
  }

  #fingerprintOf(service) {
    return this.#world.server.get('StatefulRollout', service)?.status?.statefulSets?.[0]?.config?.fingerprint;
  }

  #noteProgress(service) {
    const { cluster, clock } = this.#world;
    const isUnfinished = cluster.seats(service).some(({ pod }) => pod?.runs && pod.runs !== cluster.successorOf(pod));
    if (!isUnfinished) this.#unfinishedSince.delete(service);
    else if (!this.#unfinishedSince.has(service)) this.#unfinishedSince.set(service, clock.now);
  }

  #judge(kind, name, object, old) {
    if (object) this.secrecy.inspect(`${kind}/${name}`, kind === 'Secret' ? object.metadata : object);
    if (kind === 'Pod' && object.metadata.deletionTimestamp && !old.metadata.deletionTimestamp) this.#takingDown(name);
    if (kind === 'StatefulSet' && old && !old.metadata.labels)
      this.fail('promise 7', "the operator wrote a user's StatefulSet");
    else if (kind === 'StatefulSet' && object)
      this.#scaling(name, old?.spec.replicas ?? object.spec.replicas, object.spec.replicas);
    if (kind === 'Secret' && !object) this.#droppingFiles(name);
    if (kind === 'Secret' && name.endsWith('-exports') && old && object)
      this.#publishing(name.split('-')[0], object.data);
    if (object?.status?.phase && object.status !== old?.status && kind.startsWith('Stateful'))
      this.#reporting(object, old.status);
  }

  #reporting({ kind, metadata: { name }, status }, before) {
    this.#world.note(() => `${kind}/${name} reports ${status.reason}: ${status.message}`);
    const silence = findSilence(before, status, this.#author.begunAt);
    if (silence) this.fail('promise 8', `${kind}/${name}: ${silence}`);
    if (status.rolledBack && !before?.rolledBack) this.allowRestart(name);
    if (status.clearance?.clearedAt && status.clearance.clearedAt !== before?.clearance?.clearedAt)
      this.#clearedAt.set(name, this.#author.lookedAt);
  }

  #droppingFiles(name) {
    const user = this.#world.server
      .list('Pod')
      .find(({ spec }) => spec.volumes.some(({ secret }) => secret?.secretName === name));
    if (user) this.fail('files', `${name} was deleted, though ${user.metadata.name} mounts it`);
  }

  /** Changed exports describe what the provider's pods run. */
  #publishing(service, { token, password }) {
    const exported = ` token=${atob(token)} password=${atob(password)} `;
    const behind = this.#world.cluster
      .seats(service)
      .find(({ pod }) => pod?.runs && !`${pod.runs} `.includes(exported));
    if (behind) this.fail('links', `${service} published exports that ${behind.name} does not have`);
  }

  #takingDown(name) {
    const { cluster, user, note, clock } = this.#world;
    const pod = cluster.pods.get(name);
    const { lookedAt } = this.#author;
    const isSince = (ticks) => ticks.get(pod.service) > lookedAt;
    const wasHealthy = pod.runs && !pod.crashing && !pod.probeFails;
    note(() => `the operator takes down ${name}`);
    this.counts.disruptions++;
    if (pod.runs === cluster.successorOf(pod) && !pod.mayRestart)
      this.#breach('promise 3', `${name} was taken down, though it runs what it should`, isSince(this.#rewrittenAt));
    if (!wasHealthy) return;

    const limit = this.#findExcess(pod, user.wishes.get(pod.service));
    if (limit)
      this.#breach(
        limit[0],
        `${name} was taken down, though ${limit[1]}`,
        this.#surprisedAt > lookedAt || isSince(this.#grownAt),
      );
    const restarts = (this.#restarts.get(name) ?? 0) + Number(!pod.mayRestart && !isSince(this.#rewrittenAt));
    this.#restarts.set(name, restarts);
    if (restarts > (this.#changes.get(pod.service) ?? 0))
      this.fail('promise 3', `${name} has restarted twice for one change`);
    const isAhead = (provider) =>
      clock.now - Math.max(this.#unfinishedSince.get(provider), this.#hinderedUntil) > NOTICE_MS;
    const provider = user.wishes.get(pod.service).providers.find(isAhead);
    if (provider) this.fail('links', `${name} was taken down while ${provider} has a change under way`);
  }

  #findExcess(pod, { maxUnavailable, minAvailable }) {
    const seats = this.#world.cluster.seats(pod.service);
    const down = seats.filter((seat) => seat.pod !== pod && isDown(seat));
    const leaving = this.#world.cluster.podsOf(pod.service).filter(({ ordinal }) => ordinal >= seats.length);
    const other = [...down, ...leaving].find(({ zone }) => zone !== pod.zone);
    if (other) return ['promise 1', `${other.name} of another zone is unavailable`];
    if (maxUnavailable === 1 && down.length > 0) return ['promise 2', 'that is more than maxUnavailable'];
    const isShort = minAvailable === 'majority' && seats.length - down.length - 1 <= seats.length / 2;
    return isShort && ['promise 2', 'that leaves no majority'];
  }

  #scaling(service, from, to) {
    const { cluster, user, clock, note } = this.#world;
    if (from === to) return;
    note(() => `the operator scales ${service} from ${from} to ${to}`);
    const { hooks } = user.wishes.get(service);
    const [moved, ...more] = cluster.seats(service, Math.max(from, to)).slice(Math.min(from, to));
    if ((to < from || hooks) && more.length > 0)
      this.fail('scaling', `${service} went from ${from} members to ${to} at once`);
    if (hooks && this.announced.get(moved.name) !== (to < from ? '/remove' : '/join'))
      this.fail('scaling', `${moved.name} ${to < from ? 'left' : 'joined'} without its action`);
    if (to > from) this.#grownAt.set(service, clock.tick());
    else if (moved.pod?.ready) this.#removing(moved.pod);
  }

  #removing(pod) {
    const { cluster } = this.#world;
    const staying = cluster.seats(pod.service);
    const failsGate = (other) => other?.runs?.includes('failsGate');
    const down = staying.find(isDown) ?? cluster.podsOf(pod.service).find(({ ordinal }) => ordinal > pod.ordinal);
    const unwell = staying.find((seat) => failsGate(seat.pod));
    const isRace =
      Math.max(this.#surprisedAt, pod.changedTick) > (down ? this.#author.sawPodsAt : this.#clearedAt.get(pod.service));
    this.counts.disruptions++;
    if (down) this.#breach('promise 1', `${pod.name} was scaled away, though ${down.name} is unavailable`, isRace);
    else if (unwell)
      this.#breach('scaling', `${pod.name} was scaled away, though ${unwell.name} fails its gate`, isRace);
  }

  #breach(rule, detail, isRace) {
    if (isRace) this.counts.races++;
    else this.fail(rule, detail);
  }
}
