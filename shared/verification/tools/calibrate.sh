#!/usr/bin/env bash
# calibrate.sh SPEECH_FOLDER MODEL: fits the built-in calibration of whisper-tiny, -base or -small afresh.
# Needs `saidso` on the PATH, and numpy, scipy and soundfile. Rebuild afterwards.
set -euo pipefail
speech="$1" model="$2" tools="$(dirname "$0")"

derived="$(mktemp -d)"
trap 'rm -r "$derived"' EXIT
python3 "$tools/derive_trials.py" "$speech" "$derived"
python3 "$tools/join_trials.py" "$speech/pipeline.train.tsv" "$derived/turns.tsv"

# Accepting noise is the worst mistake, so its list counts six times.
noise="$speech/noise.train.tsv"
saidso train calibration "$speech"/*.train.tsv "$noise" "$noise" "$noise" "$noise" "$noise" "$derived"/*.tsv \
    --fresh --model "$model" --output "$tools/../models/$model.calibration.json"
