//! Measures how well saidso's models do, and draws the results.

mod detection;
pub mod plot;
pub mod search;

pub use detection::{calibration_error, det_curve, equal_error_rate, normalised_cross_entropy};
