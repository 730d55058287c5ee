//! What every way of scoring a term must provide.

use std::sync::Arc;

use saidso_types::{Failure, Span};

/// Weighs a term against the Integrated Model of all speech.
pub trait Scorer: Send + Sync {
    fn description(&self) -> &Description;

    /// Refuses, before any inference, a term that this scorer cannot judge.
    fn admit(&self, term: &str) -> Result<(), Failure>;

    /// Does the work that all claims on one window share.
    fn prepare(self: Arc<Self>, window: Window<'_>) -> Box<dyn PreparedWindow>;
}

/// A window that is ready for any number of admitted terms.
///
/// A claim's evidence depends on the window and that claim alone, never on
/// which other claims come with it or came before.
pub trait PreparedWindow: Send {
    /// One piece of evidence for each claim, in order.
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence>;

    /// Every place where one of the terms plausibly occurs. Hints are ignored.
    fn search(&mut self, claims: &[Claim]) -> Vec<Hit>;

    /// The words around `span`, or in the whole window, if the scorer knows any.
    fn heard(&self, span: Option<Span>) -> Option<String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// What a request calls this scorer.
    pub name: String,
    /// Changes whenever the scores could.
    pub version: String,
    /// Language codes; empty where the language does not matter.
    pub languages: Vec<String>,
    /// The fixed vocabulary; empty where any term can be typed.
    pub keywords: Vec<String>,
}

impl Description {
    pub fn check_language(&self, tag: &str) -> Result<(), Failure> {
        if self.languages.is_empty() || self.languages.contains(&language_code(tag)) {
            return Ok(());
        }
        let known = self.languages.join(", ");
        Err(Failure::invalid(format!("{} does not know the language {tag:.20}; it knows {known}", self.name)))
    }
}

/// A few seconds of one channel.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    /// At [`saidso_audio::SAMPLE_RATE`], nominally within ±1.
    pub samples: &'a [f32],
    /// The rate before resampling, which bounds the bandwidth.
    pub source_rate: u32,
    pub language: &'a str,
}

/// A hypothesis as a scorer sees it. Times count from the start of the window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub term: String,
    pub spellings: Vec<String>,
    pub rivals: Vec<String>,
    /// `None` means anywhere in the window.
    pub hint: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    /// A calibrated, finite, natural-log likelihood ratio.
    pub score: f64,
    /// Where the term fits best, from the start of the window.
    pub span: Option<Span>,
    pub no_speech: bool,
    /// The spelling or reading that fitted best.
    pub matched: Option<String>,
    /// What the scorer's calibration weighed, if users can refit it.
    pub measurements: Vec<f32>,
}

impl Evidence {
    /// Each rival, said in the same place, joins the model of all speech that the term must beat.
    pub(crate) fn weigh_against(&mut self, rivals: &[Self], lowest_score: f64) {
        let odds: f64 = rivals.iter().map(|rival| rival.score.exp()).sum();
        self.score = (self.score - odds.ln_1p()).max(lowest_score);
    }
}

/// One occurrence that a search found. Its evidence always has a span.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// An index into the claims that were searched for.
    pub claim: usize,
    pub evidence: Evidence,
}

/// The code for a tag such as `en`, `EN` or `zh-TW`.
pub(crate) fn language_code(tag: &str) -> String {
    tag.split(['-', '_']).next().unwrap_or_default().trim().to_lowercase()
}
