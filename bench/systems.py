"""Runs one system on one trial list or one search, on one thread.

A peer is not charged for loading its model or for decoding files.
"""

import csv
import io
import itertools
import json
import math
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import soundfile
from peers import RATE, FasterWhisper, Hit, Peer, Samples, Trial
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


def read_audio(path: Path) -> Samples:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return resample_poly(samples.mean(axis=1), RATE, rate)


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


def run_peer(peer: Peer, path: Path) -> Run:
    trials, scores, seconds = read_trials(path), [], 0.0
    for audio, on_clip in itertools.groupby(trials, lambda trial: trial.audio):
        samples = read_audio(path.parent / audio)
        before = time.process_time()
        scores += peer.score(samples, list(on_clip))
        seconds += time.process_time() - before
    accepted = [bool(score > 0) for score in scores] if isinstance(peer, FasterWhisper) else None
    return Run([trial.said for trial in trials], [*map(float, scores)], seconds, accepted=accepted)


def search_with_saidso(program: Path, model: str, manifest: Path, terms: Path) -> tuple[str, float]:
    """The hits as TSV, and the CPU time."""
    options = ["--model", model, "--threads", "1", "--include-rejected", "--format", "tsv"]
    return timed([program, "search", manifest, "--terms", terms, *options])


def search_with_peer(peer: Peer, manifest: Path, terms: Path) -> tuple[str, float]:
    peer.watch([line.strip() for line in terms.read_text(encoding="utf-8").splitlines() if line.strip()])
    output, seconds = io.StringIO(), 0.0
    table = csv.writer(output, delimiter="\t", lineterminator="\n")
    table.writerow([*Hit._fields, "file"])
    for line in manifest.read_text(encoding="utf-8").splitlines():
        audio = manifest.parent / json.loads(line)["audio_filepath"]
        samples = read_audio(audio)
        before = time.process_time()
        hits = peer.search(samples)
        seconds += time.process_time() - before
        table.writerows([*hit, audio.stem] for hit in hits)
    return output.getvalue(), seconds
