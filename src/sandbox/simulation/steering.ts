// How users tell a simulated pod what to do.
import type { KubeObject } from '../../kube/types.ts';

export const ANNOTATIONS = {
  startup: 'sandbox.belay.dev/startup',
  shutdown: 'sandbox.belay.dev/shutdown',
  ready: 'sandbox.belay.dev/ready',
} as const;

const FAULTS = ['missing', 'crash', 'unready'] as const;
const DEFAULT_DELAY_MS = 50;

export type Fault = (typeof FAULTS)[number];

/** Only the tag counts: a repository may be called anything. */
export function faultOf(image = ''): Fault | undefined {
  const tag = /:([^:/]+)$/.exec(image.replace(/@.*/, ''))?.[1] ?? '';
  return FAULTS.find((fault) => tag.includes(fault));
}

export function delayOf(pod: KubeObject, step: 'startup' | 'shutdown'): number {
  const value = pod.metadata.annotations?.[ANNOTATIONS[step]] ?? '';
  return isDelay(value) ? Number(value) : DEFAULT_DELAY_MS;
}

export function isHeldUnready(pod: KubeObject): boolean {
  return pod.metadata.annotations?.[ANNOTATIONS.ready] === 'false';
}

/** Says what is wrong with each annotation that is ignored. */
export function ignoredAnnotations(pod: KubeObject): string[] {
  const annotations = pod.metadata.annotations ?? {};
  return [ANNOTATIONS.startup, ANNOTATIONS.shutdown]
    .filter((name) => annotations[name] !== undefined && !isDelay(annotations[name]))
    .map((name) => `Ignoring ${name}: it must be a whole number of milliseconds, such as "2000".`);
}

function isDelay(value: string): boolean {
  return /^\d+$/.test(value);
}
