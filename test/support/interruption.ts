// Kills a client, as far as the cluster can tell, after any one of its writes.
import { KubeClient } from '../../src/kube/client.ts';
import { Transport } from '../../src/kube/transport.ts';

class DoomedTransport extends Transport {
  writes = [];
  death = new AbortController();
  #queue = Promise.resolve();
  #allowed;

  constructor(connection, allowed) {
    super(connection);
    this.#allowed = allowed;
  }

  send(request) {
    if (!isWrite(request)) return this.#sendIfAlive(request);
    // One at a time, so that exactly the allowed number arrive.
    const sent = this.#queue.then(async () => {
      const response = await this.#sendIfAlive(request);
      if (response.statusCode < 300) this.writes.push(`${request.method} ${request.path}`);
      if (this.writes.length < this.#allowed) return response;
      // The write has happened, and the client never learns of it.
      response.resume();
      this.death.abort(new Error(`Killed after ${this.writes.at(-1)}`));
      throw this.death.signal.reason;
    });
    this.#queue = sent.catch(() => {});
    return sent;
  }

  async #sendIfAlive(request) {
    this.death.signal.throwIfAborted();
    return super.send(request);
  }
}

/** Dry runs change nothing, and how often a lease is renewed depends on the clock. */
function isWrite({ method, query, body = '' }) {
  const isRenewal = body.includes('"path":"/spec/renewTime"');
  return method !== 'GET' && !query?.dryRun && !body.includes('"dryRun":["All"]') && !isRenewal;
}

/** Runs `work` with a client that dies after its `count`th write. Gives the writes that arrived, and if it died. */
export async function killAfter(count, { transport: { connection } }, work) {
  const transport = new DoomedTransport(connection, count);
  try {
    await work(new KubeClient(transport, transport.death.signal));
  } catch (error) {
    if (!transport.death.signal.aborted) throw error;
  } finally {
    await transport.close();
  }
  return { writes: transport.writes, killed: transport.death.signal.aborted };
}

/**
 * Runs `scenario` for a death after the first write, the second, and so on until the work outlives its allowance. It
 * gives the writes of that whole run. The scenario makes its own objects, calls `doomed(work)` once, then checks.
 *
 *     await afterEachWrite(client, async (doomed) => {
 *       const namespace = await setUp();
 *       await doomed((dying) => change(dying, namespace));
 *       await change(client, namespace);
 *       ...
 *     });
 */
export async function afterEachWrite(client, scenario, { concurrency = 4 } = {}) {
  let next = 1;
  let whole;
  let failure;
  const worker = async () => {
    while (!whole && !failure) {
      const count = next++;
      let outcome;
      try {
        await scenario(async (work) => (outcome = await killAfter(count, client, work)));
        if (!outcome.killed) whole = outcome.writes;
      } catch (cause) {
        failure ??= new Error(`With a death after write ${count} (${outcome?.writes.at(-1)}): ${String(cause)}`, {
          cause,
        });
      }
    }
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  if (failure) throw failure;
  return whole;
}
