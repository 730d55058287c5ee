# Installs the Helm chart on a real API server, and checks the compose file, alerts and dashboard.
set -euo pipefail

source .ci/debian.sh
tools="$SAIDSO_CI_TOOLS/kubernetes"
if [ ! -x "$tools/bin/promtool" ]; then
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge \
        kubernetes-server kubernetes-client etcd kubernetes-helm docker-compose
    # Unpacked, since installing the package would start a Prometheus server.
    (cd "$tools" && apt_get download prometheus && dpkg-deb --extract prometheus_*.deb prometheus)
    cp "$tools/prometheus/usr/bin/promtool" "$tools/bin"
fi
export PATH="$PATH:$tools/bin"

docker-compose --file deploy/compose.yaml config --quiet
promtool test rules deploy/tests/alerts.yaml
helm lint --strict deploy/helm/saidso
python -m unittest discover --verbose deploy/tests
