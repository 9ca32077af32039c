# Replace the image with one of yours that has etcd, etcdctl and a shell.
apiVersion: belay.dev/v1alpha1
kind: StatefulService
metadata: { name: etcd }
spec:
  image: lab.invalid/etcd:1
  replicas: 3
  command: [etcd, --config-file, /etc/etcd/etcd.yaml]
  ports: [{ name: client, port: 2379 }, { name: peer, port: 2380 }]
  storage: [{ name: data, size: 1Gi, mountPath: /data }]
  readinessProbe: { httpGet: { path: /health, port: 2379 }, periodSeconds: 1, timeoutSeconds: 2 }
  config:
    mountPath: /etc/etcd
    files:
      # A founder lists the founders, and a later member those up to itself. So no file changes with the size.
      etcd.yaml: |
        {%- assign count = instance.index | plus: 1 %}
        {%- assign members = peers | slice: 0, count %}
        {%- if instance.founder %}{% assign members = initialPeers %}{% endif -%}
        name: {{ instance.name }}
        data-dir: /data/etcd
        pre-vote: true # else a member that has just restarted can depose the leader
        logger: zap
        enable-grpc-gateway: true
        listen-client-urls: http://0.0.0.0:2379
        listen-peer-urls: http://0.0.0.0:2380
        advertise-client-urls: http://{{ instance.address }}:2379
        initial-advertise-peer-urls: http://{{ instance.address }}:2380
        initial-cluster-state: {% if instance.founder %}new{% else %}existing{% endif %}
        initial-cluster: {% for member in members -%}
          {{ member.name }}=http://{{ member.address }}:2380{% unless forloop.last %},{% endunless %}
        {%- endfor %}
  # Both are safe to repeat.
  scaling:
    beforeJoin:
      - exec:
          command:
            - sh
            - -ec
            - etcdctl member list | grep -qF "$2" || etcdctl member add "$1" --peer-urls "$2"
            - join
            - $(pod.name)
            - http://$(pod.address):2380
    beforeRemove:
      - runOn: Peer # a member that has been removed can no longer say so
        exec:
          command:
            - sh
            - -ec
            - |
              members=$(etcdctl member list)
              id=$(echo "$members" | grep -F "$1" | cut -d, -f1)
              [ -z "$id" ] || etcdctl member remove "$id"
            - remove
            - http://$(pod.address):2380
  rollout:
    minAvailable: majority
    leader:
      check:
        http: { port: 2379, method: POST, path: /v3/maintenance/status, body: "{}" }
        expect: has(body.leader) && body.leader == body.header.member_id
