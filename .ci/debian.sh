# Source this to fetch Debian's packages.

apt_get() {
    local sudo=sudo
    [ "$(id -u)" != 0 ] || sudo=
    $sudo apt-get update -qq
    $sudo apt-get --yes -qq --no-install-recommends "$@" >/dev/null
}

# need PROGRAM PACKAGE...: installs the packages, unless the program is there already.
need() {
    command -v "$1" >/dev/null || apt_get install "${@:2}"
}
