//! Mel-band power spectra, the base of both Whisper's input and MFCCs.

use std::ops::Range;

use ndarray::Array2;

use crate::filterbank::{BIN_WIDTH, Filter, Filterbank};
pub use crate::filterbank::{FRAME, HOP};

/// Hann-windowed power in triangular bands, with Slaney's scale and area
/// normalisation, as librosa computes it.
pub struct MelSpectrogram(Filterbank);

impl MelSpectrogram {
    pub fn new(band_count: usize, hertz: Range<f32>) -> Self {
        let (low, high) = (to_mel(hertz.start), to_mel(hertz.end));
        let edge = |i: usize| to_hertz(low + (high - low) * i as f32 / (band_count + 1) as f32);
        Self(Filterbank::new((0..band_count).map(|i| triangle(edge(i), edge(i + 1), edge(i + 2))).collect()))
    }

    /// Power as `[frame, band]`, for each whole frame in `samples`. No padding is added.
    pub fn power(&self, samples: &[f32]) -> Array2<f32> {
        self.0.apply(samples)
    }
}

fn triangle(low: f32, peak: f32, high: f32) -> Filter {
    let first_bin = (low / BIN_WIDTH).ceil() as usize;
    let weights = (first_bin..=(high / BIN_WIDTH) as usize)
        .map(|bin| bin as f32 * BIN_WIDTH)
        .map(|hertz| ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)))
        .map(|height| height.max(0.0) * 2.0 / (high - low))
        .collect();
    Filter { first_bin, weights }
}

// Slaney's scale is linear up to 1 kHz and logarithmic above.
const KNEE_HERTZ: f32 = 1000.0;
const KNEE_MEL: f32 = 15.0;
const LOG_STEP: f32 = 0.068_751_78;

fn to_mel(hertz: f32) -> f32 {
    if hertz < KNEE_HERTZ {
        hertz * KNEE_MEL / KNEE_HERTZ
    } else {
        KNEE_MEL + (hertz / KNEE_HERTZ).ln() / LOG_STEP
    }
}

fn to_hertz(mel: f32) -> f32 {
    if mel < KNEE_MEL {
        mel * KNEE_HERTZ / KNEE_MEL
    } else {
        KNEE_HERTZ * ((mel - KNEE_MEL) * LOG_STEP).exp()
    }
}
