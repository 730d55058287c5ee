"""Trains the head that reads English phones and word boundaries off Whisper's encoder.

    cargo build --release -p saidso-whisper --example frames
    python train_phone_head.py SPEECH_FOLDER OUTPUT.safetensors target/release/examples/frames MODEL_FOLDER

SPEECH_FOLDER holds sentences.train.{jsonl,phones.ctm,words.ctm} and the *.train.tsv trial lists.
Sentences that those lists use are left out, so that a calibration fitted on them is honest.
Needs numpy, scipy, soundfile, safetensors and torch.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import torch
from augment import RATE, Clip, Samples, variants
from corpus import listed_audio, read_ctm
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

PHONES = """AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N
NG OW OY P R S SH T TH UH UW V W Y Z ZH""".split()
# Each phone has a first and a second half. Silence follows them, then the word-boundary logit.
SILENCE = 2 * len(PHONES)
FRAME_RATE = 50
HIDDEN, SPACING, CHUNK, BATCH = 256, 2, 48, 48
FORMAT_VERSION = "1"


class Head(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.frame = nn.Linear(width, HIDDEN)
        self.context = nn.Linear(3 * HIDDEN, HIDDEN)
        self.output = nn.Linear(HIDDEN, SILENCE + 2)

    def forward(self, frames: Tensor) -> Tensor:
        hidden = self.thinned(functional.gelu(self.frame(self.thinned(frames, 0.2))), 0.1)
        padded = functional.pad(hidden, (0, 0, SPACING, SPACING))
        triples = torch.cat([padded[:, : -2 * SPACING], hidden, padded[:, 2 * SPACING :]], -1)
        return self.output(self.thinned(functional.gelu(self.context(triples)), 0.1))

    def thinned(self, frames: Tensor, share: float) -> Tensor:
        """Dropout with one mask for a chunk's frames, which costs far fewer random numbers."""
        return frames * functional.dropout(torch.ones_like(frames[:, :1]), share, self.training)


def training_clips(speech: Path, copies: int) -> Iterator[Clip]:
    def load(name: str) -> Samples:
        return soundfile.read(speech / name, dtype="float32")[0]

    rng = np.random.default_rng(0)
    held_out = {Path(name).stem for trials in speech.glob("*.train.tsv") for name in listed_audio(trials)}
    phones, words = (read_ctm(speech / f"sentences.train.{unit}.ctm") for unit in ("phones", "words"))
    noises = [load(name) for name in listed_audio(speech / "noise.train.tsv")[::2]]
    yield from (Clip(noise, [], []) for noise in noises)
    for line in (speech / "sentences.train.jsonl").read_text().splitlines():
        name = json.loads(line)["audio_filepath"]
        if (stem := Path(name).stem) not in held_out and words[stem]:
            yield from variants(Clip(load(name)[: 30 * RATE], phones[stem], words[stem]), noises, copies, rng)


def labels(clip: Clip, count: int) -> tuple[Tensor, Tensor]:
    """Each frame's state, and how near its start is to a word's edge."""
    times = np.arange(count) / FRAME_RATE
    states, edges = np.full(count, SILENCE), np.zeros(count)
    for start, end, phone in clip.phones:
        if phone in PHONES:
            inside = (start <= times + 0.005) & (times + 0.005 < end)
            states[inside] = 2 * PHONES.index(phone) + (times[inside] + 0.005 >= (start + end) / 2)
    for edge in (time for word in clip.words for time in word[:2]):
        edges = np.maximum(edges, np.abs(times - edge) < 0.031)
    return torch.tensor(states), torch.tensor(edges, dtype=torch.float32)


def encode(clips: Iterator[Clip], command: list[str]) -> tuple[Tensor, Tensor, Tensor]:
    """Features, states and word edges of all frames, end to end."""
    rows = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as encoder:
        assert encoder.stdin and encoder.stdout
        for clip in clips:
            samples = clip.samples[: 30 * RATE].astype(np.float32)
            encoder.stdin.write(np.uint32(len(samples)).tobytes() + samples.tobytes())
            encoder.stdin.flush()
            size = int(np.frombuffer(encoder.stdout.read(4), np.uint32)[0])
            count = -(-len(samples) * FRAME_RATE // RATE)
            values = torch.frombuffer(bytearray(encoder.stdout.read(4 * size)), dtype=torch.float32)
            rows.append((values.view(count, -1).half(), *labels(clip, count)))
    features, states, edges = map(torch.cat, zip(*rows, strict=True))
    return features, states, edges


def train(features: Tensor, states: Tensor, edges: Tensor, epochs: int) -> dict[str, Tensor]:
    sample = features[:: len(features) // 20_000].float()
    mean, scale = sample.mean(0), 1 / sample.std(0)
    head, steps = Head(features.shape[1]), epochs * len(features) // (CHUNK * BATCH)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        frames = torch.randint(len(features) - CHUNK, (BATCH, 1)) + torch.arange(CHUNK)
        with torch.autocast("cpu", torch.bfloat16):
            output = head(features[frames].float().sub_(mean).mul_(scale).bfloat16()).float()
        loss = functional.cross_entropy(output[..., :-1].flatten(0, 1), states[frames].flatten())
        loss = loss + functional.binary_cross_entropy_with_logits(output[..., -1], edges[frames])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    log_prior = (torch.bincount(states, minlength=SILENCE + 1) / len(states)).log()
    return {**head.state_dict(), "mean": mean, "scale": scale, "log_prior": log_prior}


def save(tensors: dict[str, Tensor], path: Path) -> None:
    save_file(
        {name: tensor.half() for name, tensor in tensors.items()}, path, {"format_version": FORMAT_VERSION}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("speech", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("encoder", nargs=2, help="the frames program and a model folder")
    parser.add_argument("--copies", type=int, default=4, help="altered copies of each sentence")
    parser.add_argument("--epochs", type=int, default=8)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    data = encode(training_clips(options.speech, options.copies), options.encoder)
    save(train(*data, options.epochs), options.output)


if __name__ == "__main__":
    main()
