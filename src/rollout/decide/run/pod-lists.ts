// The lists of pods that a run keeps.
import type { MethodName, Run } from '../../../api/rollout/status.ts';

export type Names = readonly string[];

/** The pods that waves have touched, for this change or one that it overtook. */
export function touchedBy(run: Run): string[] | undefined {
  return including(run.restartedEarlier, run.restarted, ...updatedByWaves(run));
}

export function updatedByWaves({ inPlace = {} }: Run): Names[] {
  return Object.entries(inPlace).flatMap(([method, pods]) => (method === 'Relabel' ? [] : [pods]));
}

export function recreatedBy({ restarted = [], inPlace = {} }: Run): string[] {
  const kept = new Set(Object.values(inPlace).flat());
  return restarted.filter((name) => !kept.has(name));
}

export function countMethods(run: Run): Record<string, number> {
  const lists = Object.entries({ ...run.inPlace, Recreate: recreatedBy(run) });
  return Object.fromEntries(lists.flatMap(([method, { length }]) => (length > 0 ? [[method, length]] : [])));
}

export function withMethod(inPlace: Run['inPlace'], method: MethodName, pods: Names): Run['inPlace'] {
  return { ...inPlace, [method]: including(inPlace?.[method], pods) ?? [] };
}

export function without(inPlace: Run['inPlace'], pods: Names): Run['inPlace'] {
  return (
    inPlace &&
    Object.fromEntries(
      Object.entries(inPlace).map(([method, names]) => [method, names.filter((name) => !pods.includes(name))]),
    )
  );
}

/** Each name once, in order. Status leaves an empty list out. */
export function including(...lists: (Names | undefined)[]): string[] | undefined {
  const names = new Set<string>();
  for (const list of lists) list?.forEach((name) => names.add(name));
  return names.size > 0 ? [...names] : undefined;
}
