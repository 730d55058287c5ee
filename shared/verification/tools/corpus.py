"""The trial lists and alignments of a speech folder."""

import csv
from collections import defaultdict
from pathlib import Path

from augment import Segment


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
