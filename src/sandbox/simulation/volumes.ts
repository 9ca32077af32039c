import { clusterWide, namespaced } from '../../kube/resources.ts';
import type { KubeObject, Manifest } from '../../kube/types.ts';
import { ZONE_LABEL } from './nodes.ts';

export interface Claim extends KubeObject {
  spec: {
    storageClassName: string;
    volumeName?: string;
    volumeMode?: string;
    accessModes: string[];
    resources: { requests: { storage: string } };
  };
  status?: { phase?: string; capacity?: { storage?: string } };
}

export interface Volume extends KubeObject {
  spec: { csi?: { driver: string }; persistentVolumeReclaimPolicy?: string };
  status?: { phase?: string };
}

export const Claims = namespaced<Claim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
export const Volumes = clusterWide<Volume>('v1', 'PersistentVolume', 'persistentvolumes');
export const StorageClasses = clusterWide<KubeObject & { reclaimPolicy?: string }>(
  'storage.k8s.io/v1',
  'StorageClass',
  'storageclasses',
);

export const PROVISIONER = 'sandbox.belay.dev';

const SIMULATED = { provisioner: PROVISIONER, volumeBindingMode: 'WaitForFirstConsumer' };

export const STORAGE_CLASSES: Manifest[] = [
  {
    metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    ...SIMULATED,
    allowVolumeExpansion: true,
  },
  { metadata: { name: 'fixed' }, ...SIMULATED, allowVolumeExpansion: false },
];

export function volumeFor(claim: Claim, reclaimPolicy: string | undefined, zone: string | undefined): Manifest {
  const { name, namespace, uid } = claim.metadata;
  const { storageClassName, accessModes, volumeMode, resources } = claim.spec;
  const inZone = { matchExpressions: [{ key: ZONE_LABEL, operator: 'In', values: [zone] }] };
  return {
    metadata: { name: `pvc-${uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': PROVISIONER } },
    spec: {
      storageClassName,
      accessModes,
      volumeMode,
      capacity: { storage: resources.requests.storage },
      claimRef: { apiVersion: 'v1', kind: Claims.kind, namespace, name, uid },
      csi: { driver: PROVISIONER, volumeHandle: uid },
      persistentVolumeReclaimPolicy: reclaimPolicy ?? 'Delete',
      nodeAffinity: zone === undefined ? undefined : { required: { nodeSelectorTerms: [inZone] } },
    },
  };
}
