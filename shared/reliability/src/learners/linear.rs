//! Least squares: equations 3 and 4 of the paper.

use saidso_learning::Standardiser;
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};

use super::{Examples, mean};
use crate::Error;

/// The paper's n-gram shares sum to one, so X'X is singular without a ridge.
const RIDGE: f64 = 1.0;

#[derive(Serialize, Deserialize)]
pub struct Linear {
    standardiser: Standardiser,
    intercept: f32,
    coefficients: Vec<f32>,
}

impl Linear {
    pub fn fit(examples: &Examples) -> Result<Self, Error> {
        let standardiser = examples.standardiser();
        let intercept = mean(examples.targets.iter().copied());
        // smartcore wants more rows than columns; rows of zeros do not change the solution.
        let rows = examples.len().max(examples.width() + 1);
        let mut values: Vec<f64> =
            standardiser.apply_clipped(examples.features.view()).iter().map(|&x| x.into()).collect();
        let mut targets: Vec<f64> = examples.targets.iter().map(|y| (y - intercept).into()).collect();
        values.resize(rows * examples.width(), 0.0);
        targets.resize(rows, 0.0);
        let features = DenseMatrix::new(rows, examples.width(), values, false)?;
        let parameters = RidgeRegressionParameters::default().with_alpha(RIDGE).with_normalize(false);
        let fitted = RidgeRegression::fit(&features, &targets, parameters)?;
        Ok(Self {
            standardiser,
            intercept,
            coefficients: fitted.coefficients().iter().map(|&c| c as f32).collect(),
        })
    }

    pub fn predict(&self, row: &[f32]) -> f32 {
        self.intercept
            + self.standardiser.clipped_row(row).zip(&self.coefficients).map(|(x, c)| x * c).sum::<f32>()
    }
}
