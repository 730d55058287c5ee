"""Chooses the late silent frames that stand in for all the others, for src/padding.rs.

    python landmarks.py MODEL_FOLDER CLIP...

The clips are 16 kHz speech, each under ten seconds. Needs scikit-learn, soundfile, torch and transformers.
"""

import sys

import numpy as np
import soundfile
import torch
from sklearn.cluster import KMeans
from torch import Tensor
from torch.nn.functional import layer_norm
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

LANDMARK_START, COUNT = 600, 12


@torch.no_grad()
def late_frames(folder: str, clips: list[str]) -> tuple[Tensor, Tensor]:
    """Each late frame's states at all layers, and the attention that it gets, summed over the clips."""
    model = WhisperForConditionalGeneration.from_pretrained(folder, attn_implementation="eager")
    extractor = WhisperFeatureExtractor.from_pretrained(folder)
    states, attention = [], []
    for clip in clips:
        samples = soundfile.read(clip, dtype="float32")[0]
        features = extractor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        prompt = torch.tensor([[model.config.decoder_start_token_id]])
        output = model(features, decoder_input_ids=prompt, output_attentions=True, output_hidden_states=True)
        states.append(
            torch.cat([layer_norm(layer[0], layer.shape[-1:]) for layer in output.encoder_hidden_states], 1)
        )
        of_speech = [layer[:, :, : len(samples) // 320] for layer in output.encoder_attentions]
        attention += [layer.mean((0, 1, 2)) for layer in [*of_speech, *output.cross_attentions]]
    return torch.stack(states).mean(0)[LANDMARK_START:], torch.stack(attention).sum(0)[LANDMARK_START:]


def main(folder: str, clips: list[str]) -> None:
    states, attention = late_frames(folder, clips)
    clusters = KMeans(COUNT, n_init=10, random_state=0).fit(states, sample_weight=attention.sqrt())
    distances = clusters.transform(states)
    members = [np.flatnonzero(clusters.labels_ == cluster) for cluster in range(COUNT)]
    medoids = [(rows[distances[rows, cluster].argmin()], len(rows)) for cluster, rows in enumerate(members)]
    print(sorted((LANDMARK_START + int(row), count) for row, count in medoids))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
