# The predictor's word errors against sclite's, and its accuracy where the measured terms are at hand.
set -euo pipefail

source .ci/debian.sh
need sctk sctk
work="$(mktemp -d)"
trap 'rm -r "$work"' EXIT

# Lines from a few words long to well past the length at which the aligner cuts them.
python3 - "$work" <<'PYTHON'
import random, sys

random.seed(1)
words = [row.split("\t")[0] for row in open("shared/reliability/data/usage.tsv")][1:400]
draw = lambda count: random.choices(words, [1 / rank for rank in range(1, 400)], k=count)
mishear = lambda word: random.choices([[word], draw(1), [], [word, *draw(1)]], [80, 10, 5, 5])[0]
said = [draw(length) for length in [*range(1, 60), 700, 2500]]
for name, lines in ("ref", said), ("heard", [[x for word in line for x in mishear(word)] for line in said]):
    with open(f"{sys.argv[1]}/{name}.txt", "w") as text, open(f"{sys.argv[1]}/{name}.trn", "w") as trn:
        for number, line in enumerate(lines):
            print(f"a-{number}", *line, file=text)
            print(*line, f"(a-{number})", file=trn)
PYTHON
ours="$("$SAIDSO_BIN/saidso" train reliability --corpus "$work" --output "$work/model" | awk '/heard.txt/ { print $2, $3, $4, $5 }')"
theirs="$(sctk sclite -r "$work/ref.trn" -h "$work/heard.trn" -i rm -o rsum stdout | tr -d '|' | awk '$1 == "Sum" { print $3, $5, $6, $7 }')"
echo "words, substitutions, deletions, insertions: $ours; sclite: $theirs"
[ -n "$ours" ] && [ "$ours" = "$theirs" ] || exit 1

data="${SAIDSO_DATA:-../shared}/transcripts"
if [ ! -d "$data" ]; then
    echo "SKIPPED: the predictor's accuracy check needs $data (or set SAIDSO_DATA)"
    exit 0
fi
reaches() {
    "$SAIDSO_BIN/saidso" train reliability --table "$data/earnings21.terms.tsv" --output "$work/model" "${@:2}" |
        awk -v least="$1" '$1 == "words" { r = $4 } END { print "ten-fold R:", r; exit !(r >= least) }'
}
reaches 0.63 --learner forest
reaches 0.74
reaches 0.78 --domain-text "$data/earnings22.domain.txt"
