//! Mel-frequency cepstral coefficients.

use std::f32::consts::PI;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use super::{POWER_FLOOR, deltas, side_by_side};
use crate::mel::MelSpectrogram;

/// Cepstra 0 to 12, then their deltas, then their accelerations. No mean is removed.
pub struct Mfcc {
    bands: MelSpectrogram,
    /// The orthonormal DCT-II, as `[band, cepstrum]`.
    cosines: Array2<f32>,
}

impl Mfcc {
    pub const CEPSTRA: usize = 13;
    pub const WIDTH: usize = 3 * Self::CEPSTRA;

    pub fn new(band_count: usize, hertz: Range<f32>) -> Self {
        let cosines = Array2::from_shape_fn((band_count, Self::CEPSTRA), |(band, order)| {
            let scale = (if order == 0 { 1.0 } else { 2.0 } / band_count as f32).sqrt();
            scale * (PI * order as f32 * (band as f32 + 0.5) / band_count as f32).cos()
        });
        Self { bands: MelSpectrogram::new(band_count, hertz), cosines }
    }

    pub fn features(&self, samples: &[f32]) -> Array2<f32> {
        self.features_of_power(self.bands.power(samples).view())
    }

    /// The first half of [`Self::features`], for callers that alter the spectrum.
    pub fn bands(&self) -> &MelSpectrogram {
        &self.bands
    }

    /// The second half of [`Self::features`], from power as `[frame, band]`.
    pub fn features_of_power(&self, power: ArrayView2<'_, f32>) -> Array2<f32> {
        let cepstra = power.mapv(|power| (power + POWER_FLOOR).ln()).dot(&self.cosines);
        let slopes = deltas(cepstra.view());
        side_by_side(&[cepstra.view(), slopes.view(), deltas(slopes.view()).view()])
    }
}
