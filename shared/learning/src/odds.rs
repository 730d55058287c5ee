//! Between probabilities and natural-log odds.

use ndarray::NdFloat;

pub fn sigmoid<F: NdFloat>(log_odds: F) -> F {
    (F::one() + (-log_odds).exp()).recip()
}

/// The inverse of [`sigmoid`]: infinite at 0 and 1.
pub fn log_odds<F: NdFloat>(probability: F) -> F {
    (probability / (F::one() - probability)).ln()
}
