// To answer a list by label, the API server may read the whole namespace. Many at once would read it many times over.
import type { Resource } from '../resources.ts';
import { matchesSelector, requirements } from '../selector.ts';
import type { KubeObject, LabelSelector } from '../types.ts';
import type { KubeClient } from './client.ts';

export interface Selection {
  namespace: string | undefined;
  labelSelector: LabelSelector;
}

export interface Lister {
  list<T extends KubeObject>(resource: Resource<T>, selection: Selection): Promise<T[]>;
}

interface Asker {
  selector: LabelSelector;
  answer: (objects: KubeObject[] | Promise<KubeObject[]>) => void;
}

/** It keeps the address short, and the answer small. */
const MAX_ASKERS = 25;

/**
 * Lists that differ only in the values of labels go one at a time, and those that had to wait share a request.
 * Each is still sent after it was asked for, and so is as fresh as one of its own.
 */
export class SharedLists implements Lister {
  readonly #client: Lister;
  readonly #lines = new Map<string, Asker[]>();

  constructor(client: Pick<KubeClient, 'list'>) {
    this.#client = client;
  }

  list<T extends KubeObject>(resource: Resource<T>, { namespace, labelSelector: selector }: Selection): Promise<T[]> {
    const shape = requirements(selector).map((each) => (each.operator === 'In' ? each.key : each));
    const key = JSON.stringify([resource.plural, namespace, shape]);
    return new Promise((resolve) => {
      const asker = { selector, answer: resolve as Asker['answer'] };
      const line = this.#lines.get(key);
      if (line) line.push(asker);
      else void this.#serve(key, [asker], (labelSelector) => this.#client.list(resource, { namespace, labelSelector }));
    });
  }

  async #serve(key: string, line: Asker[], list: (selector: LabelSelector) => Promise<KubeObject[]>): Promise<void> {
    this.#lines.set(key, line);
    while (line.length > 0) {
      const askers = line.splice(0, MAX_ASKERS);
      const request = list(unionOf(askers.map(({ selector }) => selector)));
      const objects = await request.catch(() => undefined);
      for (const { selector, answer } of askers) {
        if (askers.length === 1) answer(request);
        // One selector that the server refuses must not fail the others.
        else answer(objects?.filter(({ metadata }) => matchesSelector(selector, metadata.labels)) ?? list(selector));
      }
    }
    this.#lines.delete(key);
  }
}

/** Of selectors of one shape: one that matches all that any of them does. */
function unionOf(selectors: LabelSelector[]): LabelSelector {
  const all = selectors.map(requirements);
  const matchExpressions = all[0]?.map((first, index) =>
    first.operator === 'In'
      ? { ...first, values: [...new Set(all.flatMap((each) => each[index]?.values ?? []))] }
      : first,
  );
  return { matchExpressions };
}
