import type { Action } from '../api/action.ts';
import type { RolloutSpec } from '../api/rollout/spec.ts';
import { parseDuration } from '../base/duration.ts';
import { windowProblem } from '../base/windows.ts';
import type { Turn } from '../base/workers/pool.ts';
import { variablesOf } from './answer.ts';
import { checkExpression } from './expression.ts';
import type { Grants } from './kind.ts';
import { kindOf } from './kinds.ts';
import { placeholderProblem, type Role, ROLES } from './placeholders.ts';

interface Use {
  field: string;
  action: Action | undefined;
  roles: readonly Role[];
}

type Options = Turn & Grants;

// Every event of a rollout's pods has its spec checked again.
const soundUnder = new WeakMap<RolloutSpec, Grants>();

/** The first fault in a spec's actions or windows, with its field. Finding it now spares a rollout from failing halfway. */
export async function findSpecProblem(spec: RolloutSpec, options: Options): Promise<string | undefined> {
  const grants = soundUnder.get(spec);
  if (grants && grants.allowExec === options.allowExec && grants.prometheus === options.prometheus) return undefined;
  const problem = await checkSpec(spec, options);
  if (!problem) soundUnder.set(spec, { allowExec: options.allowExec, prometheus: options.prometheus });
  return problem;
}

async function checkSpec(spec: RolloutSpec, options: Options): Promise<string | undefined> {
  if (spec.preflight?.command && !options.allowExec) {
    return 'spec.preflight.command is off; remove it, or start the operator with --allow-exec.';
  }
  if (spec.monitor && parseDuration(spec.monitor.interval) < 1000) return 'spec.monitor.interval must be at least 1s.';
  for (const [index, window] of (spec.windows ?? []).entries()) {
    const problem = windowProblem(window);
    if (problem) return `spec.windows[${index}].${problem}`;
  }
  return findActionProblem(usesOf(spec), options);
}

export async function findActionProblem(uses: Use[], options: Options): Promise<string | undefined> {
  const turn = { tenant: options.tenant, signal: options.signal };
  for (const { field, action, roles } of uses) {
    if (!action) continue;
    const problem = actionProblem(action, roles, options) ?? (await expressionProblem(action, roles, turn));
    if (problem) return `${field}: ${problem}.`;
  }
  return undefined;
}

/** The fields that need `--allow-exec`. */
export function execFields(spec: RolloutSpec): string[] {
  const fields = usesOf(spec).flatMap(({ field, action }) => (action?.exec ? [field] : []));
  return spec.preflight?.command ? [...fields, 'spec.preflight.command'] : fields;
}

/** Each action of a spec, under the name that messages give it. */
export function usesOf({ gates = [], hooks = {}, leader, zones, update }: RolloutSpec): Use[] {
  const roles: Role[] = leader ? ['pod', 'leader'] : ['pod'];
  return [
    ...gates.map((gate) => ({ field: `Gate "${gate.name}"`, action: gate, roles })),
    ...Object.entries(hooks).flatMap(([hook, actions]) =>
      actions.map((action, index) => ({ field: `spec.hooks.${hook}[${index}]`, action, roles })),
    ),
    ...(update?.reload ?? []).flatMap((rule) =>
      (['action', 'verify', 'restartIf'] as const).map(
        (field): Use => ({ field: `The ${field} of reload "${rule.name}"`, action: rule[field], roles: ['pod'] }),
      ),
    ),
    { field: 'spec.leader.check', action: leader?.check, roles: ['pod'] },
    { field: 'spec.leader.handover', action: leader?.handover, roles: ROLES },
    { field: 'spec.zones', action: zones.http && { http: zones.http, timeout: zones.http.timeout }, roles: ['pod'] },
  ];
}

function actionProblem(action: Action, roles: readonly Role[], grants: Grants): string | undefined {
  const [kind, settings] = kindOf(action);
  if (parseDuration(action.timeout) === 0) return 'timeout must be longer than 0s';
  const placeholders = kind
    .texts(settings)
    .map((text = '') => placeholderProblem(action.successorId ? text.replaceAll('$(successor.id)', '') : text, roles));
  return kind.problem(settings, grants) ?? placeholders.find(Boolean);
}

async function expressionProblem(action: Action, roles: readonly Role[], turn: Turn): Promise<string | undefined> {
  if (action.expect === undefined) return undefined;
  const absent: string[] = ROLES.filter((role) => !roles.includes(role));
  const allowed = variablesOf(action).filter((name) => !absent.includes(name));
  const { problem } = await checkExpression(action.expect, allowed, turn);
  return problem && `in expect, ${problem}`;
}
