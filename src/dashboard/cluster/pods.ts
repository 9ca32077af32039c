import { scoped, untilAborted } from '../../base/time.ts';
import { Reflector } from '../../kube/cache/reflector.ts';
import type { KubeClient } from '../../kube/client/client.ts';
import { Pods } from '../../kube/resources.ts';
import { formatSelector } from '../../kube/selector.ts';
import type { Pod, StatefulSet } from '../../kube/types.ts';
import { remembered } from '../../runtime/abilities.ts';
import { sharedSelector } from '../../runtime/reader.ts';
import { trimPod } from '../../runtime/trim.ts';
import type { Following } from '../stream.ts';
import { WATCH_SECONDS } from './copy.ts';
import { mayFollow } from './reach.ts';

interface Watch {
  labelSelector: string;
  pods: Reflector<Pod>;
  end: () => void;
}

/**
 * Follows the pods of one rollout, for as long as a page shows it. A copy of all the cluster's would dwarf the rest.
 * What it gives finds the pods of the rollout's sets, or undefined if the user may not list and watch them.
 */
export function podFollower(
  client: KubeClient,
  namespace: string,
  following: Following,
): (sets: StatefulSet[]) => Promise<Pod[] | undefined> {
  const isAllowed = remembered(WATCH_SECONDS * 1000, () => mayFollow(client, Pods, namespace));
  const open = (labelSelector: string): Promise<Watch> =>
    new Promise((resolve, reject) => {
      const pods = new Reflector(client, Pods, {
        namespace,
        labelSelector,
        trim: trimPod,
        watchSeconds: WATCH_SECONDS,
      });
      pods.onChange(following.notify);
      scoped({ parent: following.signal }, async (signal, end) => {
        await pods.start(signal);
        resolve({ labelSelector, pods, end });
        await untilAborted(signal);
      }).catch(reject);
    });
  let watch: Watch | undefined;
  return async (sets) => {
    const wanted = sets.length > 0 && (await isAllowed(namespace)) ? formatSelector(sharedSelector(sets)) : undefined;
    if (wanted !== watch?.labelSelector) {
      const next = wanted === undefined ? undefined : await open(wanted);
      watch?.end();
      watch = next;
    }
    return sets.length > 0 ? watch?.pods.list() : [];
  };
}
