# The verifier's error rates on part of the real speech, where a folder of trial lists is at hand.
set -euo pipefail

data="${SAIDSO_DATA:-../shared}"
if [ ! -d "$data/speech" ]; then
    echo "SKIPPED: the accuracy check needs $data/speech (or set SAIDSO_DATA)"
    exit 0
fi
scores="$(mktemp)"
trap 'rm -f "$scores"' EXIT

# A set, and the highest equal error rate that passes.
while read -r set ceiling; do
    trials="$data/speech/$set.test.tsv"
    "$SAIDSO_BIN/saidso" verify --trials "$trials" --format tsv >"$scores"
    python3 "$data/tools/score.py" "$trials" "$scores" | python3 -c '
import json, sys
result = json.load(sys.stdin)
print(sys.argv[1], result)
sys.exit(result["eer"] > float(sys.argv[2]))' "$set" "$ceiling"
done <<LISTS
pipeline 5
commands 5
LISTS
