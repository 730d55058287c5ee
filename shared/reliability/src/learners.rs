//! Regression from rows of numbers to an error rate. Nothing here knows what a word is.

mod boosting;
mod forest;
mod linear;
mod net;
mod selection;
mod swarm;
mod tree;

use ndarray::{Array2, Axis};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use saidso_learning::{Standardiser, log_odds};

pub use boosting::{Booster, BoosterShape};
pub use forest::{Forest, permutation_importance};
pub use linear::Linear;
pub use net::{Net, NetShape};
pub use selection::{Criterion, Wrapper, select_sequentially};
pub use swarm::swarm_weights;

/// Rows of features, each with a target from 0 to 1 and a weight.
pub struct Examples {
    pub features: Array2<f32>,
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
    /// Log odds that are known of each row, so that the logistic learners fit only what is left.
    pub offsets: Vec<f32>,
}

impl Examples {
    pub fn new<'a>(rows: impl IntoIterator<Item = (&'a [f32], f32, f32)>) -> Self {
        let (features, (targets, weights)): (Vec<_>, _) =
            rows.into_iter().map(|(x, y, w)| (x, (y, w))).unzip();
        let shape = (features.len(), features.first().map_or(0, |row| row.len()));
        let features = Array2::from_shape_fn(shape, |(row, column)| features[row][column]);
        Self { features, targets, weights, offsets: vec![0.0; shape.0] }
    }

    pub fn with_offsets(self, offsets: impl IntoIterator<Item = f32>) -> Self {
        Self { offsets: offsets.into_iter().collect(), ..self }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn width(&self) -> usize {
        self.features.ncols()
    }

    pub fn columns(&self, columns: &[usize]) -> Self {
        let shape = (self.len(), columns.len());
        Self {
            features: Array2::from_shape_fn(shape, |(row, at)| self.features[[row, columns[at]]]),
            targets: self.targets.clone(),
            weights: self.weights.clone(),
            offsets: self.offsets.clone(),
        }
    }

    fn rows(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(Axis(0), rows),
            targets: rows.iter().map(|&row| self.targets[row]).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
            offsets: rows.iter().map(|&row| self.offsets[row]).collect(),
        }
    }

    fn row(&self, row: usize) -> &[f32] {
        self.features.row(row).to_slice().unwrap_or_default()
    }

    fn standardiser(&self) -> Standardiser {
        Standardiser::fit([self.features.view()], self.width())
    }

    fn mean_target(&self) -> f32 {
        weighted_mean(self.targets.iter().copied().zip(self.weights.iter().copied()))
    }

    /// The constant that a logistic learner starts from.
    fn mean_log_odds(&self) -> f32 {
        logit(self.mean_target())
            - weighted_mean(self.offsets.iter().copied().zip(self.weights.iter().copied()))
    }
}

/// The mean of (value, weight) pairs; 0 if there are none.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f32, f32)>) -> f32 {
    let (sum, weight) = pairs.into_iter().fold((0.0, 0.0), |(sum, total), (value, weight)| {
        (sum + f64::from(value * weight), total + f64::from(weight))
    });
    if weight > 0.0 { (sum / weight) as f32 } else { 0.0 }
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

/// Log odds, kept finite at 0 and 1.
pub fn logit(probability: f32) -> f32 {
    log_odds(probability.clamp(1e-3, 1.0 - 1e-3))
}

/// Training is seeded, so the same data always gives the same model.
fn seeded(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

#[cfg(test)]
mod tests;
