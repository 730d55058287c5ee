"""Derives trial lists that teach a calibration what the recorded train lists leave out.

    python derive_trials.py SPEECH_FOLDER OUTPUT_FOLDER

hints.tsv       words that were said, with loose, missing and far-off times
phrases.tsv     phrases of three to eight words, and the same with one word replaced
words.tsv       lone words of the whole command vocabulary, each against some of the others
narrowband.tsv  the same, trimmed and at 8 kHz
sounds.tsv      phrases that recognisers invent, against synthetic sounds in silence
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from augment import RATE, Samples, Segment
from corpus import Trial, listed_audio, loud_part, read_ctm, read_trials, write_trials
from scipy import signal

CLIPS_A_WORD = 16


def hints(audio: Path, words: list[Segment], others: list[str]) -> Iterator[Trial]:
    said = [name for *_, name in words]
    once = [word for word in words if len(word[2]) > 3 and " ".join(said).count(word[2]) == 1]
    for start, end, name in random.sample(once, min(2, len(once))):
        shift, point = random.uniform(-0.3, 0.3), random.uniform(start, end)
        loose = random.choice([(start + shift, end + shift), (point + shift, point + shift), None])
        yield (audio, name, max(loose[0], 0), max(loose[1], 0), 1) if loose else (audio, name, "", "", 1)
        away = random.choice([-1, 1]) * (end - start + random.uniform(0.8, 2))
        if start + away > 0 and end + away < soundfile.info(audio).duration:
            yield audio, name, start + away, end + away, 0
    absent = random.choice([name for name in others if len(name) > 3])
    if absent not in " ".join(said):
        yield audio, absent, "", "", 0


def phrases(audio: Path, words: list[Segment], others: list[str]) -> Iterator[Trial]:
    count = min(random.randint(3, 8), len(words))
    first = random.randrange(len(words) - count + 1)
    start, end = words[first][0], words[first + count - 1][1]
    names = [name for *_, name in words[first : first + count]]
    yield audio, " ".join(names), start, end, 1
    index = random.randrange(count)
    names[index] = random.choice(
        [name for name in others if len(name) == len(names[index]) and name not in names] or ["no"]
    )
    yield audio, " ".join(names), start, end, 0


def trimmed_at_8_khz(audio: Path, folder: Path) -> Path:
    samples = signal.resample_poly(soundfile.read(audio)[0], RATE // 2, RATE)
    folder.mkdir(exist_ok=True)
    soundfile.write(path := folder / f"{audio.stem}.wav", samples[loud_part(samples)].clip(-1, 1), RATE // 2)
    return path


def lone_words(speech: Path, narrowband_folder: Path | None = None) -> Iterator[Trial]:
    clips = defaultdict(list)
    for row in map(json.loads, (speech / "commands.train.jsonl").read_text().splitlines()):
        clips[row["text"]].append(speech / row["audio_filepath"])
    for word, paths in clips.items():
        for path in random.sample(paths, min(len(paths), CLIPS_A_WORD)):
            audio = trimmed_at_8_khz(path, narrowband_folder) if narrowband_folder else path
            terms = dict.fromkeys([word, *random.sample(list(clips), 10)])
            yield from ((audio, term, "", "", int(term == word)) for term in terms)


def synthetic_sound(rng: np.random.Generator) -> Samples:
    """Beeps, chords, clicks or bursts of noise, as machines and phone lines make."""
    time = np.arange(int(rng.uniform(1, 4) * RATE)) / RATE
    if rng.random() < 0.5:
        wave = [np.sin, signal.square, signal.sawtooth][rng.integers(3)]
        source = sum(
            wave(2 * np.pi * 80 * 2**octaves * time) for octaves in rng.uniform(0, 4.5, rng.integers(1, 4))
        )
    else:
        source = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(time)))
    period, length = rng.uniform(0.1, 1.5), 10 ** rng.uniform(-4, 0.3)
    phase = (time + rng.uniform(0, period)) % period
    samples = source * (phase < length if rng.random() < 0.5 else np.exp(-phase / length))
    hiss = rng.normal(size=len(time)) * rng.choice([0, 1e-4, 3e-3])
    return samples / (np.abs(samples).max() + 1e-9) * 10 ** rng.uniform(-1.5, -0.1) + hiss


def sounds(speech: Path, folder: Path) -> Iterator[Trial]:
    folder.mkdir(exist_ok=True)
    rng, terms = (
        np.random.default_rng(0),
        sorted({row["term"] for row in read_trials(speech / "noise.train.tsv")}),
    )
    for path in (folder / f"sound-{index}.wav" for index in range(150)):
        soundfile.write(path, synthetic_sound(rng), RATE)
        yield from ((path, term, "", "", 0) for term in terms)


def main(speech: Path, output: Path) -> None:
    random.seed(0)
    output.mkdir(parents=True, exist_ok=True)
    words = read_ctm(speech / "sentences.train.words.ctm")
    vocabulary = [name for segments in words.values() for *_, name in segments]
    # The phone head never trains on the sentences of a trial list.
    clips = [speech / name for name in listed_audio(speech / "near-miss.train.tsv")]
    for derive in hints, phrases:
        trials = (trial for clip in clips for trial in derive(clip, words[clip.stem], vocabulary))
        write_trials(output / f"{derive.__name__}.tsv", trials)
    write_trials(output / "narrowband.tsv", lone_words(speech, output / "narrowband"))
    write_trials(output / "words.tsv", lone_words(speech))
    write_trials(output / "sounds.tsv", sounds(speech, output / "sounds"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
