# The AVX2 kernels score as the AVX-512 ones do. Valgrind hides AVX-512 from the program.
set -euo pipefail

if ! grep -q avx512_vnni /proc/cpuinfo; then
    echo "SKIPPED: this CPU has only one of the two"
    exit 0
fi
source .ci/debian.sh
need valgrind valgrind

verify=("$SAIDSO_BIN/saidso" verify tests/audio/commands.flac --term forward --term "fall speed" --term stop --format tsv)
native=$("${verify[@]}")
hidden=$(valgrind --quiet --tool=none "${verify[@]}")
diff <(echo "$native") <(echo "$hidden")
