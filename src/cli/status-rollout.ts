import { StatefulRollouts } from '../api/rollout.ts';
import { parseDuration } from '../kube/duration.ts';
import { ExplainedError, TimeoutError } from '../kube/errors.ts';
import { scoped } from '../kube/time.ts';
import { findOperator, type Presence } from '../operator/presence.ts';
import { type RolloutView, verdictOf, viewRollouts } from '../rollout/follow.ts';
import type { Context } from './command.ts';
import { type Cluster, connect } from './connect.ts';
import { getRollout } from './find-rollout.ts';
import { printData } from './output.ts';
import { rolloutFrame, rolloutLines, rolloutTable } from './rollout-picture.ts';
import { operatorWarning, showRollouts } from './rollout-wait.ts';
import type { StatusFlags } from './status.ts';

/** `belay status` for one rollout, or without a name for all in the namespace. */
export async function rolloutStatus(context: Context, flags: StatusFlags, name?: string): Promise<void> {
  const { terminal } = context;
  const timeoutMs = parseDuration(flags.timeout);
  const cluster = connect(context, flags);
  const { client, namespace } = cluster;
  const rollouts = name ? [await getRollout(cluster, name)] : await client.list(StatefulRollouts, { namespace });
  if (rollouts.length === 0 && flags.wait)
    throw new ExplainedError(`There are no rollouts to wait for in namespace ${namespace}.`);

  const follows = flags.wait || flags.watch;
  const views = follows
    ? await follow(context, cluster, { ...flags, name, timeoutMs })
    : await viewRollouts(client, rollouts);
  const presence = await findOperator(client, namespace);
  if (flags.output) {
    const items = views.map((view) => toData(view, presence));
    printData(terminal, flags.output, name ? items[0] : { items });
  }
  if (follows) return conclude(views, flags.timeout);
  if (!flags.output) printOnce(context, cluster, views, name);
  const warning = views.length > 0 && operatorWarning(presence, namespace);
  if (warning) terminal.warn(warning);
}

/** Gives the last that was seen, whether the wait ended or ran out of time. */
async function follow(
  { terminal }: Context,
  { client, namespace }: Cluster,
  { name, timeoutMs, wait, output }: StatusFlags & { name?: string; timeoutMs: number },
): Promise<RolloutView[]> {
  let seen: RolloutView[] = [];
  const until = (views: RolloutView[]): boolean => {
    seen = views;
    if (!wait) return false;
    if (views.length === 0) throw new ExplainedError(`${name ? `rollout/${name} was` : 'The rollouts were'} deleted.`);
    const verdicts = views.map(verdictOf);
    return verdicts.includes('failed') || !verdicts.includes('pending');
  };
  return scoped({ parent: client.signal, timeoutMs: wait && timeoutMs > 0 ? timeoutMs : undefined }, async (signal) => {
    try {
      return await showRollouts(terminal, client.withSignal(signal), {
        namespace,
        name,
        quiet: output !== undefined,
        until,
      });
    } catch (error) {
      if (!signal.aborted || client.signal?.aborted) throw error;
      return seen;
    }
  });
}

function conclude(views: RolloutView[], timeout: string): void {
  const failed = views.find((view) => verdictOf(view) === 'failed')?.rollout;
  if (failed)
    throw new ExplainedError(
      `rollout/${failed.metadata.name}: ${failed.status?.message} ${failed.status?.remedy ?? ''}`.trim(),
    );
  const pending = views.find((view) => verdictOf(view) === 'pending');
  if (views.length > 0 && !pending) return;
  const state = pending ? ` ${rolloutFrame(pending, 0).summary}` : '';
  throw new TimeoutError(`Gave up waiting after ${timeout}, which does not stop the rollout.${state}`);
}

function printOnce({ terminal }: Context, { client, namespace }: Cluster, views: RolloutView[], name?: string): void {
  const [view] = views;
  const now = client.transport.now();
  if (!view) terminal.warn(`There are no rollouts in namespace ${namespace}.`);
  else if (!name) terminal.print(...rolloutTable(views));
  else terminal.print(...(terminal.isLive ? rolloutFrame(view, now).picture : rolloutLines(view, now)));
}

function toData(view: RolloutView, operator: Presence): object {
  const { metadata, status } = view.rollout;
  const { name, namespace } = metadata;
  const ready = verdictOf(view) === 'finished';
  return { kind: StatefulRollouts.kind, name, namespace, ready, unseenChange: view.unseenChange, operator, ...status };
}
