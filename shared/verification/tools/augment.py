"""Varied copies of aligned speech, so that a head trained on clean sentences carries to other audio."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import signal

RATE = 16_000
Samples = NDArray[np.floating]
Segment = tuple[float, float, str]


@dataclass
class Clip:
    samples: Samples
    phones: list[Segment]
    words: list[Segment]

    def retimed(self, samples: Samples, scale: float = 1.0, shift: float = 0.0) -> "Clip":
        def move(segments: list[Segment]) -> list[Segment]:
            return [(start * scale + shift, end * scale + shift, name) for start, end, name in segments]

        return Clip(samples, move(self.phones), move(self.words))


def resampled(clip: Clip, rng: np.random.Generator) -> Clip:
    """Another pitch and vocal tract."""
    up = int(rng.integers(17, 24))
    return clip.retimed(signal.resample_poly(clip.samples, up, 20), up / 20)


def slowed(clip: Clip, factor: float) -> Clip:
    """Longer at the same pitch, by overlap-add of the best-matching frames."""
    size, hop, reach = 480, 240, 100
    source = np.pad(clip.samples, (reach, 3 * size + reach))
    output = np.zeros(int(len(clip.samples) * factor) + size)
    window, follows = signal.get_window("hann", size), reach
    for start in range(0, len(output) - size, hop):
        near = int(start / factor)
        fit = np.correlate(source[near : near + size + 2 * reach], source[follows : follows + size])
        chosen = near + int(fit.argmax())
        output[start : start + size] += window * source[chosen : chosen + size]
        follows = chosen + hop
    return clip.retimed(output[:-size], factor)


def isolated(clip: Clip, rng: np.random.Generator) -> Clip:
    """A word or two, spoken slowly and alone, as commands are."""
    count = int(rng.choice([1, 1, 1, 2]))
    runs = [clip.words[first : first + count] for first in range(len(clip.words))]
    weights = np.array([min(run[-1][1] - run[0][0], 0.5) ** 3 for run in runs])
    words = runs[rng.choice(len(runs), p=weights / weights.sum())]
    start, end = words[0][0], words[-1][1]
    phones = [phone for phone in clip.phones if start < (phone[0] + phone[1]) / 2 < end]
    samples = clip.samples[int(start * RATE) : int(end * RATE)]
    samples = samples * signal.windows.tukey(len(samples), min(1, 400 / len(samples)))
    cut = slowed(Clip(samples, phones, words).retimed(samples, shift=-start), rng.uniform(1, 1.6))
    before, after = rng.integers(0, rng.choice([800, 6000, 12000]), 2)
    return cut.retimed(np.pad(cut.samples, (before, after)), shift=before / RATE)


def narrowband(samples: Samples, rng: np.random.Generator) -> Samples:
    low = signal.resample_poly(samples, 1, 2)
    if rng.random() < 0.6:
        band = signal.butter(
            4, [rng.uniform(100, 400), rng.uniform(3000, 3800)], "band", fs=8000, output="sos"
        )
        low = signal.sosfilt(band, low).clip(-1, 1)
        levels = np.round(np.log1p(255 * np.abs(low)) / np.log(256) * 127) / 127
        low = np.sign(low) * (256**levels - 1) / 255
    return signal.resample_poly(low, 2, 1)


def in_a_room(samples: Samples, noises: list[Samples], rng: np.random.Generator) -> Samples:
    """Through another microphone, with echo and noise."""
    if rng.random() < 0.4:
        tail = (
            rng.normal(size=4800)
            * np.exp(-np.arange(4800) / rng.uniform(150, 1200))
            * rng.uniform(0.005, 0.05)
        )
        samples = signal.fftconvolve(samples, np.r_[1, tail])[: len(samples)]
    samples = signal.lfilter([1, *rng.uniform(-0.45, 0.45, 2)], [1, rng.uniform(-0.6, 0.4)], samples)
    hiss = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(samples)))
    noise = np.resize(noises[rng.integers(len(noises))], len(samples)) if rng.random() < 0.4 else hiss
    samples = samples + noise * samples.std() / (noise.std() + 1e-6) * 10 ** (-rng.uniform(5, 45) / 20)
    return samples / (np.abs(samples).max() + 1e-6) * 10 ** rng.uniform(-1.4, 0)


def variants(clip: Clip, noises: list[Samples], copies: int, rng: np.random.Generator) -> Iterator[Clip]:
    """The clip itself, then `copies` altered wholes, each with some isolated words."""
    yield clip
    for _ in range(copies):
        whole = resampled(clip, rng)
        if rng.random() < 0.3:
            whole = slowed(whole, rng.uniform(0.85, 1.35))
        for part in [whole, *(isolated(resampled(clip, rng), rng) for _ in range(2))]:
            samples = in_a_room(part.samples, noises, rng)
            yield part.retimed(narrowband(samples, rng) if rng.random() < 0.4 else samples)
