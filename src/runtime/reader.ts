import { childName, OWNER_LABEL } from '../api/rollout/names.ts';
import { type StatefulRollout, StatefulRollouts } from '../api/rollout/resource.ts';
import { type ConfigDigests, digestValues } from '../config/hashes.ts';
import type { KubeClient } from '../kube/client/client.ts';
import type { Lister } from '../kube/client/shared-lists.ts';
import { hasCode } from '../kube/errors.ts';
import { ConfigMaps, Nodes, PodDisruptionBudgets, Pods, Secrets, StatefulSets } from '../kube/resources.ts';
import { formatSelector } from '../kube/selector.ts';
import type {
  LabelSelector,
  Node,
  ObjectRef,
  Pod,
  PodDisruptionBudget,
  PodTemplate,
  StatefulSet,
} from '../kube/types.ts';
import type { Roster } from '../members/roster.ts';
import type { ConfigSource } from '../workload/config-references.ts';
import type { OwnerEvent } from '../workload/pod-causes.ts';
import { parsePodName, POD_NAME_LABEL } from '../workload/pod.ts';
import { templateOf } from '../workload/revisions.ts';
import type { PodMirrors } from './pod-mirrors.ts';

/** Where an observation comes from: the caches, the API server, or for `belay plan` a cluster as it would be. */
export interface Reader {
  setsOf(rollout: StatefulRollout): Promise<StatefulSet[]>;
  /** The resourceVersion: undefined if there is no such object, and null if we may not know. */
  versionOf(namespace: string | undefined, source: ConfigSource): Promise<string | undefined | null>;
  rollout(ref: ObjectRef): Promise<StatefulRollout | undefined>;
  rollouts(namespace: string | undefined): Promise<StatefulRollout[]>;
  /** The pods named after the sets, or after the sets that have vanished. */
  pods(rollout: StatefulRollout, sets: StatefulSet[], vanished: string[]): Promise<Pod[]>;
  ownBudget(rollout: StatefulRollout): Promise<PodDisruptionBudget | undefined>;
  userBudgets(namespace: string | undefined): Promise<PodDisruptionBudget[]>;
  node(name: string): Promise<Node | undefined>;
  config(namespace: string | undefined, source: ConfigSource): Promise<ConfigDigests | undefined>;
  /** Undefined if the revision is gone, or may not be read. */
  template(set: StatefulSet, revision: string): Promise<PodTemplate | undefined>;
  lacks?(namespace: string | undefined): Promise<Roster['lacks']>;
  /** The selectors of Services and NetworkPolicies, or why they cannot be read. */
  selectors?(namespace: string | undefined): Promise<Roster['selectors'] | string>;
  allNodes?: () => Node[] | undefined;
  hasSecret?: (ref: ObjectRef) => boolean;
  /** For `belay plan`: read also what only explains a decision. */
  explains?: boolean;
  /** Only the operator, which watches these Events, has them. */
  createFailures?(namespace: string | undefined): OwnerEvent[];
}

const NOT_OURS: LabelSelector = { matchExpressions: [{ key: OWNER_LABEL, operator: 'DoesNotExist' }] };
const OF_ANY_SET = { key: POD_NAME_LABEL, operator: 'Exists' };

/** Reads everything from the API server. The operator has cheaper ways that are as fresh, and passes them. */
export function liveReader(client: KubeClient, lists: Lister = client, mirrors?: PodMirrors): Reader {
  const config: Reader['config'] = async (namespace, { kind, name }) => {
    const object = await client.get(kind === 'Secret' ? Secrets : ConfigMaps, { namespace, name });
    return object && digestValues(kind, object);
  };
  return {
    config,
    template: async ({ metadata, spec, status }, revision) =>
      revision === status?.updateRevision ? spec.template : templateOf(client, metadata.namespace, revision),
    versionOf: async (namespace, source) => (await config(namespace, source))?.resourceVersion,
    rollout: (ref) => client.get(StatefulRollouts, ref),
    rollouts: (namespace) => client.list(StatefulRollouts, { namespace }),
    setsOf: ({ metadata, spec }) =>
      lists.list(StatefulSets, { namespace: metadata.namespace, labelSelector: spec.selector }),
    async pods(rollout, sets, vanished) {
      if (sets.length + vanished.length === 0) return [];
      const names = [...sets.map(({ metadata }) => metadata.name), ...vanished];
      const labelSelector = vanished.length > 0 ? { matchExpressions: [OF_ANY_SET] } : sharedSelector(sets);
      const pods =
        (await mirrors?.read(rollout, formatSelector(labelSelector))) ??
        (await lists.list(Pods, { namespace: rollout.metadata.namespace, labelSelector }));
      return pods.filter(({ metadata }) => names.includes(parsePodName(metadata.name)?.setName ?? ''));
    },
    ownBudget: (rollout) =>
      client.get(PodDisruptionBudgets, { namespace: rollout.metadata.namespace, name: childName(rollout) }),
    userBudgets: (namespace) => lists.list(PodDisruptionBudgets, { namespace, labelSelector: NOT_OURS }),
    node: (name) =>
      client.get(Nodes, { name }).catch((error: unknown) => {
        if (hasCode(error, 403)) return unreadableNode(name);
        throw error;
      }),
  };
}

export async function readNodes(reader: Pick<Reader, 'node'>, pods: Pod[]): Promise<Map<string, Node>> {
  const names = new Set(pods.flatMap(({ spec }) => spec.nodeName ?? []));
  const nodes = await Promise.all([...names].map((name) => reader.node(name)));
  return new Map(nodes.flatMap((node) => (node ? [[node.metadata.name, node]] : [])));
}

/** Stands in for a node that may not be read. It has no labels, so it counts as a zone of its own. */
export function unreadableNode(name: string): Node {
  return { metadata: { name, uid: '', resourceVersion: '', creationTimestamp: '' } };
}

/** One selector for the pods of all the sets, because a single list shows every zone at the same instant. */
export function sharedSelector(sets: StatefulSet[]): LabelSelector {
  const labels = sets.map(({ spec }) => spec.selector.matchLabels ?? {});
  const shared = Object.keys(labels[0] ?? {}).filter((key) => labels.every((other) => Object.hasOwn(other, key)));
  const matchExpressions = shared.map((key) => {
    return { key, operator: 'In', values: [...new Set(labels.map((other) => other[key] ?? ''))] };
  });
  return { matchExpressions: [...matchExpressions, OF_ANY_SET] };
}
