import { childName, OWNER_LABEL } from '../api/rollout/names.ts';
import { type StatefulRollout, StatefulRollouts } from '../api/rollout/resource.ts';
import type { ConfigDigests } from '../config/hashes.ts';
import { Reflector, type ReflectorOptions } from '../kube/cache/reflector.ts';
import { Index } from '../kube/cache/store.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { SharedLists } from '../kube/client/shared-lists.ts';
import { hasCode } from '../kube/errors.ts';
import { keyOf, refOfKey } from '../kube/objects.ts';
import { ConfigMaps, Events, Nodes, PodDisruptionBudgets, Pods, Secrets, StatefulSets } from '../kube/resources.ts';
import { matchesSelector } from '../kube/selector.ts';
import type { KubeObject, Node, Pod, PodDisruptionBudget, PodTemplate, StatefulSet } from '../kube/types.ts';
import type { ConfigKind } from '../workload/config-references.ts';
import type { OwnerEvent } from '../workload/pod-causes.ts';
import { parsePodName, POD_NAME_LABEL } from '../workload/pod.ts';
import { templateOf } from '../workload/revisions.ts';
import { lacksOfOperator, readSelectors, remembered } from './abilities.ts';
import { PodMirrors } from './pod-mirrors.ts';
import { liveReader, type Reader, unreadableNode } from './reader.ts';
import { trimBudget, trimEvent, trimNode, trimPod, trimRollout, trimStatefulSet, trimToIdentity } from './trim.ts';

export type CacheOptions = Pick<ReflectorOptions<KubeObject>, 'namespace' | 'log' | 'watchSeconds'>;

/** Watched copies of all that rollouts depend on, and the two ways to read a rollout's world. */
export class Caches {
  readonly rollouts: Reflector<StatefulRollout>;
  readonly sets: Reflector<StatefulSet>;
  readonly pods: Reflector<Pod>;
  readonly budgets: Reflector<PodDisruptionBudget>;
  readonly nodes: Reflector<Node>;
  readonly createFailures: Reflector<OwnerEvent>;
  /** Metadata alone. Only the objects that pods use are ever read in full. */
  readonly config: Record<ConfigKind, Reflector<KubeObject>>;
  /** Cheap, and possibly stale. Good for reporting, and for finding out that there is nothing to do. */
  readonly cached: Reader;
  /** What every write is decided from. */
  readonly live: Reader;
  readonly #client: KubeClient;
  readonly #options: CacheOptions;
  readonly #mirrors: PodMirrors;
  #mayReadNodes = true;
  readonly #podsBySet = new Index();
  // Keyed by the cached metadata, so an entry goes when its object changes.
  readonly #digests = new WeakMap<KubeObject, ConfigDigests>();
  /** By the UID of a set whose pods are outdated, and then by revision. A revision never changes. */
  readonly #templates = new Map<string, Map<string, PodTemplate | undefined>>();

