"""Search a corpus with what a user would pick instead of `saidso search`.

    python bench/search_peers.py pocketsphinx MANIFEST TERMS > hits.tsv
    python bench/search_peers.py faster-whisper MANIFEST TERMS --model FOLDER > hits.tsv

MANIFEST is a NeMo manifest of 16 kHz mono files. The hits are for `saidso evaluate search`. The CPU time, on
one thread and without file decoding or model loading, goes to standard error.
Needs `pip install pocketsphinx faster-whisper soundfile`.
"""

import argparse
import csv
import json
import math
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

SAMPLE_RATE = 16_000
FRAMES_PER_SECOND = 100
# The threshold with the best term-weighted value on 330 training sentences and 100 of their words.
POCKETSPHINX_LEAST_SCORE = -0.0858


class Hit(NamedTuple):
    term: str
    decision: str
    score: float
    start: float
    end: float


Search = Callable[[np.ndarray], Iterator[Hit]]


def pocketsphinx(terms: list[str], least_score: float) -> Search:
    """Keyword search against a phone loop. Terms outside its dictionary cannot be found."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL", kws_threshold=1e-20)
    known = [term for term in terms if all(decoder.lookup_word(word) for word in term.lower().split())]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as keyphrases:
        print(*(term.lower() for term in known), sep="\n", file=keyphrases, flush=True)
        decoder.add_kws("terms", keyphrases.name)
    decoder.activate_search("terms")

    def search(samples: np.ndarray) -> Iterator[Hit]:
        # A detection is only reported a few frames after it ends.
        padded = np.pad(samples, (0, 2400), "reflect")
        decoder.start_utt()
        decoder.process_raw((padded.clip(-1, 1) * 32767).astype("int16").tobytes(), full_utt=True)
        decoder.end_utt()
        kept: list[Hit] = []
        for found in sorted(decoder.seg() or [], key=lambda found: -found.prob):
            start, end = found.start_frame / FRAMES_PER_SECOND, found.end_frame / FRAMES_PER_SECOND
            term, score = found.word.strip(), math.log(found.prob)
            if not any(hit.term == term and hit.start < end and start < hit.end for hit in kept):
                kept.append(Hit(term, "accept" if score >= least_score else "reject", score, start, end))
        yield from kept

    return search


def faster_whisper(terms: list[str], model_name: str) -> Search:
    """A text search of the greedy transcript. A hit's score is its least word probability."""
    from faster_whisper import WhisperModel

    model = WhisperModel(model_name, compute_type="int8", cpu_threads=1)
    wanted = [(term, plain_words(term)) for term in terms]

    def search(samples: np.ndarray) -> Iterator[Hit]:
        segments, _ = model.transcribe(samples, "en", beam_size=1, temperature=0, word_timestamps=True)
        words = [(text, word) for part in segments for word in part.words for text in plain_words(word.word)]
        texts = [text for text, _ in words]
        for term, parts in wanted:
            for first in range(len(words)):
                if texts[first : first + len(parts)] == parts:
                    run = [word for _, word in words[first : first + len(parts)]]
                    yield Hit(
                        term, "accept", min(word.probability for word in run), run[0].start, run[-1].end
                    )

    return search


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=["pocketsphinx", "faster-whisper"])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("terms", type=Path)
    parser.add_argument("--model", default="tiny", help="faster-whisper's model, by name or folder")
    parser.add_argument(
        "--least-score",
        type=float,
        default=POCKETSPHINX_LEAST_SCORE,
        help="the least score that PocketSphinx accepts",
    )
    args = parser.parse_args()

    terms = [line.strip() for line in args.terms.read_text(encoding="utf-8").splitlines() if line.strip()]
    is_sphinx = args.peer == "pocketsphinx"
    search = pocketsphinx(terms, args.least_score) if is_sphinx else faster_whisper(terms, args.model)
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow([*Hit._fields, "file"])
    audio_seconds = cpu_seconds = 0.0
    for line in args.manifest.read_text(encoding="utf-8").splitlines():
        audio = args.manifest.parent / json.loads(line)["audio_filepath"]
        samples, rate = soundfile.read(audio, dtype="float32")
        if rate != SAMPLE_RATE or samples.ndim != 1:
            sys.exit(f"{audio} is not 16 kHz mono")
        before = time.process_time()
        hits = list(search(samples))
        cpu_seconds += time.process_time() - before
        audio_seconds += len(samples) / rate
        table.writerows([*hit, audio.stem] for hit in hits)
    print(f"{len(terms)} terms, {audio_seconds:.0f} s of audio, {cpu_seconds:.1f} CPU s", file=sys.stderr)


if __name__ == "__main__":
    main()
