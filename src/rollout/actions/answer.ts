import type { Action } from '../../api/action.ts';
import { type Parties, ROLES } from './placeholders.ts';

export const MAX_ANSWER_BYTES = 2 ** 20;

/** What a pod answered. It may hold secrets, so no part of `text` goes into any message. */
export type Answer = { kind: 'http'; status: number; text: string } | { kind: 'exec'; exitCode: number; text: string };

/** `Refused` is a clear no from the pod. With `Failed`, there is no telling what it would have said. */
export type Verdict = { kind: 'Passed' } | { kind: 'Refused' | 'Failed'; cause: string };

export function variablesOf(action: Action): string[] {
  return [...(action.http ? ['status'] : ['exitCode', 'stdout']), 'body', ...ROLES];
}

export async function judge(action: Action, answer: Answer, parties: Parties): Promise<Verdict> {
  const [succeeded, outcome] =
    answer.kind === 'http'
      ? [answer.status >= 200 && answer.status < 300, `it answered ${answer.status}`]
      : [answer.exitCode === 0, `the command exited with ${answer.exitCode}`];
  if (action.expect === undefined) return succeeded ? { kind: 'Passed' } : { kind: 'Refused', cause: outcome };

  const { compileExpression } = await import('./expression.ts');
  const expression = compileExpression(action.expect, variablesOf(action));
  // An error page that happens to satisfy the expression must not open a gate.
  const handlesFailure = expression.variables.has('status') || expression.variables.has('exitCode');
  if (!succeeded && !handlesFailure) return { kind: 'Failed', cause: outcome };
  const passed = expression.evaluate({ ...parties, ...answer, stdout: answer.text, body: parseBody(answer.text) });
  return passed ? { kind: 'Passed' } : { kind: 'Refused', cause: `\`${action.expect}\` is false` };
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim();
  }
}