  constructor(client: KubeClient, options: CacheOptions) {
    this.#client = client;
    this.#options = options;
    const identities = { ...options, metadataOnly: true, trim: trimToIdentity };
    this.rollouts = new Reflector(client, StatefulRollouts, { ...options, trim: trimRollout });
    this.sets = new Reflector(client, StatefulSets, { ...options, trim: trimStatefulSet });
    this.pods = new Reflector(client, Pods, { ...options, labelSelector: POD_NAME_LABEL, trim: trimPod });
    this.budgets = new Reflector(client, PodDisruptionBudgets, { ...options, trim: trimBudget });
    this.nodes = new Reflector(client, Nodes, { ...options, trim: trimNode });
    const fieldSelector = 'reason=FailedCreate,involvedObject.kind=StatefulSet';
    this.createFailures = new Reflector<OwnerEvent>(client, Events, { ...options, fieldSelector, trim: trimEvent });
    this.config = {
      ConfigMap: new Reflector<KubeObject>(client, ConfigMaps, identities),
      Secret: new Reflector<KubeObject>(client, Secrets, identities),
    };
    this.pods.onChange((current, previous) => {
      const metadata = (current ?? previous)?.metadata;
      if (metadata) this.#podsBySet.set(metadata, current ? [setKeyOfPod(current)] : []);
    });
    this.sets.onChange((current, previous) => {
      const isRolling = current && current.status?.updatedReplicas !== current.status?.replicas;
      const isSame = current?.metadata.generation === previous?.metadata.generation;
      if (previous && !(isRolling && isSame)) this.#templates.delete(previous.metadata.uid);
    });

    this.#mirrors = new PodMirrors(client, this.rollouts, options);
    const direct = liveReader(client, new SharedLists(client), this.#mirrors);
    const shared: Pick<Reader, 'template' | 'createFailures' | 'lacks' | 'selectors' | 'allNodes' | 'hasSecret'> = {
      template: (set, revision) => this.#template(set, revision),
      createFailures: (namespace) => this.createFailures.list(namespace),
      lacks: remembered(30_000, (namespace) => lacksOfOperator(client, namespace)),
      selectors: remembered(2000, (namespace) => readSelectors(client, namespace)),
      hasSecret: (ref) => this.config.Secret.get(ref) !== undefined,
      allNodes: () => (this.#mayReadNodes ? this.nodes.list() : undefined),
    };
    this.cached = { ...this.#cachedReader(direct), ...shared };
    // Other rollouts' selectors do not change from one moment to the next, and a node's Ready is late by nature.
    this.live = {
      ...direct,
      ...shared,
      rollouts: (namespace) => this.cached.rollouts(namespace),
      node: (name) => this.cached.node(name),
    };
  }

  async start(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#mirrors.stopAll());
    // Rollouts come first, so that a missing CRD is the error that the user sees.
    await this.rollouts.start(signal);
    const others = [this.sets, this.pods, this.budgets, ...Object.values(this.config)];
    const [mayReadNodes, mayReadEvents] = await Promise.all([
      // An operator for one namespace may have been installed with no cluster-wide rights.
      tryToStart([this.nodes], signal, this.#options.namespace === undefined ? [] : [403]).then((code) => !code),
      tryToStart([this.createFailures], signal).then((code) => !code),
      ...others.map((reflector) => reflector.start(signal)),
    ]);
    this.#mayReadNodes = mayReadNodes;
    const { log } = this.#options;
    if (!mayReadNodes)
      log?.warn({}, 'nodes may not be read, so zones come from pod labels, or else each node is a zone');
    if (!mayReadEvents) log?.warn({}, 'events may not be read, so status cannot say why a pod is not created');
  }

  async #template({ metadata }: StatefulSet, revision: string): Promise<PodTemplate | undefined> {
    const known = this.#templates.get(metadata.uid) ?? new Map<string, PodTemplate | undefined>();
    this.#templates.set(metadata.uid, known);
    if (!known.has(revision)) known.set(revision, await templateOf(this.#client, metadata.namespace, revision));
    return known.get(revision);
  }

  #cachedReader(direct: Reader): Omit<Reader, 'template'> {
    return {
      rollout: async (ref) => this.rollouts.get(ref),
      rollouts: async (namespace) => this.rollouts.list(namespace),
      setsOf: async ({ metadata, spec }) =>
        this.sets.list(metadata.namespace).filter((set) => matchesSelector(spec.selector, set.metadata.labels)),
      pods: async ({ metadata: { namespace } }, sets, vanished) =>
        [...sets.map(({ metadata }) => metadata.name), ...vanished]
          .flatMap((name) => this.#podsBySet.lookUp(keyOf({ namespace, name })))
          .flatMap((key) => this.pods.get(refOfKey(key)) ?? []),
      ownBudget: async (rollout) =>
        this.budgets.get({ namespace: rollout.metadata.namespace, name: childName(rollout) }),
      userBudgets: async (namespace) =>
        this.budgets.list(namespace).filter(({ metadata }) => !metadata.labels?.[OWNER_LABEL]),
      node: async (name) =>
        this.#mayReadNodes ? (this.nodes.get({ name }) ?? direct.node(name)) : unreadableNode(name),
      versionOf: async (namespace, { kind, name }) =>
        this.config[kind].get({ namespace, name })?.metadata.resourceVersion,
      config: async (namespace, source) => {
        const identity = this.config[source.kind].get({ namespace, name: source.name });
        if (!identity) return undefined;
        const digests = this.#digests.get(identity) ?? (await direct.config(namespace, source));
        if (digests) this.#digests.set(identity, digests);
        return digests;
      },
    };
  }
}

/** Starts them all, or none. It gives the code of a refusal that is among those `tolerated`. */
export async function tryToStart(
  reflectors: Pick<Reflector<KubeObject>, 'start'>[],
  parent: AbortSignal,
  tolerated = [403],
): Promise<number | undefined> {
  const watching = new AbortController();
  const follow = (): void => watching.abort();
  parent.throwIfAborted();
  parent.addEventListener('abort', follow);
  try {
    for (const reflector of reflectors) await reflector.start(watching.signal);
    return undefined;
  } catch (error) {
    watching.abort();
    parent.removeEventListener('abort', follow);
    if (hasCode(error, ...tolerated)) return error.code;
    throw error;
  }
}

/** The key of the StatefulSet that a pod is named after, whether or not that set owns it at present. */
export function setKeyOfPod({ metadata }: Pod): string {
  return keyOf({ namespace: metadata.namespace, name: parsePodName(metadata.name)?.setName ?? '' });
}
