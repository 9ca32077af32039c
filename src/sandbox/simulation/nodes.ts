import { toTime } from '../../base/time.ts';
import type { Manifest } from '../../kube/types.ts';

export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const ZONES = ['zone-a', 'zone-b', 'zone-c'] as const;
export const NODES = ZONES.flatMap((zone) => [1, 2].map((index) => ({ name: `${zone}-${index}`, zone })));

const CAPACITY = { pods: '6000', cpu: '10000', memory: '100Ti', 'ephemeral-storage': '100Ti' };

/** A node that stays Ready with no heartbeat, since the sandbox runs no controller that would miss one. */
export function nodeManifest({ name, zone }: { name: string; zone: string }, now: number): Manifest {
  const times = { lastHeartbeatTime: toTime(now), lastTransitionTime: toTime(now) };
  return {
    metadata: {
      name,
      labels: {
        [ZONE_LABEL]: zone,
        'kubernetes.io/hostname': name,
        'kubernetes.io/os': 'linux',
        'kubernetes.io/arch': 'amd64',
        'node-role.kubernetes.io/simulated': '',
      },
    },
    status: {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      // No address, so `kubectl logs` and `exec` fail at once instead of dialling whatever listens on this machine.
      nodeInfo: { kubeletVersion: 'simulated', operatingSystem: 'linux', architecture: 'amd64' },
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady', message: 'simulated', ...times }],
    },
  };
}
