//! Mel-band power spectra, the base of both Whisper's input and MFCCs.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use realfft::{RealFftPlanner, RealToComplex};

use crate::SAMPLE_RATE;

/// Samples between frames: 10 ms.
pub const HOP: usize = 160;
/// Samples in a frame: 25 ms.
pub const FRAME: usize = 400;

/// Hann-windowed power in triangular bands, with Slaney's scale and area
/// normalisation, as librosa computes it.
pub struct MelSpectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    bands: Vec<Band>,
}

struct Band {
    first_bin: usize,
    weights: Vec<f32>,
}

impl MelSpectrogram {
    pub fn new(band_count: usize, hertz: Range<f32>) -> Self {
        let (low, high) = (to_mel(hertz.start), to_mel(hertz.end));
        let edge = |i: usize| to_hertz(low + (high - low) * i as f32 / (band_count + 1) as f32);
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..FRAME).map(|i| 0.5 - 0.5 * (TAU * i as f32 / FRAME as f32).cos()).collect(),
            bands: (0..band_count).map(|i| Band::triangle(edge(i), edge(i + 1), edge(i + 2))).collect(),
        }
    }

    /// Power as `[frame, band]`, for each whole frame in `samples`. No padding is added.
    pub fn power(&self, samples: &[f32]) -> Array2<f32> {
        let frames = samples.windows(FRAME).step_by(HOP);
        let mut output = Array2::zeros((frames.len(), self.bands.len()));
        let mut windowed = self.fft.make_input_vec();
        let mut spectrum = self.fft.make_output_vec();
        let mut scratch = self.fft.make_scratch_vec();
        let mut bins = vec![0.0; spectrum.len()];
        for (frame, mut row) in frames.zip(output.rows_mut()) {
            for ((slot, sample), weight) in windowed.iter_mut().zip(frame).zip(&self.window) {
                *slot = sample * weight;
            }
            self.fft
                .process_with_scratch(&mut windowed, &mut spectrum, &mut scratch)
                .expect("the plan made these buffers");
            for (bin, value) in bins.iter_mut().zip(&spectrum) {
                *bin = value.norm_sqr();
            }
            for (power, band) in row.iter_mut().zip(&self.bands) {
                *power = band.weights.iter().zip(&bins[band.first_bin..]).map(|(w, p)| w * p).sum();
            }
        }
        output
    }
}

impl Band {
    fn triangle(low: f32, peak: f32, high: f32) -> Self {
        let bin_width = SAMPLE_RATE as f32 / FRAME as f32;
        let first_bin = (low / bin_width).ceil() as usize;
        let weights = (first_bin..=(high / bin_width) as usize)
            .map(|bin| bin as f32 * bin_width)
            .map(|hertz| ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)))
            .map(|height| height.max(0.0) * 2.0 / (high - low))
            .collect();
        Self { first_bin, weights }
    }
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
