"""The trial lists, alignments and clips of a speech folder."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from augment import Samples, Segment

#: The audio, the term, its start and end (empty for anywhere) and the label.
Trial = tuple[Path, str, float | str, float | str, int]


def read_ctm(path: Path) -> dict[str, list[Segment]]:
    segments = defaultdict(list)
    for name, _, start, duration, unit in map(str.split, path.read_text().splitlines()):
        segments[name].append((float(start), float(start) + float(duration), unit))
    return segments


def read_trials(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def listed_audio(path: Path) -> list[str]:
    return sorted({row["audio"] for row in read_trials(path)})


def write_trials(path: Path, trials: Iterator[Trial]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["audio", "term", "start", "end", "label"])
        table.writerows(trials)


def loud_part(samples: Samples) -> slice:
    """From the first to the last moment within 30 dB of the loudest."""
    power = np.convolve(samples**2, np.ones(160), "same")
    loud = np.flatnonzero(power > power.max() / 1000)
    return slice(loud[0], loud[-1])
