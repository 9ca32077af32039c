# The control plane and DNS, which run in the lab's main network namespace.

write_credentials() {
  local token
  token=$(openssl rand -hex 16)
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=lab -keyout "$DIR/tls.key" -out "$DIR/tls.crt" \
    -addext "subjectAltName=IP:$GATEWAY,IP:10.79.0.1,DNS:kubernetes.default.svc" 2>/dev/null
  openssl genrsa -out "$DIR/sa.key" 2048 2>/dev/null
  echo "$token,admin,admin,system:masters" >"$DIR/tokens.csv"
  cat >"$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
clusters:
  - name: lab
    cluster: {server: "https://$GATEWAY:6443", certificate-authority-data: "$(base64 -w0 "$DIR/tls.crt")"}
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: lab, context: {cluster: lab, user: admin}}]
current-context: lab
YAML
}

start_control_plane() {
  spawn etcd "$NAME" etcd --data-dir "$DIR/etcd" --unsafe-no-fsync --experimental-watch-progress-notify-interval 1s \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380
  write_credentials
  spawn apiserver "$NAME" kube-apiserver --etcd-servers=http://127.0.0.1:2379 \
    --bind-address="$GATEWAY" --advertise-address="$GATEWAY" --service-cluster-ip-range=10.79.0.0/16 \
    --tls-cert-file="$DIR/tls.crt" --tls-private-key-file="$DIR/tls.key" \
    --token-auth-file="$DIR/tokens.csv" --authorization-mode=RBAC --allow-privileged \
    --service-account-issuer=https://kubernetes.default.svc --service-account-key-file="$DIR/sa.key" \
    --service-account-signing-key-file="$DIR/sa.key" --kubelet-preferred-address-types=InternalIP
}

start_controllers() {
  local shared=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 --kube-api-qps=500 --kube-api-burst=1000)
  spawn controller-manager "$NAME" kube-controller-manager "${shared[@]}" \
    --service-account-private-key-file="$DIR/sa.key" --root-ca-file="$DIR/tls.crt" \
    --flex-volume-plugin-dir="$DIR/volume-plugins" --pvclaimbinder-sync-period=2s
  spawn scheduler "$NAME" kube-scheduler "${shared[@]}"
  cat >"$DIR/Corefile" <<CONF
cluster.local:53 {
  bind $GATEWAY
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG lab
    ttl 1
  }
}
CONF
  spawn coredns "$NAME" coredns -conf "$DIR/Corefile"
}
