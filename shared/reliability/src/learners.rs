//! Regression from rows of numbers to an error rate. Nothing here knows what a word is.

mod boosting;
mod forest;
mod linear;
mod net;
mod selection;
mod swarm;
mod tree;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde::{Deserialize, Serialize};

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

    fn mean_target(&self) -> f32 {
        weighted_mean(self.targets.iter().copied().zip(self.weights.iter().copied()))
    }

    /// The constant that a logistic learner starts from.
    fn mean_log_odds(&self) -> f32 {
        logit(self.mean_target())
            - weighted_mean(self.offsets.iter().copied().zip(self.weights.iter().copied()))
    }
}

/// Gives each column zero mean and unit variance, and clips outliers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scaler {
    means: Vec<f32>,
    scales: Vec<f32>,
}

impl Scaler {
    const LIMIT: f32 = 6.0;

    pub fn fit(features: ArrayView2<f32>) -> Self {
        let means = features.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(features.ncols()));
        let scales =
            features.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 1e-6 { 1.0 / spread } else { 0.0 });
        Self { means: means.to_vec(), scales: scales.to_vec() }
    }

    fn scale(&self, column: usize, value: f32) -> f32 {
        ((value - self.means[column]) * self.scales[column]).clamp(-Self::LIMIT, Self::LIMIT)
    }

    pub fn row<'a>(&'a self, row: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        row.iter().enumerate().map(|(column, &value)| self.scale(column, value))
    }

    pub fn matrix(&self, features: ArrayView2<f32>) -> Array2<f32> {
        Array2::from_shape_fn(features.dim(), |(row, column)| self.scale(column, features[[row, column]]))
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

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// Log odds, kept finite at 0 and 1.
pub fn logit(probability: f32) -> f32 {
    let p = probability.clamp(1e-3, 1.0 - 1e-3);
    (p / (1.0 - p)).ln()
}

/// Training is seeded, so the same data always gives the same model.
fn seeded(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

#[cfg(test)]
mod tests;
