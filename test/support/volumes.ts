// A cluster of real containers need not have a provisioner, so tests bring their own volumes.
import { Nodes } from '../../src/kube/resources.ts';
import { ZONE_LABEL } from '../../src/sandbox/simulation/nodes.ts';
import { Volumes } from '../../src/sandbox/simulation/volumes.ts';
import { client, ownedByNamespace } from './cluster.ts';

/**
 * Makes a hostPath volume for each claim that a StatefulSet will have, and so pins its pods to the zones in turn:
 * ordinal 0 to the first zone, 1 to the second, and so on. The claim template must name no storage class, or the one
 * given here. The volumes go with the namespace. Gives the zone of each ordinal.
 */
export async function createVolumes(
  namespace,
  { statefulSet, replicas, claim = 'data', size = '1Gi', storageClassName },
) {
  const nodes = await client.list(Nodes, { labelSelector: ZONE_LABEL });
  const nodeByZone = new Map(nodes.map(({ metadata }) => [metadata.labels[ZONE_LABEL], metadata.labels]));
  const zones = [...nodeByZone.keys()].sort((a, b) => a.localeCompare(b));
  const ownerReferences = await ownedByNamespace(namespace);
  return Promise.all(
    Array.from({ length: replicas }, async (_, ordinal) => {
      const zone = zones[ordinal % zones.length];
      const claimName = `${claim}-${statefulSet}-${ordinal}`;
      const name = `${namespace}-${claimName}`;
      // The node as well as the zone, since the files are on that node alone.
      const matchExpressions = [ZONE_LABEL, 'kubernetes.io/hostname'].map((key) => ({
        key,
        operator: 'In',
        values: [nodeByZone.get(zone)[key]],
      }));
      await client.create(Volumes, {
        metadata: { name, ownerReferences },
        spec: {
          storageClassName,
          capacity: { storage: size },
          accessModes: ['ReadWriteOnce'],
          claimRef: { namespace, name: claimName },
          hostPath: { path: `/var/lib/kubelet/test-volumes/${name}`, type: 'DirectoryOrCreate' },
          nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
        },
      });
      return zone;
    }),
  );
}
