"""Recognise live audio with PocketSphinx, and have saidso verify each keyword that it reports.

    pip install ./python pocketsphinx
    saidso serve &
    ffmpeg -v error -re -i cli/sample/call.opus -f s16le -ac 1 -ar 16000 - \\
        | python examples/pocketsphinx_live.py cli/sample/terms.txt

Standard input is 16 kHz mono 16-bit audio, so `arecord -f S16_LE -r 16000 -t raw` works too.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from keywords import read_terms, report, spot, warn_of_weak_terms
from pocketsphinx import Decoder, Endpointer
from saidso_client import Client, EndOfUtterance, Event, RawAudio

SAMPLE_RATE = 16_000
FRAMES_PER_SECOND = 100


def recognise(audio: BinaryIO, terms: list[str]) -> Iterator[Event]:
    """Pass each chunk on as it arrives, and the keywords of each utterance when it ends."""
    decoder, endpointer = Decoder(samprate=SAMPLE_RATE, loglevel="FATAL"), Endpointer(sample_rate=SAMPLE_RATE)
    chunk = audio.read(endpointer.frame_bytes)
    while chunk:
        yield chunk
        following, was_speaking = audio.read(endpointer.frame_bytes), endpointer.in_speech
        speech = endpointer.process(chunk) if following else endpointer.end_stream(chunk)
        chunk = following
        if speech is None:
            continue
        if not was_speaking:
            decoder.start_utt()
        decoder.process_raw(speech)
        if not endpointer.in_speech:
            decoder.end_utt()
            yield from spot(terms, list(timed_words(decoder, endpointer.speech_start)))
            # Without this, verdicts would wait for a few more seconds of audio.
            yield EndOfUtterance()


def timed_words(decoder: Decoder, offset: float) -> Iterator[tuple[str, float, float]]:
    for word in decoder.seg() or []:
        if not word.word.startswith(("<", "[")):
            text = re.sub(r"\(\d+\)$", "", word.word)
            start, end = word.start_frame / FRAMES_PER_SECOND, (word.end_frame + 1) / FRAMES_PER_SECOND
            yield text, offset + start, offset + end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("terms", type=Path, help="a file with one term a line")
    parser.add_argument("--server", default="127.0.0.1:50051")
    args = parser.parse_args()
    terms = read_terms(args.terms)
    with Client(args.server) as client:
        warn_of_weak_terms(client.predict(terms))
        for verdict in client.stream(recognise(sys.stdin.buffer, terms), RawAudio(SAMPLE_RATE)):
            report(verdict)


if __name__ == "__main__":
    main()
