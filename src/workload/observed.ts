import type { KubeClient } from '../kube/client.ts';
import { ExplainedError } from '../kube/errors.ts';
import type { Resource } from '../kube/resources.ts';
import type { KubeObject } from '../kube/types.ts';
import { waitFor } from '../kube/wait.ts';

type Observable = KubeObject & { status?: { observedGeneration?: number } };

export function isObserved({ metadata, status }: Observable): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}

/** Gives the object once its controller has seen its latest spec. */
export async function awaitObserved<T extends Observable>(
  client: KubeClient,
  resource: Resource<T>,
  object: T,
): Promise<T> {
  if (isObserved(object)) return object;
  const { uid, generation = 0 } = object.metadata;
  const isSettled = (it: T | undefined): boolean =>
    it?.metadata.uid !== uid || ((it.metadata.generation ?? 0) >= generation && isObserved(it));
  return stillThere(resource, object, await waitFor(client, resource, object.metadata, isSettled));
}

export async function reread<T extends KubeObject>(client: KubeClient, resource: Resource<T>, object: T): Promise<T> {
  return stillThere(resource, object, await client.get(resource, object.metadata));
}

function stillThere<T extends KubeObject>({ kind }: Resource, { metadata }: T, current: T | undefined): T {
  if (current?.metadata.uid === metadata.uid) return current;
  throw new ExplainedError(`${kind} ${metadata.name} was deleted by someone else meanwhile.`);
}
