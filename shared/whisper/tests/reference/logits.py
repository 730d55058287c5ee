"""Writes logits.json: what Hugging Face transformers' float32 Whisper makes of the test clips.

pip install soundfile torch transformers
python logits.py [MODEL]
"""

import json
import sys
from pathlib import Path

import soundfile
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

HERE = Path(__file__).resolve().parent
# Each clip with what it says, and with texts that branch off from that.
TEXTS = {
    "computer": [" Computer.", " Commuter."],
    "commands": [" Go back, then forward at full speed.", " Go back, then four words"],
    "money": [" It cost $43,000.", " It cost forty three thousand dollars."],
}
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|0.00|>"]


def main(name: str = "openai/whisper-tiny") -> None:
    processor = WhisperProcessor.from_pretrained(name)
    model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)
    prompt = processor.tokenizer.convert_tokens_to_ids(PROMPT)
    cases = []
    for clip, texts in TEXTS.items():
        samples, rate = soundfile.read(HERE.parents[3] / f"tests/audio/{clip}.flac")
        features = processor(samples, sampling_rate=rate, return_tensors="pt").input_features
        for text in texts:
            tokens = processor.tokenizer.encode(text, add_special_tokens=False)
            with torch.no_grad():
                logits = model(features, decoder_input_ids=torch.tensor([prompt + tokens[:-1]])).logits
            rows = logits[0, len(prompt) - 1 :].log_softmax(-1)
            steps = [
                [(int(other), round(float(row[other]), 3)) for other in [token, *row.topk(3).indices]]
                for token, row in zip(tokens, rows, strict=True)
            ]
            cases.append(json.dumps({"clip": clip, "text": text, "steps": steps}))
    (HERE / "logits.json").write_text("[\n" + ",\n".join(cases) + "\n]\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
