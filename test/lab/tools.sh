# Installs the programs that a lab runs.

CONDA_PACKAGES=(kubernetes-{server,node,client}=1.34.3 kubernetes-helm=4.2.0 etcd=3.4.16 coredns=1.8.4 runc=1.4.1)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/belay

# Each Debian package, by a program that shows it to be installed.
DEBIAN_PACKAGES=(
  containerd:containerd /usr/lib/cni/bridge:containernetworking-plugins iptables:iptables ip:iproute2
  busybox:busybox openssl:openssl pgrep:procps
)

conda_packages() {
  printf '%s\n' "${CONDA_PACKAGES[@]}"
  listed_images | awk '$2 != "" { print $2 }'
}

# The folder is named for its contents, so a change of packages never disturbs a lab that is up.
use_tools() {
  TOOLS=$CACHE/lab-v1-$(conda_packages | sort -u | sha256sum | cut -c1-12)
  export PATH=$TOOLS/bin:$PATH:/usr/sbin:/sbin
}

install_tools() {
  mkdir -p "$CACHE"
  (
    flock 9
    install_conda_packages
    install_debian_packages
  ) 9>"$CACHE/lab.lock"
}

install_conda_packages() {
  [[ ! -f $TOOLS/.complete ]] || return 0
  local conda
  conda=$(type -P micromamba || type -P mamba || type -P conda) ||
    fail "its programs come from conda-forge. Put micromamba, mamba or conda on PATH."
  echo "lab: installing programs from conda-forge into $TOOLS" >&2
  rm -rf "$TOOLS"
  "$conda" create --yes --quiet --prefix "$TOOLS" --override-channels --channel conda-forge $(conda_packages) >&2
  touch "$TOOLS/.complete"
}

install_debian_packages() {
  local entry missing=()
  for entry in "${DEBIAN_PACKAGES[@]}"; do type -P "${entry%:*}" >/dev/null || missing+=("${entry#*:}"); done
  ((${#missing[@]} > 0)) || return 0
  type -P apt-get >/dev/null || fail "install the equivalents of these Debian packages first: ${missing[*]}"
  echo "lab: installing the Debian packages ${missing[*]}" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 \
    "${missing[@]}" >/dev/null
}
