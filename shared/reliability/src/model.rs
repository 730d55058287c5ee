//! A trained model, and its ratings.

mod file;

use std::collections::BTreeMap;

use saidso_learning::sigmoid;
use serde::{Deserialize, Serialize};

use crate::evidence::Evidence;
use crate::features::Profile;
use crate::learners::{logit, weighted_mean};
use crate::phrase_model::{Phrase, PhraseModel, any_wrong};
use crate::scales::{Intervals, Strengths};
use crate::word_model::{MissShare, WordModel};
use crate::{Domain, Learner, Term};

/// The share of a residual's variance that evidence can remove; the rest is the noise of measuring again.
const REMOVABLE_VARIANCE: f32 = 0.5;

#[derive(Serialize, Deserialize)]
pub struct Model {
    #[serde(skip)]
    pub(crate) version: String,
    pub(crate) summary: Summary,
    pub(crate) domain: Option<Domain>,
    pub(crate) has_meanings: bool,
    pub(crate) words: WordModel,
    pub(crate) phrases: PhraseModel,
    pub(crate) miss_share: MissShare,
    pub(crate) evidence: BTreeMap<String, Evidence>,
    pub(crate) strengths: Strengths,
    pub(crate) word_intervals: Intervals,
    pub(crate) phrase_intervals: Intervals,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub learner: Learner,
    pub training_terms: usize,
    /// Measured terms that cannot be pronounced as English.
    pub skipped_terms: usize,
    pub words: Accuracy,
    /// `None` where too few phrases were measured, so that the built-in model's way with them is used.
    pub phrases: Option<Accuracy>,
}

/// Cross-validated, with no evidence blended in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Accuracy {
    pub terms: usize,
    pub correlation: f64,
    pub rank_correlation: f64,
    pub mean_squared_error: f64,
    pub interval_coverage: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rating {
    /// From 0 to 100.
    pub strength: u32,
    pub error_rate: f32,
    /// Holds the measured rate of four terms in five.
    pub interval: (f32, f32),
    /// Of the times that the term is said.
    pub miss_rate: f32,
    /// Of the times that it is recognised.
    pub false_alarm_rate: f32,
    pub measured_occurrences: u32,
    /// The error rate before any evidence was blended in.
    pub(crate) from_spelling: f32,
    pub(crate) word_rates: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Estimate {
    from_spelling: f32,
    rate: f32,
    miss_share: f32,
}

impl Estimate {
    fn given(self, evidence: Option<&Evidence>) -> Self {
        evidence.map_or(self, |evidence| Self {
            rate: evidence.blend(self.rate, evidence.error_rate),
            miss_share: evidence.blend(self.miss_share, evidence.miss_share.unwrap_or(self.miss_share)),
            ..self
        })
    }
}

impl Model {
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn rate(&self, term: &Term) -> Rating {
        let word = |word: &saidso_phonetics::SpokenWord| {
            let profile = Profile::new(word, self.domain.as_ref(), self.has_meanings);
            let rate = self.words.predict(&profile);
            let estimate =
                Estimate { from_spelling: rate, rate, miss_share: self.miss_share.predict(&profile) };
            estimate.given(self.evidence.get(&word.text))
        };
        let words: Vec<Estimate> = term.words().iter().map(word).collect();
        let evidence = self.evidence.get(&term.reading());
        let (estimate, intervals) = match words[..] {
            [word] => (word, &self.word_intervals),
            _ => (self.phrase(term, &words).given(evidence), &self.phrase_intervals),
        };

        let (rate, share) = (estimate.rate.clamp(0.001, 0.999), estimate.miss_share);
        let errors_per_occurrence = 2.0 * rate / (1.0 - rate * (1.0 - 2.0 * share));
        let (misses, false_alarms) = (share * errors_per_occurrence, (1.0 - share) * errors_per_occurrence);
        let width = (1.0 - REMOVABLE_VARIANCE * evidence.map_or(0.0, |evidence| evidence.weight)).sqrt();
        Rating {
            strength: self.strengths.of(rate, words.len() > 1),
            error_rate: rate,
            interval: intervals.around(rate, width),
            miss_rate: misses,
            false_alarm_rate: false_alarms / (1.0 - misses + false_alarms),
            measured_occurrences: evidence.map_or(0, |evidence| evidence.occurrences),
            from_spelling: estimate.from_spelling,
            word_rates: words.iter().map(|word| word.rate).collect(),
        }
    }

    /// The phrase model knows its words by spelling, so what was measured of them is added afterwards.
    fn phrase(&self, term: &Term, words: &[Estimate]) -> Estimate {
        let by_spelling = || words.iter().map(|word| word.from_spelling);
        let phrase =
            Phrase::new(&term.words().iter().zip(by_spelling()).collect::<Vec<_>>(), self.domain.as_ref());
        let from_spelling = self.phrases.predict(&phrase);
        let surprise = any_wrong(words.iter().map(|word| word.rate)) - any_wrong(by_spelling());
        Estimate {
            from_spelling,
            rate: sigmoid(logit(from_spelling) + surprise),
            miss_share: weighted_mean(words.iter().map(|word| (word.miss_share, word.rate))),
        }
    }
}
