"""Runs one system on one trial list, on one thread."""

import csv
import io
import itertools
import math
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import soundfile
from peers import RATE, FasterWhisper, PocketSphinx, Trial
from scipy.signal import resample_poly


@dataclass
class Run:
    labels: list[bool]
    scores: list[float]
    cpu_seconds: float
    #: Only where the system gives them.
    probabilities: list[float] | None = None
    accepted: list[bool] | None = None


def read_trials(path: Path) -> list[Trial]:
    def trial(row: dict[str, str]) -> Trial:
        hint = (float(row["start"]), float(row["end"])) if row.get("start") else None
        return Trial(row["audio"], row["term"], hint, row.get("language") or "en", row["label"] == "1")

    with path.open(encoding="utf-8-sig", newline="") as file:
        return [trial(row) for row in csv.DictReader(file, delimiter="\t")]


def timed(command: list[str | Path]) -> tuple[str, float]:
    """A program's output and its CPU time, start-up included."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return output, spent() - before


def run_saidso(program: Path, model: str, trials: Path) -> Run:
    options = ["--model", model, "--threads", "1", "--format", "tsv"]
    output, seconds = timed([program, "verify", "--trials", trials, *options])
    rows = list(csv.DictReader(io.StringIO(output), delimiter="\t"))
    return Run(
        labels=[trial.said for trial in read_trials(trials)],
        scores=[float(row["score"] or -math.inf) for row in rows],
        cpu_seconds=seconds,
        probabilities=[float(row["probability"] or 0) for row in rows],
        accepted=[row["decision"] == "accept" for row in rows],
    )


def run_peer(peer: PocketSphinx | FasterWhisper, path: Path) -> Run:
    """A peer is not charged for loading its model or for decoding files."""
    trials, scores, seconds = read_trials(path), [], 0.0
    for audio, on_clip in itertools.groupby(trials, lambda trial: trial.audio):
        samples, rate = soundfile.read(path.parent / audio, dtype="float32", always_2d=True)
        samples = resample_poly(samples.mean(axis=1), RATE, rate)
        before = time.process_time()
        scores += peer.score(samples, list(on_clip))
        seconds += time.process_time() - before
    accepted = [bool(score > 0) for score in scores] if isinstance(peer, FasterWhisper) else None
    return Run([trial.said for trial in trials], [*map(float, scores)], seconds, accepted=accepted)
