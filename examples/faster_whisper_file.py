"""Transcribe a recording with faster-whisper, and have saidso verify each keyword in the transcript.

    pip install ./python faster-whisper "av<17"  # faster-whisper 1.2 cannot open files with PyAV 19
    saidso serve &
    python examples/faster_whisper_file.py cli/sample/call.opus cli/sample/terms.txt

Verdicts arrive while later segments are still being transcribed.
"""

import argparse
import asyncio
from collections import deque
from collections.abc import AsyncIterator
from pathlib import Path

from faster_whisper import WhisperModel, decode_audio
from keywords import read_terms, report, spot, warn_of_weak_terms
from saidso_client import AsyncClient, Config, Event, RawAudio

SAMPLE_RATE = 16_000


async def recognise(
    model: WhisperModel, audio: Path, language: str, terms: list[str]
) -> AsyncIterator[Event]:
    """Send each segment's keywords, then the audio up to its end."""
    samples = decode_audio(str(audio), sampling_rate=SAMPLE_RATE)
    segments, _ = model.transcribe(samples, language, word_timestamps=True)
    seconds = deque(samples[start : start + SAMPLE_RATE] for start in range(0, len(samples), SAMPLE_RATE))
    total = len(seconds)
    while segment := await asyncio.to_thread(next, segments, None):
        for hypothesis in spot(terms, [(word.word, word.start, word.end) for word in segment.words]):
            yield hypothesis
        while seconds and total - len(seconds) < segment.end:
            yield seconds.popleft().tobytes()
    for second in seconds:
        yield second.tobytes()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("audio", type=Path)
    parser.add_argument("terms", type=Path, help="a file with one term a line")
    parser.add_argument("--model", default="tiny", help="faster-whisper's model, by name or folder")
    parser.add_argument("--language", default="en")
    parser.add_argument("--server", default="127.0.0.1:50051")
    args = parser.parse_args()
    terms, model = read_terms(args.terms), WhisperModel(args.model, compute_type="int8")
    async with AsyncClient(args.server) as client:
        warn_of_weak_terms(await client.predict(terms))
        events = recognise(model, args.audio, args.language, terms)
        raw, config = RawAudio(SAMPLE_RATE, "f32le"), Config(language=args.language)
        async for verdict in client.stream(events, raw, config=config):
            report(verdict)


if __name__ == "__main__":
    asyncio.run(main())
