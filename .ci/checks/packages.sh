# Every dependency has an allowed licence, and every crate packages with its licence, within crates.io's 10 MB.
set -euo pipefail

if [ ! -x "$SAIDSO_CI_TOOLS/deny/bin/cargo-deny" ]; then
    micromamba create --yes --quiet --prefix "$SAIDSO_CI_TOOLS/deny" --channel conda-forge cargo-deny
fi
"$SAIDSO_CI_TOOLS/deny/bin/cargo-deny" check licenses sources

rm -f target/package/*.crate
cargo package --quiet --workspace --exclude saidso-e2e --no-verify --allow-dirty
for crate in target/package/*.crate; do
    bytes=$(wc -c <"$crate")
    echo "$bytes $(basename "$crate")"
    [ "$bytes" -lt 10000000 ]
    tar --list --file "$crate" "$(basename "$crate" .crate)"/{LICENSE,NOTICE} >/dev/null
done
