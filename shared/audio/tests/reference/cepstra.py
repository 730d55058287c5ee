"""Writes cepstra.txt, the features that tests/cepstra.rs expects, with SciPy and Transformers."""

from pathlib import Path

import numpy as np
from scipy import fft, linalg, signal
from transformers.audio_utils import mel_filter_bank


def with_deltas(values: np.ndarray, orders: int) -> np.ndarray:
    parts = [values]
    for _ in range(orders):
        parts.append(signal.savgol_filter(parts[-1], 5, 1, deriv=1, axis=0, mode="nearest"))
    return np.hstack(parts)


def lpc_cepstra(power: np.ndarray) -> np.ndarray:
    emphasis = np.abs(fft.rfft([1, -0.95], 180)) ** 2
    lags = fft.irfft(power[:91] * emphasis)[:17]
    lags[0] *= 1 + 1e-5
    inverse = np.r_[1, -linalg.solve_toeplitz(lags[:16], lags[1:])]
    cepstrum = -2 * fft.irfft(np.log(np.abs(fft.rfft(inverse, 65536))))
    return np.r_[np.log(lags[0]), cepstrum[1:17]]


index = np.arange(1600)
samples = 0.3 * np.sin(0.1 * index + 1e-4 * index**2) + (index**2 * 7919 % 1009) / 5045 - 0.1
frames = np.lib.stride_tricks.sliding_window_view(samples, 400)[::160]
power = np.abs(fft.rfft(frames * signal.get_window("hann", 400))) ** 2
bands = mel_filter_bank(201, 24, 100, 7600, 16000, "slaney", "slaney")
mfcc = with_deltas(fft.dct(np.log(power @ bands), norm="ortho")[:, :13], 2)
lpc = with_deltas(np.array([lpc_cepstra(frame) for frame in power]), 1)
np.savetxt(Path(__file__).with_suffix(".txt"), np.hstack([mfcc, lpc]), "%.4f")
