import { createHash } from 'node:crypto';
import type { Container } from '../../kube/types.ts';
import { faultOf } from './steering.ts';

interface Terminated {
  exitCode: number;
  reason: string;
  startedAt: string;
  finishedAt: string;
}

interface State {
  waiting?: { reason: string; message?: string };
  running?: { startedAt: string };
  terminated?: Terminated;
}

export interface ContainerStatus {
  name: string;
  image: string;
  imageID: string;
  containerID?: string;
  ready: boolean;
  started: boolean;
  restartCount: number;
  state: State;
  lastState: State;
}

export interface Circumstances {
  podUid: string;
  now: string;
  previous: ContainerStatus | undefined;
  /** Whether it ends by itself, as an init container and a Job's do. */
  finishes: boolean;
  /** Whether it is tried again after a crash. */
  restarts: boolean;
  heldUnready: boolean;
  /** What its environment lacks. */
  configError: string | undefined;
}

export function waiting({ name, image = '' }: Container, reason: string, message?: string): ContainerStatus {
  const state = { waiting: { reason, message } };
  return { name, image, imageID: '', ready: false, started: false, restartCount: 0, state, lastState: {} };
}

/** The status of a container whose turn to run has come. */
export function launched(container: Container, circumstances: Circumstances): ContainerStatus {
  const { previous, heldUnready, configError } = circumstances;
  const { image = '' } = container;
  const fault = faultOf(image);
  const lastRun = previous?.containerID === undefined ? undefined : previous;
  if (fault === 'missing') {
    const pulling = waiting(container, 'ImagePullBackOff', `Back-off pulling image "${image}"`);
    return lastRun ? { ...lastRun, state: pulling.state, image, ready: false, started: false } : pulling;
  }
  if (!lastRun && configError) return waiting(container, 'CreateContainerConfigError', configError);
  // Changing the image of a pod in place restarts that container.
  const run =
    lastRun?.image === image ? lastRun : newRun(container, lastRun ? lastRun.restartCount + 1 : 0, circumstances);
  return { ...run, ready: run.started && fault !== 'unready' && !heldUnready };
}

function newRun({ name, image = '' }: Container, restartCount: number, circumstances: Circumstances): ContainerStatus {
  const { podUid, now, finishes, restarts } = circumstances;
  const fault = faultOf(image);
  const run = {
    name,
    image,
    imageID: imageIdOf(image),
    containerID: `simulated://${sha256(`${podUid}/${name}/${restartCount}`)}`,
    ready: false,
    started: false,
    restartCount,
    lastState: {},
  };
  if (fault === 'crash') {
    const crashed = { terminated: exit(1, now, now) };
    const state = { waiting: { reason: 'CrashLoopBackOff', message: `back-off restarting failed container=${name}` } };
    return restarts
      ? { ...run, state, lastState: crashed, restartCount: restartCount + 1 }
      : { ...run, state: crashed };
  }
  if (finishes && fault !== 'unready') return { ...run, state: { terminated: exit(0, now, now) } };
  return { ...run, state: { running: { startedAt: now } }, started: true };
}

function imageIdOf(image: string): string {
  const [reference = '', digest = `sha256:${sha256(image)}`] = image.split('@');
  return `${reference.replace(/:[^:/]+$/, '')}@${digest}`;
}

export function stopped(status: ContainerStatus, now: string): ContainerStatus {
  const { running } = status.state;
  const state = running ? { terminated: exit(0, running.startedAt, now) } : status.state;
  return { ...status, state, ready: false, started: false };
}

function exit(exitCode: number, startedAt: string, finishedAt: string): Terminated {
  return { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error', startedAt, finishedAt };
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
