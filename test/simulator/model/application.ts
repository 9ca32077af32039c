import { SECRET } from '../conduct-referee.ts';

const HOOK_MS = 100;
const PASSED = { kind: 'Passed' };
const REFUSED = { kind: 'Refused', cause: 'it answered 503', answer: { text: SECRET } };

/** What the pods answer to gates, hooks and leader checks, and what those calls do to them. */
export class Application {
  /** Calls that time out, as `{ path, name }`. */
  outages = new Set();
  #world;

  constructor(world) {
    this.#world = world;
  }

  hasOutage(path, name) {
    return [...this.outages].some((outage) => outage.path === path && outage.name === name);
  }

  answer(operator, path, { metadata }, parties) {
    const { workload, referee } = this.#world;
    const pod = workload.pods.get(metadata.name);
    // What keeps a pod from answering its gate keeps it from reloading too.
    const like = path === '/reload' ? '/gate' : path;
    const isOut = this.hasOutage(like, metadata.name);
    const isThere = pod?.uid === metadata.uid && pod.started && !pod.crashing && !workload.lostNodes.has(pod.name);
    const verdict =
      isThere && !isOut ? this.#serve(operator, path, pod, parties) : { kind: 'Failed', cause: 'no answer within 10s' };
    referee.called(operator, path, { ...metadata, zone: parties.pod.zone }, verdict.kind);
    return verdict;
  }

  #serve(operator, path, pod, { successor }) {
    const { workload, layout, referee, clock } = this.#world;
    switch (path) {
      case '/gate':
        return workload.failsGate(pod) ? REFUSED : PASSED;
      case '/leader':
        return workload.leader === pod ? PASSED : REFUSED;
      case '/reload':
        workload.update(pod, { config: pod.mounted });
        // Belay cannot know of it before the pod shows it.
        if (pod.crashing) referee.surprise();
        return PASSED;
      case '/pending':
        return this.#world.inPlace.needsRestart(pod) ? PASSED : REFUSED;
      case '/zone':
        return { ...PASSED, answer: { text: pod.zone } };
      case '/handover': {
        const heir = workload.pods.get(successor.name);
        clock.after(HOOK_MS, () => heir?.ready && workload.leader === pod && workload.lead(heir));
        return PASSED;
      }
      case '/beforePod':
        if (layout.hooks !== 'unreadying') return PASSED;
        if (pod.ready) referee.takingDown(operator, pod, 'hook');
        workload.update(pod, { outOfService: true });
        return PASSED;
      case '/afterPod':
        if (pod.outOfService) workload.update(pod, { outOfService: false });
        return PASSED;
      default:
        return PASSED;
    }
  }
}
