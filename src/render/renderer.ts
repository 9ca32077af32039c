import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { ExplainedError } from '../kube/errors.ts';
import { scoped } from '../kube/time.ts';
import { EXCEEDED, type Job, LIMITS, type Progress, type Render, type Reply } from './job.ts';

const MAX_WORKERS = 4;
const IDLE_MS = 10_000;
/** A worker stops by itself in time, unless a single step is slow. This also covers its start on a busy machine. */
const KILL_AFTER_MS = (LIMITS.seconds + 10) * 1000;

/**
 * Renders templates in worker processes that have no environment and may read no file but their own program.
 * Threads would not do: one allocation far past a thread's heap limit aborts the whole process.
 */
export class Renderer {
  readonly #signal: AbortSignal;
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;

  /** The workers end when the signal aborts. Idle ones never keep a program from ending. */
  constructor(signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#idle.forEach((_, worker) => this.#retire(worker)), { once: true });
  }

  readonly render: Render = async (job) => {
    if (Object.keys(job.templates).length === 0) return { kind: 'Rendered', instances: job.instances.map(() => ({})) };
    if (this.#busy < MAX_WORKERS) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const reply = await this.#run(job);
      if (reply.kind === 'Failed') return reply;
      const instances = reply.instances.map((files) =>
        Object.fromEntries(files.map(([file, index]) => [file, reply.contents[index] ?? ''])),
      );
      return { kind: 'Rendered', instances };
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  };

  async #run(job: Job): Promise<Reply> {
    this.#signal.throwIfAborted();
    const [worker = this.#start()] = this.#idle.keys();
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    let reply: Reply | undefined;
    try {
      reply = await scoped({ parent: this.#signal, timeoutMs: KILL_AFTER_MS }, (signal) => ask(worker, job, signal));
      this.#signal.throwIfAborted();
      return reply;
    } finally {
      const isSound = reply && (reply.kind === 'Rendered' || reply.cause === 'Template') && !this.#signal.aborted;
      if (isSound) this.#idle.set(worker, setTimeout(() => this.#retire(worker), IDLE_MS).unref());
      else this.#retire(worker);
    }
  }

  #start(): ChildProcess {
    // Run from source, as in tests, there is only the last build's worker.
    const folder = import.meta.url.endsWith('.ts') ? '../../dist/' : './';
    const program = fileURLToPath(new URL(`${folder}render-worker.cjs`, import.meta.url));
    const permission = process.allowedNodeEnvironmentFlags.has('--permission') ? '' : 'experimental-';
    const execArgv = [
      `--max-old-space-size=${LIMITS.heapMiB}`,
      `--${permission}permission`,
      `--allow-fs-read=${program}`,
      '--disallow-code-generation-from-strings',
    ];
    const worker = fork(program, { execArgv, env: {}, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    worker.on('error', () => this.#retire(worker)).on('exit', () => this.#retire(worker));
    worker.unref();
    worker.channel?.unref();
    return worker;
  }

  #retire(worker: ChildProcess): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    worker.kill('SIGKILL');
  }
}

function ask(worker: ChildProcess, job: Job, signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    let file: string | undefined;
    const onMessage = (message: Progress | Reply): void => {
      if (message.kind === 'Progress') file = message.file;
      else resolve(message);
    };
    const onError = ({ message }: Error): void => reject(new ExplainedError(`The template worker failed: ${message}.`));
    const onClose = (code: number | null, killer: string | null): void => {
      // V8 aborts when its heap is full.
      const isOutOfHeap = killer === 'SIGABRT' || killer === 'SIGTRAP' || code === 134;
      if (isOutOfHeap) resolve({ kind: 'Failed', cause: 'Memory', file, message: EXCEEDED.Memory });
      else onError(new Error(`it ended with ${killer ?? `exit code ${code}`}`));
    };
    worker.on('message', onMessage).on('error', onError).on('close', onClose);
    signal.addEventListener('abort', () => {
      worker.off('message', onMessage).off('error', onError).off('close', onClose);
      resolve({ kind: 'Failed', cause: 'Time', file, message: EXCEEDED.Time });
    });
    worker.send(job);
  });
}
