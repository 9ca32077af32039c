/** How long an event waits for its write before it happens anyway. */
const PATIENCE_MS = 10_000;
const OF_REQUESTS = ['failRequest', 'crash', 'delayRequest'];

/** Makes a history's events happen, one after another. Every fault ends by itself. */
export class Script {
  #world;
  #remaining = [];
  #armed;
  #unfinished = 0;
  #dice;

  constructor(world) {
    this.#world = world;
    this.#dice = world.layout.dice;
  }

  get isOver() {
    return this.#unfinished === 0;
  }

  start(first, events) {
    this.#remaining = [...events];
    this.#happen(first);
  }

  latency() {
    this.#dice = (this.#dice * 48_271) % 2_147_483_647;
    return this.#dice % 16 === 0 ? this.#world.layout.slowMs : 0;
  }

  /** Called ahead of each of the operator's writes. It gives the fault that befalls that write, if any. */
  beforeWrite() {
    const armed = this.#armed;
    if (!armed || armed.writes-- > 0) return undefined;
    this.#armed = undefined;
    this.#happen(armed.event, true);
    return OF_REQUESTS.includes(armed.event.kind) ? armed.event : undefined;
  }

  crash(ms) {
    if (this.#world.operator.signal.aborted) return;
    this.#world.operator.kill();
    this.#later(ms, () => this.#world.startOperator());
  }

  #scheduleNext() {
    const next = this.#remaining.shift();
    if (!next) return;
    this.#later(next.afterMs, () => {
      if (next.writes === undefined && !OF_REQUESTS.includes(next.event.kind)) return this.#happen(next.event);
      const armed = { ...next };
      this.#armed = armed;
      return this.#later(PATIENCE_MS, () => {
        if (this.#armed !== armed) return;
        this.#armed = undefined;
        this.#happen(next.event);
      });
    });
  }

  #later(ms, run = () => {}) {
    this.#unfinished++;
    this.#world.clock.after(ms, () => {
      this.#unfinished--;
      run();
    });
  }

  #happen(event, isAtWrite) {
    const { user, operator, referee, cluster, note } = this.#world;
    const { kind, ms = 1000 } = event;
    note(() => `${JSON.stringify(event)}${isAtWrite ? ', ahead of a write' : ''}`);
    this.#scheduleNext();
    if ('service' in event) return this.#toService(event, [...user.wishes.values()][event.service % user.wishes.size]);
    if (kind === 'failHooks') cluster.hooksFail = true;
    else referee.operatorHindered(ms);
    if (kind === 'lagWatch') operator.lag(event.resource, ms);
    if (kind === 'crash' && !isAtWrite) this.crash(ms);
    return this.#later(ms, () => kind === 'failHooks' && (cluster.hooksFail = false));
  }

  #toService(event, wish) {
    const { user, cluster, referee } = this.#world;
    const changes = user.changesFor(event, wish);
    if (changes) return user.change(changes);
    if (event.kind === 'removeService') {
      if (wish.isRemoved) return undefined;
      user.remove(wish);
      return this.#later(event.ms, () => user.change([[wish, { isRemoved: false }]]));
    }
    const pods = cluster.podsOf(wish.name);
    const pod = pods[event.pod % pods.length];
    if (!pod) return undefined;
    referee.surprise();
    if (event.kind === 'losePod') return cluster.stop(pod.name);
    cluster.update(pod, { probeFails: true });
    return this.#later(event.ms, () => cluster.update(pod, { probeFails: false }));
  }
}
