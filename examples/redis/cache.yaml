# A primary, cache-0, and two replicas.
apiVersion: belay.dev/v1alpha1
kind: StatefulService
metadata: { name: cache }
spec:
  image: redis:7
  replicas: 3
  command: [redis-server, /etc/app/redis.conf]
  ports: [{ name: redis, port: 6379 }]
  storage: [{ name: data, size: 1Gi, mountPath: /data }]
  properties: { maxmemory: 256mb }
  secretProperties:
    password: { name: cache-auth, key: password }
    alsoAccept: { name: cache-auth, key: also-accept, optional: true }
  exports: [password]
  config:
    mountPath: /etc/app
    files:
      redis.conf: |
        dir /data
        appendonly yes
        repl-diskless-sync-delay 0
        # A replica may dial the address that the primary had before its restart. It should soon try again.
        repl-timeout 5
        repl-ping-replica-period 1
        maxmemory {{ properties.maxmemory }}
        user default on ~* &* +@all #{{ properties.password | sha256 }}
        {%- if properties.alsoAccept %} #{{ properties.alsoAccept | sha256 }}{% endif %}
        masterauth {{ properties.password | json }}
        {% unless instance.bootstrap %}replicaof {{ initialPeers[0].address }} 6379{% endunless %}
      password: "{{ properties.password }}"
      cli: |
        REDISCLI_AUTH=$(cat /etc/app/password) exec redis-cli "$@"
  readinessProbe:
    exec: { command: [sh, -c, sh /etc/app/cli ping | grep -q PONG] }
    periodSeconds: 2
    timeoutSeconds: 2
  rollout:
    leader:
      podSelector: { matchLabels: { statefulset.kubernetes.io/pod-name: cache-0 } }
    # A replica that the primary turns away still answers PING.
    gates:
      - name: replicating
        exec: { command: [sh, /etc/app/cli, info, replication] }
        expect: stdout.contains("role:master") || stdout.contains("master_link_status:up")
