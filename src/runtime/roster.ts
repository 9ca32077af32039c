import type { StatefulRollout } from '../api/rollout/resource.ts';
import { parseRolloutSpec } from '../api/rollout/spec.ts';
import type { KubeClient } from '../kube/client/client.ts';
import type { StatefulSet } from '../kube/types.ts';
import type { Roster } from '../members/roster.ts';
import { liveReader, readNodes } from './reader.ts';

/** Enough to tell which members are available, and where. It reads no config and no budget, and so needs few rights. */
export async function readRoster(
  client: KubeClient,
  rollout: StatefulRollout,
  ofSets?: StatefulSet[],
): Promise<Roster> {
  const reader = liveReader(client);
  const spec = parseRolloutSpec(rollout.spec);
  const sets = ofSets ?? (await reader.setsOf(rollout));
  const pods = await reader.pods(rollout, sets, []);
  return bareRoster({ rollout, spec, sets, pods, nodes: await readNodes(reader, pods) });
}

/** One that knows of no config and no budget. */
export function bareRoster(objects: Omit<Roster, 'config' | 'userBudgets'>): Roster {
  return { ...objects, userBudgets: [], config: { sources: [], missing: [], needsKey: false, hashes: new Map() } };
}
