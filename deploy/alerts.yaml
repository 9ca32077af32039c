# Prometheus alerting rules. For the Prometheus Operator, put `groups` under the spec of a PrometheusRule.
groups:
  - name: belay
    rules:
      - alert: BelayRolloutStalled
        expr: max by (rollout_namespace, rollout, reason) (belay_rollout_state{phase=~"Halted|Stalled"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "rollout/{{ $labels.rollout }} needs a person: {{ $labels.reason }}"
          description: "Run: belay -n {{ $labels.rollout_namespace }} status rollout/{{ $labels.rollout }}"
      - alert: BelayRestartPending
        expr: max by (rollout_namespace, rollout) (belay_rollout_pending_seconds) > 6 * 3600
        labels: { severity: warning }
        annotations:
          summary: "Pods of rollout/{{ $labels.rollout }} have been outdated for over six hours"
          description: "A pod that is lost comes back on the new revision, past every gate. Finish or revert the change."
      - alert: BelayOperatorAbsent
        expr: absent(belay_leader == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Belay operator is at work
          description: No change reaches the pods, and a budget that was locked for a wave keeps blocking drains.
