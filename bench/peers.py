"""What a user would pick instead of saidso. Each peer scores trials on a clip, and searches a clip."""

import math
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import faster_whisper
import numpy as np
import opencc
import pocketsphinx
from numpy.typing import NDArray

RATE = 16_000
Samples = NDArray[np.float32]
NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split()
NUMERALS = dict(zip(NUMBER_WORDS, map(str, [*range(20), *range(20, 100, 10)]), strict=True))


@dataclass
class Trial:
    audio: str
    term: str
    hint: tuple[float, float] | None
    language: str
    said: bool

    def region(self, margin: float) -> tuple[float, float]:
        start, end = self.hint or (0, 3600)
        return max(0, start - margin), end + margin


class Hit(NamedTuple):
    term: str
    decision: str
    score: float
    start: float
    end: float


class PocketSphinx:
    """Keyword search against a phone loop. A trial is searched within 0.3 s of its hint."""

    FRAME_RATE = 100
    # The threshold with the best term-weighted value on 330 training sentences and 100 of their words.
    LEAST_ACCEPTED = -0.0858

    def __init__(self) -> None:
        self.decoder = pocketsphinx.Decoder(lm=None, kws_threshold=1e-50, loglevel="FATAL")

    def score(self, samples: Samples, trials: list[Trial]) -> list[float]:
        return [self.score_one(samples, trial) for trial in trials]

    def score_one(self, samples: Samples, trial: Trial) -> float:
        parts = [self.in_dictionary(word) for word in trial.term.lower().split()]
        if not all(parts):
            return -math.inf
        self.decoder.add_keyphrase("trial", " ".join(parts))
        self.decoder.activate_search("trial")
        first, last = (round(time * RATE) for time in trial.region(0.3))
        return max((math.log(found.prob) for found in self.detect(samples[first:last])), default=-math.inf)

    def watch(self, terms: list[str]) -> None:
        """Terms outside the dictionary cannot be found."""
        known = [term for term in map(str.lower, terms) if all(map(self.decoder.lookup_word, term.split()))]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as keyphrases:
            print(*(f"{term} /1e-20/" for term in known), sep="\n", file=keyphrases, flush=True)
            self.decoder.add_kws("terms", keyphrases.name)
        self.decoder.activate_search("terms")

    def search(self, samples: Samples) -> list[Hit]:
        kept: list[Hit] = []
        for found in sorted(self.detect(samples), key=lambda found: -found.prob):
            start, end = found.start_frame / self.FRAME_RATE, found.end_frame / self.FRAME_RATE
            term, score = found.word.strip(), math.log(found.prob)
            if not any(hit.term == term and hit.start < end and start < hit.end for hit in kept):
                kept.append(
                    Hit(term, "accept" if score >= self.LEAST_ACCEPTED else "reject", score, start, end)
                )
        return kept

    def detect(self, samples: Samples) -> list[pocketsphinx.Segment]:
        # It reports a keyword only some frames after its end.
        padded = np.pad(samples, (0, 2400), "reflect")
        self.decoder.start_utt()
        self.decoder.process_raw((padded.clip(-1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True)
        self.decoder.end_utt()
        return list(self.decoder.seg() or [])

    def in_dictionary(self, word: str) -> str:
        """The word, or the two that it joins; empty if the dictionary has neither."""
        splits = [[word], *([word[:cut], word[cut:]] for cut in range(3, len(word) - 2))]
        return next((" ".join(split) for split in splits if all(map(self.decoder.lookup_word, split))), "")


class FasterWhisper:
    """Transcribes the clip again. A term found within 0.5 s of its hint scores as its least likely word."""

    LONGEST_RUN = 8

    def __init__(self, model: str) -> None:
        self.model = faster_whisper.WhisperModel(model, compute_type="int8", cpu_threads=1)
        self.simplified = opencc.OpenCC("t2s").convert

    def score(self, samples: Samples, trials: list[Trial]) -> list[float]:
        words = self.transcribe(samples, trials[0].language)
        return [max(self.matches(trial, words), default=0.0) for trial in trials]

    def watch(self, terms: list[str]) -> None:
        self.watched = {term: plain_words(term) for term in terms}

    def search(self, samples: Samples) -> list[Hit]:
        """A text search of the transcript."""
        words = [(text, word) for word in self.transcribe(samples, "en") for text in plain_words(word.word)]
        texts, hits = [text for text, _ in words], []
        for term, parts in self.watched.items():
            for first in range(len(words)):
                if texts[first : first + len(parts)] == parts:
                    run = [word for _, word in words[first : first + len(parts)]]
                    weakest = min(word.probability for word in run)
                    hits.append(Hit(term, "accept", weakest, run[0].start, run[-1].end))
        return hits

    def transcribe(self, samples: Samples, language: str) -> list[faster_whisper.transcribe.Word]:
        segments, _ = self.model.transcribe(
            samples, language, beam_size=1, temperature=0, word_timestamps=True
        )
        return [word for segment in segments for word in segment.words]

    def matches(self, trial: Trial, words: list[faster_whisper.transcribe.Word]) -> Iterator[float]:
        start, end = trial.region(0.5)
        near = [word for word in words if word.end > start and word.start < end]
        heard = [(piece, word.probability) for word in near for piece in self.pieces(word.word)]
        term = "".join(self.pieces(trial.term))
        # "Forty two" gives 402, which Whisper writes as 42.
        spellings = {term, re.sub(r"([2-9])0(?=[1-9])", r"\1", term)}
        for first in range(len(heard)):
            text, weakest = "", 1.0
            for piece, probability in heard[first : first + self.LONGEST_RUN]:
                text, weakest = text + piece, min(weakest, probability)
                if text in spellings:
                    yield weakest

    def pieces(self, text: str) -> list[str]:
        """Words, Chinese characters and single digits, with number words as digits."""
        word = r"[a-z']+"
        text = re.sub(word, lambda match: NUMERALS.get(match[0], match[0]), self.simplified(text.lower()))
        return re.findall(rf"{word}|[0-9\u4e00-\u9fff]", text)


Peer = PocketSphinx | FasterWhisper


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower())
