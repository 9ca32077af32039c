import { nodeObject, podObject, timestamp } from '../../support/rollout-objects.ts';
import { SECRET } from '../conduct-referee.ts';

const START_MS = 1500;
const STOP_MS = 800;

const ownedBy = ({ kind, metadata: { name, uid } }) => [{ apiVersion: 'apps/v1', kind, name, uid, controller: true }];

/** The StatefulSet controller, the kubelets and the applications. Its records of pods are what the referee judges by. */
export class Cluster {
  pods = new Map();
  hooksFail = false;
  #world;
  #revisions = new Map();
  #syncs = new Map();

  constructor(world) {
    const { server, layout } = world;
    this.#world = world;
    for (const zone of new Set(layout.zones)) server.put('Node', nodeObject(zone));
    server.watchers.add((kind, name, object, old) => {
      if (kind !== 'StatefulSet' || !object) return;
      // Adoption is at once, like orphaning, since the operator's waits for either are in real time.
      if (!old) for (const pod of this.podsOf(name)) this.#adopt(pod, object);
      if (object.metadata.generation !== object.status?.observedGeneration) this.#sync(name);
    });
  }

  podsOf(service) {
    return [...this.pods.values()].filter((pod) => pod.service === service);
  }

  /** The ordinals that a set should have, each with its pod if it has one. */
  seats(service, replicas = this.#world.server.get('StatefulSet', service)?.spec.replicas ?? 0) {
    return Array.from({ length: replicas }, (_, ordinal) => {
      const name = `${service}-${ordinal}`;
      return { name, service, ordinal, zone: this.#world.layout.zones[ordinal], pod: this.pods.get(name) };
    });
  }

  /** What a pod of this spec would run if it started now: its image, its file and its variable. Nothing if it could not start. */
  wouldRun(name, { containers: [{ image, env }], volumes }) {
    const read = (secret, key) => atob(this.#world.server.get('Secret', secret)?.data[key] ?? '');
    const { secretName, items } = volumes.find(({ secret }) => secret).secret;
    const file = read(secretName, items.find(({ path }) => path.startsWith(`${name}/`))?.key);
    const source = env.find(({ valueFrom }) => valueFrom.secretKeyRef)?.valueFrom.secretKeyRef;
    return file && `${image} ${file}${source ? ` env=${read(source.name, source.key)}` : ''}`;
  }

  /** What would take a pod's place. */
  successorOf({ name, service }) {
    const set = this.#world.server.get('StatefulSet', service);
    return set && this.wouldRun(name, set.spec.template.spec);
  }

  answer(path, { metadata }, subject) {
    const pod = this.pods.get(metadata.name);
    if (pod?.uid !== metadata.uid || !pod.runs || pod.crashing)
      return { kind: 'Failed', cause: 'no answer within 10s' };
    if (path === '/gate' ? pod.runs.includes('failsGate') : this.hooksFail)
      return { kind: 'Refused', cause: 'it answered 503', answer: { text: SECRET } };
    if (path !== '/gate') this.#world.referee.announced.set(subject.name, path);
    return { kind: 'Passed' };
  }

  /** Changes facts about a pod, and lets its kubelet work out whether it is ready. */
  update(pod, facts) {
    if (this.pods.get(pod.name) !== pod) return;
    const { server, clock } = this.#world;
    Object.assign(pod, facts);
    pod.crashing = pod.runs?.includes('crashes');
    const ready = Boolean(pod.runs) && !pod.crashing && !pod.terminating && !pod.probeFails;
    if (ready !== pod.ready) Object.assign(pod, { ready, changedAt: clock.now, changedTick: clock.tick() });
    const { metadata, spec } = server.get('Pod', pod.name) ?? pod.manifest;
    const deletionTimestamp = pod.terminating ? timestamp(clock.now) : undefined;
    pod.uid = server.put('Pod', {
      metadata: { ...metadata, deletionTimestamp },
      spec,
      status: podObject(pod).status,
    }).metadata.uid;
    this.#sync(pod.service);
  }

  stop(name) {
    const pod = this.pods.get(name);
    if (pod.terminating) return;
    this.update(pod, { terminating: true });
    this.#world.clock.after(STOP_MS, () => {
      this.pods.delete(name);
      this.#world.server.remove('Pod', name);
      this.#sync(pod.service);
    });
  }

  #sync(name) {
    const { clock, layout } = this.#world;
    if (!this.#syncs.has(name))
      this.#syncs.set(
        name,
        clock.batched(layout.controllerMs, () => this.#control(name)),
      );
    this.#syncs.get(name)();
  }

  #control(name) {
    const { server } = this.#world;
    const set = server.get('StatefulSet', name);
    if (!set || set.metadata.deletionTimestamp) return;
    const updateRevision = this.#revisionOf(set);
    for (const seat of this.seats(name)) if (!seat.pod) this.#create(seat, set, updateRevision);
    for (const pod of this.podsOf(name).filter(
      ({ ordinal, terminating }) => ordinal >= set.spec.replicas && !terminating,
    )) {
      this.stop(pod.name);
      if (set.spec.persistentVolumeClaimRetentionPolicy.whenScaled === 'Delete')
        server.remove('PersistentVolumeClaim', `data-${pod.name}`);
    }
    const readyReplicas = this.podsOf(name).filter(({ ready }) => ready).length;
    const status = { observedGeneration: set.metadata.generation, updateRevision, readyReplicas };
    if (JSON.stringify(status) !== JSON.stringify(set.status)) server.put('StatefulSet', { ...set, status });
  }

  #revisionOf({ metadata, spec: { template } }) {
    const text = JSON.stringify(template);
    if (!this.#revisions.has(text)) {
      const name = `${metadata.name}-v${this.#revisions.size}`;
      this.#revisions.set(text, name);
      this.#world.server.put('ControllerRevision', { metadata: { name }, data: { spec: { template } } });
    }
    return this.#revisions.get(text);
  }

  #create({ name, service, ordinal, zone }, set, revision) {
    const { server, clock, referee } = this.#world;
    const {
      template,
      volumeClaimTemplates: [claim],
      persistentVolumeClaimRetentionPolicy: retention,
    } = set.spec;
    const claimName = `data-${name}`;
    if (!server.get('PersistentVolumeClaim', claimName)) {
      const ownerReferences = retention.whenDeleted === 'Delete' ? ownedBy(set) : undefined;
      server.put('PersistentVolumeClaim', {
        metadata: { name: claimName, ownerReferences },
        spec: claim.spec,
        status: { phase: 'Bound' },
      });
    }
    const labels = {
      ...template.metadata.labels,
      'controller-revision-hash': revision,
      'statefulset.kubernetes.io/pod-name': name,
    };
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName } }, ...template.spec.volumes];
    const spec = { ...template.spec, volumes, subdomain: set.spec.serviceName, nodeName: `node-${zone}` };
    const manifest = { metadata: { ...template.metadata, name, labels, ownerReferences: ownedBy(set) }, spec };
    const pod = { name, service, ordinal, zone, manifest, createdAt: clock.now };
    this.pods.set(name, pod);
    this.update(pod, {});
    referee.podCreated(pod);
    clock.after(START_MS, () => {
      if (pod.terminating) return;
      this.update(pod, { runs: this.wouldRun(name, spec) });
      referee.podStarted(pod);
    });
  }

  #adopt({ name, terminating }, set) {
    const { server } = this.#world;
    const pod = server.get('Pod', name);
    if (!terminating) server.put('Pod', { ...pod, metadata: { ...pod.metadata, ownerReferences: ownedBy(set) } });
  }
}
