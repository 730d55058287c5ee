"""Joins the clips of a trial list into long recordings, as if their speakers took turns.

    python join_trials.py TRIALS.tsv OUTPUT.tsv

Windows then start and end in the middle of speech, as they do in a call. The clips must be 16 kHz mono
and every trial must have times. The recordings are written beside OUTPUT.tsv.
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from augment import RATE, Samples
from corpus import Trial, loud_part, read_trials, write_trials

CLIPS_A_RECORDING = 30
LEVELS_DB = (-38, -22)


def turn(audio: Path, rng: np.random.Generator) -> tuple[Samples, float]:
    """A clip with little silence around it and at a level of its own, and the seconds cut from its start."""
    samples = soundfile.read(audio)[0]
    loud, (before, after) = loud_part(samples), rng.integers(RATE // 20, RATE // 3, 2)
    first = max(0, loud.start - before)
    samples = samples[first : loud.stop + after]
    return samples * 10 ** (rng.uniform(*LEVELS_DB) / 20) / samples.std(), first / RATE


def joined(trials: Path, output: Path) -> Iterator[Trial]:
    rng, rows = np.random.default_rng(0), sorted(read_trials(trials), key=lambda row: row["audio"])
    clips = [(name, list(on_clip)) for name, on_clip in itertools.groupby(rows, lambda row: row["audio"])]
    for first in range(0, len(clips), CLIPS_A_RECORDING):
        audio, recording = output.with_name(f"{output.stem}-{first}.wav"), np.zeros(0)
        for name, on_clip in clips[first : first + CLIPS_A_RECORDING]:
            samples, cut = turn(trials.parent / name, rng)
            for row in on_clip:
                start, end = (
                    max(0, float(row[key]) - cut + len(recording) / RATE) for key in ("start", "end")
                )
                yield audio, row["term"], round(start, 2), round(end, 2), int(row["label"])
            recording = np.concatenate([recording, samples])
        soundfile.write(audio, recording.clip(-1, 1), RATE)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    source, target = (Path(name).resolve() for name in sys.argv[1:])
    target.parent.mkdir(parents=True, exist_ok=True)
    write_trials(target, joined(source, target))
