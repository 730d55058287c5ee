"""Times a keyword pack beside PocketSphinx, one trial at a time, with file decoding left out of both.

python bench/pack_speed.py TRIALS.tsv PACK...
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from peers import PocketSphinx
from systems import read_audio, read_trials, timed

TIMED_TRIALS = 200


def pocketsphinx_milliseconds(path: Path) -> float:
    peer, trials, times = PocketSphinx(), read_trials(path), []
    for trial in trials[:: max(1, len(trials) // TIMED_TRIALS)]:
        samples = read_audio(path.parent / trial.audio)
        before = time.process_time()
        peer.score(samples, [trial])
        times.append(1000 * (time.process_time() - before))
    return statistics.median(times)


def pack_milliseconds(saidso: Path, pack: Path, trials: Path) -> float:
    options = ["--pack", str(pack), "--method", "im", "--threads", "1", "--format", "json"]
    output, _ = timed([saidso, "evaluate", "verification", trials, *options])
    [row] = (row for row in json.loads(output) if row["measure"] == "milliseconds")
    return float(row.get("open_im") or row["closed_im"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path)
    parser.add_argument("packs", type=Path, nargs="+")
    parser.add_argument("--saidso", type=Path, default=Path("target/release/saidso"))
    args = parser.parse_args()
    peer = pocketsphinx_milliseconds(args.trials)
    print(f"PocketSphinx: {peer:.2f} ms")
    for pack in args.packs:
        ours = pack_milliseconds(args.saidso, pack, args.trials)
        print(f"{pack.stem}: {ours:.3f} ms, 1/{peer / ours:.0f} of PocketSphinx's")


if __name__ == "__main__":
    main()
