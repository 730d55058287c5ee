//! How often a recogniser got each term wrong.

mod comparison;
mod counting;
mod pairing;
mod table;
mod transcripts;
mod vocabulary;

use std::ops::AddAssign;

pub use table::read_table;
pub use transcripts::{Recogniser, Transcripts, corpus_files};
pub use vocabulary::{Token, Vocabulary};

/// The terms of one corpus.
pub struct Measurements {
    pub name: String,
    pub terms: Vec<Measured>,
}

pub struct Measured {
    pub term: String,
    pub counts: Counts,
    /// What was recognised in its place, commonest first.
    pub heard_as: Vec<String>,
    /// For cross-validation, where a table fixes it.
    pub fold: Option<u32>,
}

/// Averages over recognisers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub occurrences: f64,
    pub misses: f64,
    pub false_alarms: f64,
}

impl Counts {
    pub fn errors(self) -> f64 {
        self.misses + self.false_alarms
    }

    /// Errors over the times that the term was said plus the times that it was recognised.
    pub fn error_rate(self) -> f32 {
        (self.errors() / (2.0 * self.occurrences - self.misses + self.false_alarms).max(1e-9)) as f32
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.occurrences += other.occurrences;
        self.misses += other.misses;
        self.false_alarms += other.false_alarms;
    }
}

/// FNV-1a with a final mix. Unlike the standard library's hash, it is the same in every release.
pub fn stable_hash(text: &str) -> u32 {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    ((hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
