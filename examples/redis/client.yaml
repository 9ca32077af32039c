# Counts on the primary, over a new connection each time, and keeps the answers in /data/log.
apiVersion: belay.dev/v1alpha1
kind: StatefulService
metadata: { name: client }
spec:
  image: redis:7
  command: [sh, /etc/app/count.sh]
  storage: [{ name: data, size: 1Gi, mountPath: /data }]
  links: { cache: { statefulService: cache } }
  config:
    mountPath: /etc/app
    files:
      password: "{{ links.cache.properties.password }}"
      count.sh: |
        trap exit TERM
        export REDISCLI_AUTH="$(cat /etc/app/password)"
        while sleep 0.5; do
          timeout 2 redis-cli -h {{ links.cache.instances[0].address }} -p {{ links.cache.ports.redis }} incr visits 2>&1 |
            tee -a /data/log
        done
