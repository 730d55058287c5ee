//! Cepstra of a linear predictor.

use std::f32::consts::PI;

use ndarray::{Array2, ArrayView1};

use super::{POWER_FLOOR, deltas, side_by_side};
use crate::filterbank::{BIN_WIDTH, Filter, Filterbank};

const ORDER: usize = 16;
/// The top of the band that is modelled. A resampler leaves 8 kHz audio intact up to here.
const TOP_HERTZ: f32 = 3600.0;
const PRE_EMPHASIS: f32 = 0.95;
/// White noise 50 dB down keeps the recursion stable on pure tones.
const CONDITIONING: f64 = 1e-5;

/// Log energy and 16 cepstra, then the deltas of all 17.
///
/// The predictor is fitted to the telephone band alone, by taking the autocorrelation from
/// that part of the spectrum, so the features do not depend on the recording's sample rate.
pub struct LpcCepstra {
    autocorrelation: Filterbank,
}

impl LpcCepstra {
    pub const WIDTH: usize = 2 * (ORDER + 1);

    pub fn new() -> Self {
        let top = (TOP_HERTZ / BIN_WIDTH) as usize;
        let weight = |lag: usize, bin: usize| {
            let angle = PI * bin as f32 / top as f32;
            let emphasis = 1.0 + PRE_EMPHASIS * (PRE_EMPHASIS - 2.0 * angle.cos());
            let mirrored = if bin == 0 || bin == top { 1.0 } else { 2.0 };
            mirrored * emphasis * (angle * lag as f32).cos() / (2 * top) as f32
        };
        let filter = |lag| Filter { first_bin: 0, weights: (0..=top).map(|bin| weight(lag, bin)).collect() };
        Self { autocorrelation: Filterbank::new((0..=ORDER).map(filter).collect()) }
    }

    pub fn features(&self, samples: &[f32]) -> Array2<f32> {
        let mut statics = self.autocorrelation.apply(samples);
        for mut frame in statics.rows_mut() {
            let mut lags: [f64; ORDER + 1] = std::array::from_fn(|lag| frame[lag].into());
            lags[0] = lags[0] * (1.0 + CONDITIONING) + f64::from(POWER_FLOOR);
            let mut values = cepstra(&predictor(&lags));
            values[0] = lags[0].ln();
            frame.assign(&ArrayView1::from(&values.map(|value| value as f32)));
        }
        side_by_side(&[statics.view(), deltas(statics.view()).view()])
    }
}

impl Default for LpcCepstra {
    fn default() -> Self {
        Self::new()
    }
}

/// Levinson and Durbin's recursion. Entry `k` weighs the sample `k` steps back; entry 0 is unused.
fn predictor(lags: &[f64; ORDER + 1]) -> [f64; ORDER + 1] {
    let mut weights = [0.0; ORDER + 1];
    let mut error = lags[0];
    for order in 1..=ORDER {
        let explained: f64 = (1..order).map(|k| weights[k] * lags[order - k]).sum();
        let reflection = (lags[order] - explained) / error;
        let before = weights;
        for k in 1..order {
            weights[k] -= reflection * before[order - k];
        }
        weights[order] = reflection;
        error *= 1.0 - reflection * reflection;
    }
    weights
}

/// The cepstrum of the predictor's all-pole filter. Entry 0 is unused.
fn cepstra(weights: &[f64; ORDER + 1]) -> [f64; ORDER + 1] {
    let mut cepstra = [0.0; ORDER + 1];
    for n in 1..=ORDER {
        let earlier: f64 = (1..n).map(|k| k as f64 * cepstra[k] * weights[n - k]).sum();
        cepstra[n] = weights[n] + earlier / n as f64;
    }
    cepstra
}
