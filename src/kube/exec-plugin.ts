import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { ExplainedError, messageOf } from './errors.ts';
import { dataOrFile, type ExecEntry } from './kubeconfig-file.ts';
import type { Connection } from './kubeconfig.ts';

// Long enough for a person to sign in through a browser.
const TIMEOUT_MS = 300_000;

const answerSchema = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

/** Asks a client-go credential plugin for a token or a certificate. */
export async function runExecPlugin(
  exec: ExecEntry,
  connection: Connection,
): Promise<{ authorization?: string; cert?: string; key?: string; expiresAt?: number }> {
  const output = await run(exec, connection);
  try {
    const { status } = answerSchema.parse(JSON.parse(output));
    return {
      authorization: status.token && `Bearer ${status.token}`,
      cert: status.clientCertificateData,
      key: status.clientKeyData,
      expiresAt: status.expirationTimestamp ? Date.parse(status.expirationTimestamp) : undefined,
    };
  } catch {
    // The cause is dropped because it can quote the token.
    throw new ExplainedError(
      `The credential plugin ${exec.command} printed no ExecCredential. Check users[].user.exec.`,
    );
  }
}

async function run(exec: ExecEntry, { cluster, server }: Connection): Promise<string> {
  const interactive = exec.interactiveMode !== 'Never' && process.stdin.isTTY === true;
  const ca = dataOrFile(cluster['certificate-authority-data'], cluster['certificate-authority'], 'the CA file');
  const clusterInfo = {
    ...cluster,
    server: cluster.server ?? server.href,
    'certificate-authority': undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
  };
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo : undefined };
  const child = spawn(exec.command, exec.args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const timer = setTimeout(() => child.kill(), TIMEOUT_MS);
  try {
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (code === 0) return output;
    throw new Error(`it exited with ${code}`);
  } catch (cause) {
    const remedy = exec.installHint ?? 'Check that it is installed and that you are signed in.';
    throw new ExplainedError(`The credential plugin ${exec.command} failed: ${messageOf(cause)}. ${remedy}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}
