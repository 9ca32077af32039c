apiVersion: belay.dev/v1alpha1
kind: StatefulRollout
metadata: { name: etcd }
spec:
  selector: { matchLabels: { app: etcd } }
  maxUnavailable: "100%"
  minAvailable: majority
  waveTimeout: 5m
  gates:
    - name: healthy
      http: { port: 2379, path: /health }
      expect: body.health == "true"
  leader:
    check:
      http: { port: 2379, method: POST, path: /v3/maintenance/status, body: "{}" }
      expect: has(body.leader) && body.leader == body.header.member_id
    # Followers that cannot reach each other look healthy for as long as the old leader lives. Only a member that wins
    # an election proves the change. The successor's peer port is tried first, because a leader that steps down for a
    # member which nobody can dial may not get the lead back.
    handover:
      exec:
        command:
          - sh
          - -c
          - >-
            etcdctl --endpoints "http://$1.etcd:2380" --command-timeout 2s endpoint status &&
            etcdctl move-leader "$(etcdctl member list | grep -F ", $1," | cut -d, -f1)"
          - handover
          - $(successor.name)
