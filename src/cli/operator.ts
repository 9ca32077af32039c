import { pino } from 'pino';
import { runOperator } from '../operator/operator.ts';
import type { Reach } from '../rollout/actions/http-send.ts';
import type { ClusterFlags, Context } from './command.ts';
import { connect } from './connect.ts';

interface OperatorFlags extends ClusterFlags {
  allowExec?: boolean;
  leaderElect: boolean;
  maxConcurrentRollouts?: number;
  reach?: Reach;
  logLevel: string;
}

/** Being told to stop is its normal end. */
export async function operator(context: Context, flags: OperatorFlags): Promise<void> {
  const { client } = connect(context, flags);
  const log = pino(
    {
      level: flags.logLevel,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    context.terminal.stdout,
  );
  try {
    await runOperator(client, {
      log,
      namespace: flags.namespace,
      leaderElect: flags.leaderElect,
      maxConcurrentRollouts: flags.maxConcurrentRollouts,
      allowExec: flags.allowExec ?? false,
      reach: flags.reach ?? (client.transport.connection.inCluster ? 'direct' : 'api-server'),
    });
  } catch (error) {
    if (!context.signal.aborted) throw error;
  }
  log.info({}, 'operator stopped');
}
