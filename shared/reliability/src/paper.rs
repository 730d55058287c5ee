//! The predictors of Harati and Picone (2013), "Predicting search term reliability for spoken term
//! detection systems", which calls each of them a machine.

mod acoustic;
mod ensemble;
pub mod linguistic;
mod machines;
mod neighbours;
mod panel;
mod speech;

pub use ensemble::{Ensemble, Trial, mix};
pub use machines::{FeatureSet, Machine, PaperOptions};
pub use neighbours::ALL_NEIGHBOURS;
pub use panel::linguistic_examples;
pub use speech::Speech;
