# Builds deploy/Dockerfile with buildah and runs it, with no registry: the base is made of this
# machine's libraries, and the binaries that are already built take the place of the build stage.
set -euo pipefail

source .ci/debian.sh
need buildah buildah
need pgrep procps
work=$(mktemp -d)
trap 'kill ${server:-} 2>/dev/null || true; wait; rm -rf "$work"' EXIT
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

mkdir -p "$work"/{base/etc/ssl/certs,build/out}
cp "$SAIDSO_BIN"/{saidso,verifier-svc,predictor-svc} "$work/build/out"
strip "$work"/build/out/*
ldd "$work/build/out/saidso" | grep -o '/[^ ]*' | xargs cp --dereference --parents --target-directory "$work/base"
cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$work/base/etc/ssl/certs/ca-certificates.crt"
base=$(buildah from scratch)
buildah copy --quiet "$base" "$work/base" /
buildah commit --quiet --rm "$base" localhost/base

buildah build --quiet --pull-never --file deploy/Dockerfile --tag localhost/saidso \
    --build-arg RUNTIME_IMAGE=localhost/base --build-context build="$work/build" .
buildah images localhost/saidso
container=$(buildah from --pull-never localhost/saidso)

echo "With no authentication, the image refuses to serve:"
if buildah run "$container" saidso serve 2>"$work/log"; then exit 1; fi
grep "without authentication" "$work/log"

openssl rand -hex 32 >"$work/tokens"
chmod a+r "$work/tokens"
for program in verifier-svc predictor-svc; do
    : >"$work/log"
    buildah run --volume "$work/tokens:/tokens:ro" "$container" \
        "$program" --token-file /tokens --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 2>"$work/log" &
    runner=$!
    until grep -q '"message":"ready"' "$work/log"; do
        kill -0 "$runner" || { cat "$work/log"; exit 1; }
        sleep 0.1
    done
    address=$(sed -n '/"ready"/s/.*"address":"\([^"]*\)".*/\1/p' "$work/log")
    server=$runner
    while child=$(pgrep --parent "$server"); do server=$child; done
    [ "$(ps -o uid= -p "$server")" -eq 65532 ]
    if grep downloading "$work/log"; then exit 1; fi

    client=(--server "$address" --token-file "$work/tokens")
    case $program in
        verifier-svc) "$SAIDSO_BIN/saidso" verify tests/audio/computer.flac --term computer "${client[@]}" | grep accept ;;
        predictor-svc) "$SAIDSO_BIN/saidso" strength computer "${client[@]}" | grep ^computer ;;
    esac
    kill "$server"
    wait "$runner"
done
