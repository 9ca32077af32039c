# Five etcd members, for any namespace. Replace the image with one of yours that has etcd, etcdctl and a shell.
apiVersion: v1
kind: ConfigMap
metadata: { name: etcd }
data:
  ETCD_INITIAL_CLUSTER: etcd-0=http://etcd-0.etcd:2380,etcd-1=http://etcd-1.etcd:2380,etcd-2=http://etcd-2.etcd:2380,etcd-3=http://etcd-3.etcd:2380,etcd-4=http://etcd-4.etcd:2380
  ETCD_INITIAL_CLUSTER_STATE: new # ignored once the data directory exists
  ETCD_LISTEN_CLIENT_URLS: http://0.0.0.0:2379
  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380
  ETCD_DATA_DIR: /data/etcd
  ETCD_PRE_VOTE: "true" # else a member that has just restarted can depose the leader; the default from etcd 3.5
  ETCD_LOGGER: zap
---
apiVersion: v1
kind: Service
metadata: { name: etcd }
spec:
  clusterIP: None
  publishNotReadyAddresses: true # members need each other's names before any can be ready
  selector: { app: etcd }
  ports: [{ name: client, port: 2379 }, { name: peer, port: 2380 }]
---
apiVersion: v1
kind: Service
metadata: { name: etcd-client }
spec:
  selector: { app: etcd }
  ports: [{ name: client, port: 2379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: etcd, labels: { app: etcd } }
spec:
  serviceName: etcd
  replicas: 5
  podManagementPolicy: Parallel # etcd-0 cannot be ready without a quorum
  updateStrategy: { type: OnDelete }
  selector: { matchLabels: { app: etcd } }
  template:
    metadata: { labels: { app: etcd } }
    spec:
      enableServiceLinks: false # else the Service etcd-client injects ETCD_CLIENT_* variables
      terminationGracePeriodSeconds: 15
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app: etcd } }
      containers:
        - name: etcd
          image: lab.invalid/etcd:1
          command: [etcd]
          envFrom: [{ configMapRef: { name: etcd } }]
          env:
            - { name: ETCD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: ETCD_ADVERTISE_CLIENT_URLS, value: "http://$(ETCD_NAME).etcd:2379" }
            - { name: ETCD_INITIAL_ADVERTISE_PEER_URLS, value: "http://$(ETCD_NAME).etcd:2380" }
          readinessProbe: { httpGet: { path: /health, port: 2379 }, periodSeconds: 1, timeoutSeconds: 2 }
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
