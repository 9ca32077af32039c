// Judges a rollout from outside, by pod UIDs and readiness. It shares no code with src/rollout or src/workload.
import { Reflector } from '../../src/kube/cache/reflector.ts';
import { Nodes, Pods } from '../../src/kube/resources.ts';

const isUp = (pod) =>
  pod !== undefined &&
  !pod.metadata.deletionTimestamp &&
  (pod.status?.conditions ?? []).some(({ type, status }) => type === 'Ready' && status === 'True');

/** Watches the pods that exist now, and their successors. Start it while they are all up. */
export async function observePods(client, namespace, signal) {
  const nodes = await client.list(Nodes);
  const zoneOfNode = new Map(
    nodes.map(({ metadata }) => [metadata.name, metadata.labels['topology.kubernetes.io/zone']]),
  );
  const pods = new Reflector(client, Pods, { namespace, labelSelector: 'statefulset.kubernetes.io/pod-name' });
  await pods.start(signal);

  const names = pods.list().map(({ metadata }) => metadata.name);
  const zones = Object.fromEntries(
    pods.list().map(({ metadata, spec }) => [metadata.name, zoneOfNode.get(spec.nodeName)]),
  );
  const uids = Object.fromEntries(pods.list().map(({ metadata }) => [metadata.name, new Set([metadata.uid])]));
  const gone = new Set();
  const down = () => names.filter((name) => !isUp(pods.get({ namespace, name })));

  const observer = {
    /** The zone in which each pod was last seen. */
    zones,
    /** Each deletion, in order: `{name, zone, at, alreadyDown}`. */
    deletions: [],
    /** When each pod last turned Ready. */
    readyAt: {},
    mostPodsDown: 0,
    mostZonesDown: 0,
    down,
    deleted: () => observer.deletions.map(({ name }) => name),
    zoneOrder: () => observer.deletions.map(({ zone }) => zone).filter((zone, index, all) => zone !== all[index - 1]),
    podsIn: (zone) => names.filter((name) => zones[name] === zone),
    /** How often each pod has been replaced, once this watch has caught up with the cluster. */
    async restarts() {
      for (const { metadata } of await client.list(Pods, { namespace })) uids[metadata.name]?.add(metadata.uid);
      return Object.fromEntries(names.map((name) => [name, uids[name].size - 1]));
    },
    /** The value of `restarts()` if the named pods, by default all, were replaced this often and no other was. */
    each: (times, only = names) => Object.fromEntries(names.map((name) => [name, only.includes(name) ? times : 0])),
    /** A pod as this watch has last seen it. */
    pod: (name) => pods.get({ namespace, name }),
    /** Stops expecting a pod that is scaled away. */
    forget: (name) => names.splice(names.indexOf(name), 1),
  };

  pods.onChange((current, previous) => {
    const { name, uid, deletionTimestamp } = (current ?? previous).metadata;
    if (!names.includes(name)) return;
    uids[name].add(uid);
    if (current?.spec.nodeName) zones[name] = zoneOfNode.get(current.spec.nodeName);
    if (isUp(current) && !isUp(previous)) observer.readyAt[name] = performance.now();
    if ((!current || deletionTimestamp) && !gone.has(uid)) {
      gone.add(uid);
      const alreadyDown = down().filter((other) => other !== name);
      observer.deletions.push({ name, zone: zones[name], at: performance.now(), alreadyDown });
    }
    observer.mostPodsDown = Math.max(observer.mostPodsDown, down().length);
    observer.mostZonesDown = Math.max(observer.mostZonesDown, new Set(down().map((other) => zones[other])).size);
  });
  return observer;
}
