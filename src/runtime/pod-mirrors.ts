// A list of a large rollout's pods before each wave would make its cost quadratic. A mirror is as fresh, and reads one pod.
import { randomUUID } from 'node:crypto';
import { MARK_ANNOTATION } from '../api/rollout/names.ts';
import type { StatefulRollout } from '../api/rollout/resource.ts';
import { pause } from '../base/time.ts';
import { Reflector, type ReflectorOptions } from '../kube/cache/reflector.ts';
import type { KubeClient } from '../kube/client/client.ts';
import { isSameJson } from '../kube/content.ts';
import { ApiError } from '../kube/errors.ts';
import { keyOf } from '../kube/objects.ts';
import { Pods } from '../kube/resources.ts';
import type { Pod } from '../kube/types.ts';
import { namesOf } from '../members/member.ts';

/** Up to here, a list costs no more than a write does. */
const MAX_LISTED_PODS = 20;
/** A watch that is later than this would cost a wave more than a list does. */
const MARK_PATIENCE_MS = 1000;

/** Keeps a mirror for each large rollout, for as long as it is rolling. */
export class PodMirrors {
  readonly #client: KubeClient;
  readonly #rollouts: Reflector<StatefulRollout>;
  readonly #options: ReflectorOptions<Pod>;
  readonly #mirrors = new Map<string, Mirror>();

  constructor(client: KubeClient, rollouts: Reflector<StatefulRollout>, options: ReflectorOptions<Pod>) {
    this.#client = client;
    this.#rollouts = rollouts;
    this.#options = options;
    rollouts.onChange((rollout, _previous, metadata) => {
      if (!needsMirror(rollout)) this.#stop(keyOf(metadata));
    });
  }

  /** What a list would give now. Undefined if it takes a list to know. */
  async read({ metadata, status }: StatefulRollout, labelSelector: string): Promise<Pod[] | undefined> {
    const key = keyOf(metadata);
    const mirror = this.#mirrors.get(key);
    if (mirror?.labelSelector === labelSelector) return mirror.catchUp(namesOf(status?.current?.wave?.pods));
    this.#stop(key);
    if (needsMirror(this.#rollouts.get(metadata)))
      this.#mirrors.set(
        key,
        new Mirror(this.#client, { ...this.#options, namespace: metadata.namespace, labelSelector }),
      );
    return undefined;
  }

  stopAll(): void {
    for (const key of this.#mirrors.keys()) this.#stop(key);
  }

  #stop(key: string): void {
    this.#mirrors.get(key)?.stop();
    this.#mirrors.delete(key);
  }
}

/** Were a mark to wake the rollout that made it, the next could follow for ever. */
export function isOnlyMarked(current: Pod | undefined, previous: Pod | undefined): boolean {
  const unmarked = ({ metadata, ...rest }: Pod): object => {
    const annotations = { ...metadata.annotations, [MARK_ANNOTATION]: '' };
    return { ...rest, metadata: { ...metadata, annotations, resourceVersion: '' } };
  };
  if (!current || !previous || markOf(current) === markOf(previous)) return false;
  return isSameJson(unmarked(current), unmarked(previous));
}

/** Whole pods, from a watch of their own. */
class Mirror {
  readonly labelSelector: string;
  readonly #client: KubeClient;
  readonly #pods: Reflector<Pod>;
  readonly #stopped = new AbortController();
  readonly #awaitedMarks = new Map<string | undefined, AbortController>();

  constructor(client: KubeClient, options: ReflectorOptions<Pod> & { labelSelector: string }) {
    const trim = (pod: Pod): Pod => ({ ...pod, metadata: { ...pod.metadata, managedFields: undefined } });
    this.labelSelector = options.labelSelector;
    this.#client = client;
    this.#pods = new Reflector(client, Pods, { ...options, trim });
    this.#pods.onChange((pod) => this.#awaitedMarks.get(markOf(pod))?.abort());
    // One that cannot start has no pod to mark. The list that is then made reports the fault.
    this.#pods.start(this.#stopped.signal).catch(() => this.stop());
  }

  stop(): void {
    this.#stopped.abort();
  }

  /**
   * Writes a mark on a pod that is not `busy`, and waits for it to come back. A watch keeps the order of writes, so the
   * pods are then as new as that write. Undefined if the mark was refused, or is late.
   */
  async catchUp(busy: string[]): Promise<Pod[] | undefined> {
    const pod = podToMark(this.#pods.list(), busy);
    if (!pod || this.#stopped.signal.aborted) return undefined;
    const [mark, seen] = [randomUUID(), new AbortController()];
    this.#awaitedMarks.set(mark, seen);
    try {
      const metadata = { uid: pod.metadata.uid, annotations: { [MARK_ANNOTATION]: mark } };
      await this.#client.patch(Pods, pod.metadata, { metadata });
      await pause(MARK_PATIENCE_MS, seen.signal);
      return seen.signal.aborted ? this.#pods.list() : undefined;
    } catch (error) {
      if (error instanceof ApiError) return undefined;
      throw error;
    } finally {
      this.#awaitedMarks.delete(mark);
    }
  }
}

function needsMirror(rollout: StatefulRollout | undefined): boolean {
  const { current, phase, pods = 0 } = rollout?.status ?? {};
  return current !== undefined && (phase === 'Progressing' || phase === 'Waiting') && pods > MAX_LISTED_PODS;
}

/** One that is marked already, so that few ever are. Or else the youngest, which is likely to be there to stay. */
function podToMark(pods: Pod[], busy: string[]): Pod | undefined {
  const free = pods.filter(({ metadata }) => !metadata.deletionTimestamp && !busy.includes(metadata.name));
  const byAge = ({ metadata: a }: Pod, { metadata: b }: Pod): number =>
    Date.parse(b.creationTimestamp) - Date.parse(a.creationTimestamp);
  return free.find(markOf) ?? free.sort(byAge)[0];
}

function markOf(pod: Pod | undefined): string | undefined {
  return pod?.metadata.annotations?.[MARK_ANNOTATION];
}
