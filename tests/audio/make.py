"""Make the synthetic test clips and the sample call.

Needs ffmpeg on the PATH, and `pip install piper-tts pocketsphinx huggingface_hub numpy`.
Piper is run as a program; its voice en_US-ljspeech-medium is in the public domain.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from pocketsphinx import Decoder

ROOT = Path(__file__).resolve().parents[2]
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE = 16_000
LEAD_IN_SECONDS = 0.4

CLIPS = {
    "computer": "Computer.",
    "cheek": "Cheek.",
    "teeth": "Teeth.",
    "eggs": "Eggs.",
    "external": "External.",
    "lights-on": "Lights on.",
    "lights-off": "Lights off.",
    "hey-zorvik": "Hey Zorvik.",
    "commands": "Go back, then forward at full speed.",
    "acronyms": "Our B to B customers call the A P I and get Jason back.",
    "numbers": "The code is two nine seven six.",
    "money": "It cost forty three thousand dollars.",
    "year": "We opened in twenty sixteen, on the ninth of March.",
    "homophones": "The knight ate a pear by the sea.",
    **{word: f"{word}." for word in "zero one two three four five six seven eight nine".split()},
}

AGENT, CUSTOMER = 1, 2
CALL = [
    (AGENT, "Thank you for calling. This call may be recorded. How can I help?"),
    (CUSTOMER, "Hello, I would like to cancel my subscription and get a refund."),
    (AGENT, "I can see a payment of forty three dollars on the ninth of March."),
    (CUSTOMER, "Yes. I have been a loyal customer, but I am moving abroad."),
    (AGENT, "I understand. Your account is now closed, and I will send a complete statement."),
    (CUSTOMER, "Thank you. There is no need to call a supervisor."),
]
TRUE_HITS = ["recorded", "cancel", "refund", "forty three dollars", "supervisor"]
# Errors of the kind that a recogniser makes, planted by this script: said -> reported.
FALSE_HITS = {"loyal": "lawyer", "abroad": "fraud", "complete": "complaint"}

# One clip in each container that the decoder reads: extension -> ffmpeg's options.
CONTAINERS = {
    "wav": [],
    "flac": [],
    "aiff": ["-ar", "8000"],
    "adpcm.wav": ["-c:a", "adpcm_ima_wav"],
    "mp3": ["-ar", "44100", "-b:a", "48k"],
    "m4a": ["-c:a", "aac", "-b:a", "48k"],
    "ogg": ["-ar", "22050", "-c:a", "libvorbis"],
    "opus": ["-c:a", "libopus", "-b:a", "32k", "-page_duration", "200000"],
    "webm": ["-c:a", "libopus", "-b:a", "32k"],
}

Word = tuple[int, float, float, str]


def ffmpeg(*arguments: str | Path, audio: bytes | None = None) -> bytes:
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=audio, stdout=subprocess.PIPE, check=True).stdout


def speak(lines: list[str], deepened: list[bool]) -> list[np.ndarray]:
    model = hf_hub_download("rhasspy/piper-voices", VOICE)
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    with tempfile.TemporaryDirectory() as folder:
        steady = ["--noise-scale", "0.3", "--noise-w-scale", "0.3", "--volume", "0.7"]
        piper = [sys.executable, "-m", "piper", "--model", model, "--output-dir", folder, *steady]
        subprocess.run(piper, input="\n".join(lines), text=True, check=True)
        spoken = []
        for file, deepen in zip(sorted(Path(folder).iterdir()), deepened, strict=True):
            voice = ["-af", "asetrate=19400,atempo=1.12"] if deepen else []
            raw = ffmpeg("-i", file, *voice, "-ar", str(RATE), "-f", "s16le", "-")
            spoken.append(np.pad(np.frombuffer(raw, np.int16), int(LEAD_IN_SECONDS * RATE)))
        return spoken


def save(samples: np.ndarray, path: Path, *options: str) -> None:
    channels = samples.shape[1] if samples.ndim == 2 else 1
    source = ["-f", "s16le", "-ar", str(RATE), "-ac", str(channels), "-i", "-"]
    ffmpeg(*source, *options, "-metadata", "comment=Synthetic speech", path, audio=samples.tobytes())


def align(samples: np.ndarray, text: str) -> list[tuple[float, float, str]]:
    decoder = Decoder(lm=None, bestpath=False)
    decoder.set_align_text(" ".join(word.strip(".,?").lower() for word in text.split()))
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
    words = [segment for segment in decoder.seg() if segment.word[0].isalpha()]
    return [(w.start_frame / 100, (w.end_frame + 1) / 100, w.word.split("(")[0]) for w in words]


def make_clips() -> None:
    for name, samples in zip(CLIPS, speak(list(CLIPS.values()), [False] * len(CLIPS)), strict=True):
        save(samples, ROOT / f"tests/audio/{name}.flac")
        if name == "computer":
            for extension, options in CONTAINERS.items():
                save(samples, ROOT / f"shared/audio/tests/data/computer.{extension}", *options)


def make_call() -> None:
    turns = speak([text for _, text in CALL], [channel == CUSTOMER for channel, _ in CALL])
    call = np.zeros((sum(map(len, turns)), 2), np.int16)
    words: list[Word] = []
    at = 0
    for (channel, text), turn in zip(CALL, turns, strict=True):
        call[at : at + len(turn), channel - 1] = turn
        words += [
            (channel, at / RATE + start, at / RATE + end, word) for start, end, word in align(turn, text)
        ]
        at += len(turn)
    folder = ROOT / "cli/sample"
    save(call, folder / "call.opus", "-c:a", "libopus", "-b:a", "64k")
    write_hits(words, folder)


def write_hits(said: list[Word], folder: Path) -> None:
    words = [(channel, start, end, FALSE_HITS.get(word, word)) for channel, start, end, word in said]
    ctm = [
        f"call {channel} {start:.2f} {end - start:.2f} {word} 0.90\n" for channel, start, end, word in words
    ]
    ctm.sort(key=lambda line: line.split()[1])
    (folder / "call.ctm").write_text(";; Synthetic speech, with three planted errors\n" + "".join(ctm))

    terms = TRUE_HITS + list(FALSE_HITS.values())
    (folder / "terms.txt").write_text("".join(f"{term}\n" for term in sorted(terms)))
    rows = ["audio\tterm\tstart\tend\tchannel\tupstream\tlabel\n"]
    for first in range(len(words)):
        for term in terms:
            run = words[first : first + len(term.split())]
            if [word for *_, word in run] == term.split():
                times = f"{run[0][1]:.2f}\t{run[-1][2]:.2f}"
                rows.append(f"call.opus\t{term}\t{times}\t{run[0][0]}\t0.90\t{int(term in TRUE_HITS)}\n")
    (folder / "hits.tsv").write_text("".join(rows))


def make_long_silence() -> None:
    """A tiny file that decodes to hours."""
    silence = ["-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono", "-t", "10800", "-sample_fmt", "s16"]
    packing = ["-frame_size", "65535", "-metadata_header_padding", "0", "-bitexact"]
    ffmpeg(*silence, *packing, ROOT / "tests/audio/three-silent-hours.flac")


if __name__ == "__main__":
    make_clips()
    make_long_silence()
    make_call()
