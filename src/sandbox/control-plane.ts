import { KubeClient } from '../kube/client.ts';
import { writeCredentials, writeKubeconfig } from './credentials.ts';
import { Daemon } from './daemon.ts';
import { LOOPBACK } from './ports.ts';
import * as servers from './servers.ts';

export const SERVER_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;
export type ServerProgram = (typeof SERVER_PROGRAMS)[number];

export interface ControlPlaneOptions {
  folder: string;
  programs: Record<ServerProgram, string>;
  choosePort: () => Promise<number>;
  signal: AbortSignal;
  /** Hears of each server that ends after it has started, at `stop` too. */
  onEnd: (error: Error) => void;
}

const PORT_ATTEMPTS = 5;

/** The real servers of a sandbox. */
export class ControlPlane {
  readonly #options: ControlPlaneOptions;
  readonly #daemons = new Map<ServerProgram, Daemon>();

  constructor(options: ControlPlaneOptions) {
    this.#options = options;
  }

  get pids(): Partial<Record<ServerProgram, number>> {
    return Object.fromEntries([...this.#daemons].map(([program, daemon]) => [program, daemon.pid]));
  }

  /** Resolves once the API server is ready. */
  async startApi(): Promise<{ kubeconfig: string; client: KubeClient }> {
    const { folder, signal } = this.#options;
    const token = await writeCredentials(folder);
    const etcd = await this.#listen('etcd', servers.etcd, /ready to serve client requests/);
    const api = await this.#listen('kube-apiserver', (port) => servers.apiServer(port, etcd.port), /Serving securely/);
    const kubeconfig = await writeKubeconfig(folder, `https://${LOOPBACK}:${api.port}`, token);
    const client = KubeClient.connect({ kubeconfig });
    await api.daemon.until(() => isReady(client, signal), signal);
    return { kubeconfig, client };
  }

  startControllers(): void {
    void this.#spawn('kube-controller-manager', servers.controllerManager()).ended.then(this.#options.onEnd);
    void this.#spawn('kube-scheduler', servers.scheduler()).ended.then(this.#options.onEnd);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#daemons.values()].map((daemon) => daemon.stop()));
  }

  /** Only the server's own log proves that a port is its own, so nothing connects to the port before that. */
  async #listen(
    program: ServerProgram,
    invocation: (port: number) => servers.Invocation,
    listening: RegExp,
  ): Promise<{ daemon: Daemon; port: number }> {
    const { choosePort, signal, onEnd } = this.#options;
    for (let attempt = 1; ; attempt++) {
      const port = await choosePort();
      const daemon = this.#spawn(program, invocation(port));
      try {
        await daemon.until(() => daemon.hasLogged(listening), signal);
        void daemon.ended.then(onEnd);
        return { daemon, port };
      } catch (error) {
        await daemon.stop();
        if (attempt === PORT_ATTEMPTS || !daemon.hasLogged(/address already in use/)) throw error;
      }
    }
  }

  #spawn(program: ServerProgram, invocation: servers.Invocation): Daemon {
    const { folder, programs, signal } = this.#options;
    signal.throwIfAborted();
    const daemon = new Daemon(programs[program], { folder, ...invocation });
    this.#daemons.set(program, daemon);
    return daemon;
  }
}

function isReady(client: KubeClient, signal: AbortSignal): Promise<boolean> {
  return client.transport.send({ method: 'GET', path: '/readyz', signal }).then(
    (response) => response.resume().statusCode === 200,
    () => false,
  );
}
