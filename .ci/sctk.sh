# Source this to have NIST's scoring tools, as `sctk`.
if ! command -v sctk >/dev/null; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq && $sudo apt-get install -y -qq --no-install-recommends sctk >/dev/null
fi
