//! Measures how well saidso's models do, and draws the results.

mod alignment;
mod detection;
pub mod plot;
mod regression;
pub mod search;

pub use alignment::{Step, WordErrors, align};
pub use detection::{calibration_error, equal_error_rate, normalised_cross_entropy};
pub use regression::{mean_squared_error, pearson, spearman};
