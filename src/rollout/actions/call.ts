import type { Action, ExecAction } from '../../api/action.ts';
import type { KubeClient } from '../../kube/client.ts';
import { parseDuration } from '../../kube/duration.ts';
import { messageOf } from '../../kube/errors.ts';
import { scoped } from '../../kube/time.ts';
import type { Pod } from '../../kube/types.ts';
import { type Answer, judge, MAX_ANSWER_BYTES, type Verdict } from './answer.ts';
import { resolveRequest } from './http-request.ts';
import { type Reach, sendHttp, TOO_LARGE } from './http-send.ts';
import { fillIn, type Parties } from './placeholders.ts';

export interface Caller {
  client: KubeClient;
  reach: Reach;
  allowExec: boolean;
}

/** Runs an action against one pod. Whatever goes wrong is a verdict; it throws only if the operator is stopping. */
export async function callPod(
  caller: Caller,
  action: Action,
  pod: Pod,
  parties: Parties,
): Promise<Verdict & { answer?: Answer }> {
  return scoped({ parent: caller.client.signal, timeoutMs: parseDuration(action.timeout) }, async (signal) => {
    const client = caller.client.withSignal(signal);
    try {
      let answer: Answer;
      if (action.http)
        answer = await sendHttp(client, await resolveRequest(client, action.http, pod, parties), caller.reach, signal);
      else if (action.exec && caller.allowExec)
        answer = await runCommand({ client, signal }, action.exec, pod, parties);
      else throw new Error('exec is off');
      return { ...(await judge(action, answer, parties)), answer };
    } catch (error) {
      caller.client.signal?.throwIfAborted();
      return { kind: 'Failed', cause: signal.aborted ? `no answer within ${action.timeout}` : causeOf(error) };
    }
  });
}

async function runCommand(
  { client, signal }: { client: KubeClient; signal: AbortSignal },
  exec: ExecAction,
  pod: Pod,
  parties: Parties,
): Promise<Answer> {
  const { execInPod, OutputTooLargeError } = await import('../../kube/pod-streams.ts');
  const container = exec.container ?? pod.spec.containers[0]?.name ?? '';
  const command = exec.command.map((argument) => fillIn(argument, parties));
  try {
    const options = { container, command, maxOutputBytes: MAX_ANSWER_BYTES, signal };
    const { exitCode, stdout } = await execInPod(client, pod.metadata, options);
    return { kind: 'exec', exitCode, text: stdout };
  } catch (error) {
    throw error instanceof OutputTooLargeError ? new Error(TOO_LARGE) : error;
  }
}

/** Node's messages hold local ports and OpenSSL's internals, which would change status at each try. Its codes do not. */
function causeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  if (typeof code !== 'string') return messageOf(error);
  return /CERT|TLS|SSL|SIGNATURE/.test(code) ? `TLS failed (${code})` : `the connection failed (${code})`;
}
