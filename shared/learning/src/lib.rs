//! The numerics that calibrations, keyword packs and reliability models share.

mod adam;
mod odds;
mod standardiser;

pub use adam::Adam;
pub use odds::{log_odds, sigmoid};
pub use standardiser::{Standardiser, standardise_clipped};
