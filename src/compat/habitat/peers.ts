// The one address through which all supervisors of a namespace find each other.
import { controllerReference } from '../../kube/objects.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { ConfigMap, Manifest, OwnerReference, Pod } from '../../kube/types.ts';
import { isReady } from '../../workload/pod.ts';
import { HABITAT_LABELS, type Habitat, Habitats, PEER_FILE } from './resource.ts';

export function isPeerFile({ metadata }: ConfigMap): boolean {
  return matchesSelector({ matchLabels: HABITAT_LABELS }, metadata.labels);
}

/** The present address stays while it is good, since a change reaches pods only slowly. */
export function choosePeer(current: string | undefined, pods: Pod[]): string {
  const addresses = pods
    .filter(isReady)
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .flatMap(({ status }) => status?.podIP ?? []);
  return addresses.find((address) => address === current) ?? addresses[0] ?? '';
}

export function newPeerFile(habitat: Habitat): Manifest {
  const { namespace } = habitat.metadata;
  return {
    metadata: { name: PEER_FILE, namespace, labels: HABITAT_LABELS, ownerReferences: [sharedBy(habitat)] },
    data: { [PEER_FILE]: '' },
  };
}

/** A merge patch, or undefined if none is due. Every Habitat owns the file, so that it goes only with the last. */
export function peerFilePatch(
  { metadata, data }: ConfigMap,
  habitats: Habitat[],
  pods: Pod[],
): { metadata: object; data: Record<string, string> } | undefined {
  const { ownerReferences: owners = [], resourceVersion } = metadata;
  const newcomers = habitats.filter((habitat) => !owners.some(({ uid }) => uid === habitat.metadata.uid));
  const address = choosePeer(data?.[PEER_FILE], pods);
  if (newcomers.length === 0 && address === data?.[PEER_FILE]) return undefined;
  return {
    metadata: { resourceVersion, ownerReferences: [...owners, ...newcomers.map(sharedBy)] },
    data: { [PEER_FILE]: address },
  };
}

function sharedBy(habitat: Habitat): OwnerReference {
  return { ...controllerReference(Habitats, habitat), controller: undefined };
}
