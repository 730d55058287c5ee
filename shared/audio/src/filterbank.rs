//! Weighted sums of short-time power spectra.

use std::f32::consts::TAU;
use std::sync::Arc;

use ndarray::Array2;
use realfft::{RealFftPlanner, RealToComplex};

use crate::SAMPLE_RATE;

/// Samples between frames: 10 ms.
pub const HOP: usize = 160;
/// Samples in a frame: 25 ms.
pub const FRAME: usize = 400;
/// Hertz between the bins of a frame's spectrum.
pub(crate) const BIN_WIDTH: f32 = SAMPLE_RATE as f32 / FRAME as f32;

pub(crate) struct Filterbank {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    filters: Vec<Filter>,
}

pub(crate) struct Filter {
    pub first_bin: usize,
    pub weights: Vec<f32>,
}

impl Filterbank {
    pub fn new(filters: Vec<Filter>) -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..FRAME).map(|i| 0.5 - 0.5 * (TAU * i as f32 / FRAME as f32).cos()).collect(),
            filters,
        }
    }

    /// The outputs as `[frame, filter]`, for each whole Hann-windowed frame in `samples`.
    pub fn apply(&self, samples: &[f32]) -> Array2<f32> {
        let frames = samples.windows(FRAME).step_by(HOP);
        let mut output = Array2::zeros((frames.len(), self.filters.len()));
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
            for (sum, filter) in row.iter_mut().zip(&self.filters) {
                *sum = filter.weights.iter().zip(&bins[filter.first_bin..]).map(|(w, p)| w * p).sum();
            }
        }
        output
    }
}
