export const RESOURCES = ['rollouts', 'sets', 'pods', 'budgets', 'config'];

/** What the API server holds: objects by resource and name, which are replaced and never edited. */
export class Store {
  objects = Object.fromEntries(RESOURCES.map((resource) => [resource, new Map()]));
  watchers = new Set();
  #version = 0;

  get(resource, name) {
    return this.objects[resource].get(name);
  }

  list(resource) {
    return [...this.objects[resource].values()];
  }

  put(resource, object) {
    const stored = { ...object, metadata: { ...object.metadata, resourceVersion: String(++this.#version) } };
    this.objects[resource].set(stored.metadata.name, stored);
    for (const watcher of this.watchers) watcher(resource, stored.metadata.name, stored);
  }

  remove(resource, name) {
    this.objects[resource].delete(name);
    for (const watcher of this.watchers) watcher(resource, name, undefined);
  }
}
