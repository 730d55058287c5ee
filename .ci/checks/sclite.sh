# NIST's own tools accept our CTM, and find its confidences better than the recogniser's.
set -euo pipefail

source .ci/debian.sh
need sctk sctk
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"$SAIDSO_BIN/saidso" verify cli/sample/call.opus --hypotheses cli/sample/call.ctm --prior 0.9 --output "$work/ours.ctm"
sed 's/lawyer/loyal/; s/fraud/abroad/; s/complaint/complete/' cli/sample/call.ctm >"$work/truth.ctm"
sctk ctmValidator -i "$work/ours.ctm"

# The words, the word error rate and the normalised cross entropy.
score() {
    sctk sclite -r "$work/truth.ctm" ctm -h "$1" ctm -o sum stdout | tr -d '|' | awk '/Sum\/Avg/ { print $3, $8, $10 }'
}
echo "$(score cli/sample/call.ctm) $(score "$work/ours.ctm")" |
    awk '{ print "words, error rate and NCE, before and after:", $0; exit !(NF == 6 && $1 == $4 && $2 == $5 && $6 > $3) }'
