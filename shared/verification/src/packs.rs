//! Keyword packs: models of a fixed vocabulary, trained on the user's own clips.
//!
//! A [`Recipe`] is a front end and a kind of model. Whatever the recipe, its models give an
//! observation of a window, a [`Method`] makes a measure of that, and a calibration that was
//! fitted to held-out clips makes the measure a log-likelihood ratio.

mod chains;
mod endpoints;
mod fast;
mod few_shot;
mod file;
mod kernels;
mod method;
mod mixtures;
mod paper;
mod recipe;
mod scorer;
mod training;
mod vocabulary;

pub use few_shot::Encoder;
pub use file::{Pack, PackError};
pub use method::Method;
pub use recipe::{FrontEnd, Recipe};
pub use training::{ClipFault, Example, HeldOut, Label, Plan, PlanOptions, Trainer, TrainingError};
pub use vocabulary::Keyword;

/// Seeded, so that the same clips always give the same pack.
type Random = rand::rngs::Xoshiro256PlusPlus;

/// Seconds between the frames of levels, cepstra and mel bands.
const FRAME_SECONDS: f64 = saidso_audio::mel::HOP as f64 / saidso_audio::SAMPLE_RATE as f64;
