//! Predicts from its spelling how reliably a search term will be recognised.
//!
//! [`Transcripts`] and [`read_table`] give [`Measurements`], from which [`train`] makes a [`Model`].
//!
//! ```
//! use saidso_reliability::{Model, Term};
//!
//! let strength = |text| Term::new(text).map(|term| Model::built_in().rate(&term).strength);
//! assert!(strength("computer")? > strength("go")?);
//! # Ok::<(), saidso_reliability::TermError>(())
//! ```

mod advice;
mod collisions;
mod dataset;
mod domain;
mod error;
pub mod evaluation;
mod evidence;
mod features;
mod knowledge;
mod learners;
mod measure;
mod model;
mod paper;
mod phrase_model;
mod rivals;
mod scales;
mod term;
mod training;
mod word_model;

pub use advice::{Advice, Reason, Suggestion};
pub use collisions::{Collision, CollisionKind, collisions};
pub use domain::Domain;
pub use error::Error;
pub use measure::{Counts, Measured, Measurements, Recogniser, Transcripts, corpus_files, read_table};
pub use model::{Accuracy, Model, Rating, Summary};
pub use paper::{FeatureSet, PaperOptions, Speech};
pub use term::{Term, TermError};
pub use training::{Learner, Recipe, train};

/// Told the name of a stage of work, how many of its steps are done, and how many it has.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);
