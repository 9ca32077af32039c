import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { StatefulRollout } from '../api/rollout.ts';
import type { Meter } from '../rollout/reconcile.ts';

/** What is read at each scrape, so that a rollout's series go when it does. */
export interface MetricSources {
  isLeader(): boolean;
  rollouts(): StatefulRollout[];
  queueDepth(): number;
  now(): number;
}

export interface Metrics extends Meter {
  registry: Registry;
  request(method: string, resource: string, code: number | undefined): void;
  watchRestart(resource: string): void;
}

type Sample = [labels: Record<string, string>, value: number];

export function createMetrics(sources: MetricSources): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames, registers });
  const gauge = (name: string, help: string, labelNames: string[], read: () => Sample[]): void => {
    const metric: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [],
      collect() {
        metric.reset();
        for (const [labels, value] of read()) metric.set(labels, value);
      },
    });
    registry.registerMetric(metric);
  };
  // Only the leader reports rollouts, or each would be counted once for each replica.
  const perRollout = (
    name: string,
    help: string,
    extra: string[],
    read: (rollout: StatefulRollout) => Sample[],
  ): void =>
    gauge(name, help, ['rollout_namespace', 'rollout', ...extra], () =>
      (sources.isLeader() ? sources.rollouts() : []).flatMap((rollout) => {
        const identity = { rollout_namespace: rollout.metadata.namespace ?? '', rollout: rollout.metadata.name };
        return read(rollout).map(([labels, value]): Sample => [{ ...identity, ...labels }, value]);
      }),
    );

  gauge('belay_leader', '1 if this replica is the one at work.', [], () => [[{}, Number(sources.isLeader())]]);
  gauge('belay_queue_depth', 'Rollouts that are being reconciled or waiting to be.', [], () => [
    [{}, sources.queueDepth()],
  ]);
  gauge('process_resident_memory_bytes', 'Resident memory.', [], () => [[{}, process.memoryUsage.rss()]]);
  perRollout('belay_rollout_state', 'Always 1; the labels give the state.', ['phase', 'reason'], ({ status }) =>
    status?.phase ? [[{ phase: status.phase, reason: status.reason ?? '' }, 1]] : [],
  );
  perRollout('belay_rollout_pods', 'Pods that are desired, updated and available.', ['state'], ({ status = {} }) => {
    const counts = { desired: status.pods, updated: status.updated, available: status.available };
    return Object.entries(counts).map(([state, count = 0]) => [{ state }, count]);
  });
  perRollout(
    'belay_rollout_pending_seconds',
    'For how long a restart has been pending; 0 if none is.',
    [],
    ({ status }) => [
      [{}, status?.current ? Math.max(0, sources.now() - Date.parse(status.current.pendingSince)) / 1000 : 0],
    ],
  );

  const waves = counter('belay_waves_total', 'Waves that took pods down.', 'kind');
  const checks = counter(
    'belay_checks_total',
    'Rounds of gates, hooks, leader checks, handovers and zone queries.',
    'kind',
    'result',
  );
  const requests = counter('belay_api_requests_total', 'Requests to the API server.', 'method', 'resource', 'code');
  const restarts = counter('belay_watch_restarts_total', 'Watches that failed and were started again.', 'resource');
  const reconciles = new Histogram({
    name: 'belay_reconcile_seconds',
    help: 'How long reconciles of rollouts take, with their checks and hooks.',
    labelNames: ['result'],
    buckets: [0.001, 0.01, 0.1, 1, 10, 100],
    registers,
  });
  const result = (isGood: boolean): string => (isGood ? 'success' : 'failure');
  return {
    registry,
    wave: (kind) => waves.inc({ kind }),
    errand: (kind, passed) => checks.inc({ kind, result: result(passed) }),
    reconcile: (seconds, succeeded) => reconciles.observe({ result: result(succeeded) }, seconds),
    request: (method, resource, code) => requests.inc({ method, resource, code: code ?? 'none' }),
    watchRestart: (resource) => restarts.inc({ resource }),
  };
}
