"""What a user would pick instead of saidso. Each peer scores all the trials on one clip."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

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


class PocketSphinx:
    """Keyword search, against a phone loop, within 0.3 s of the hint."""

    def __init__(self) -> None:
        self.decoder = pocketsphinx.Decoder(lm=None, kws_threshold=1e-50, loglevel="FATAL")

    def score(self, samples: Samples, trials: list[Trial]) -> list[float]:
        pcm = (np.clip(samples, -1, 1) * 32767).astype(np.int16)
        return [self.search(pcm, trial) for trial in trials]

    def search(self, pcm: NDArray[np.int16], trial: Trial) -> float:
        parts = [self.in_dictionary(word) for word in trial.term.lower().split()]
        if not all(parts):
            return -math.inf
        self.decoder.add_keyphrase("trial", " ".join(parts))
        self.decoder.activate_search("trial")
        first, last = (round(time * RATE) for time in trial.region(0.3))
        self.decoder.start_utt()
        # It reports a keyword only some frames after its end.
        self.decoder.process_raw(np.pad(pcm[first:last], (0, 2400), "reflect").tobytes(), full_utt=True)
        self.decoder.end_utt()
        found = [segment.prob for segment in self.decoder.seg() or []]
        return math.log(max(found)) if found else -math.inf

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
        options = {"beam_size": 1, "temperature": 0, "word_timestamps": True}
        segments, _ = self.model.transcribe(samples, trials[0].language, **options)
        words = [word for segment in segments for word in segment.words]
        return [max(self.matches(trial, words), default=0.0) for trial in trials]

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
