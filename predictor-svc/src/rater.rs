//! From the contract's terms to its predictions. Servers and the command line share it.

use std::sync::Arc;

use saidso_phonetics::Source;
use saidso_proto::v1;
use saidso_reliability::{Advice, CollisionKind, Model, Term, TermError};

pub const DEFAULT_MIN_STRENGTH: u32 = 35;
/// Phones take more characters than letters do.
const PRONUNCIATION_CHARS_A_LETTER: usize = 5;

#[derive(Clone)]
pub(crate) struct Rater {
    pub model: Arc<Model>,
    pub max_term_chars: usize,
    pub scores_only: bool,
}

impl Rater {
    pub fn predict(&self, term: &v1::Term) -> v1::Prediction {
        self.predict_if(term, |_| true).unwrap_or_default()
    }

    /// The terms that are weak or unusable. `terms` starts at place `first` of its list.
    pub fn weak_terms(&self, terms: &[v1::Term], first: usize, min_strength: u32) -> Vec<v1::WeakTerm> {
        let weak = |(term_index, term)| {
            let prediction = self.predict_if(term, |strength| strength < min_strength)?;
            Some(v1::WeakTerm { term_index, prediction: Some(prediction) })
        };
        (first as u32..).zip(terms).filter_map(weak).collect()
    }

    pub fn collisions(&self, terms: &[v1::Term]) -> Vec<v1::Collision> {
        let terms = terms.iter().map(|term| self.read(term).ok());
        let convert = |collision: saidso_reliability::Collision| v1::Collision {
            first_index: collision.first as u32,
            second_index: collision.second as u32,
            kind: match collision.kind {
                CollisionKind::Duplicate => v1::CollisionKind::Duplicate,
                CollisionKind::Homophone => v1::CollisionKind::Homophone,
                CollisionKind::Similar => v1::CollisionKind::Similar,
                CollisionKind::Contained => v1::CollisionKind::Contained,
            }
            .into(),
            reason: collision.reason,
        };
        saidso_reliability::collisions(terms).into_iter().map(convert).collect()
    }

    fn predict_if(&self, written: &v1::Term, is_wanted: impl Fn(u32) -> bool) -> Option<v1::Prediction> {
        let text = written.text.chars().take(self.max_term_chars).collect();
        let term = match self.read(written) {
            Ok(term) => term,
            Err(failure) => {
                return Some(v1::Prediction { term: text, failure: Some(failure), ..Default::default() });
            }
        };
        let rating = Some(self.model.rate(&term)).filter(|rating| is_wanted(rating.strength))?;
        let advice = if self.scores_only { Advice::default() } else { self.model.advise(&term, &rating) };
        let source = match term.source() {
            Some(Source::Lexicon) => v1::PronunciationSource::Lexicon,
            Some(Source::Derived) => v1::PronunciationSource::Derived,
            Some(Source::Spelled) => v1::PronunciationSource::Spelled,
            Some(Source::Guessed) => v1::PronunciationSource::Guessed,
            None => v1::PronunciationSource::Caller,
        };
        let suggestions = advice.suggestions.into_iter().map(|suggestion| v1::Suggestion {
            term: suggestion.term,
            strength: suggestion.strength,
            error_rate: rounded(suggestion.error_rate),
        });
        Some(v1::Prediction {
            term: text,
            strength: Some(rating.strength),
            error_rate: Some(rounded(rating.error_rate)),
            error_rate_low: Some(rounded(rating.interval.0)),
            error_rate_high: Some(rounded(rating.interval.1)),
            miss_rate: Some(rounded(rating.miss_rate)),
            false_alarm_rate: Some(rounded(rating.false_alarm_rate)),
            pronunciation: term.pronunciation(),
            pronunciation_source: source.into(),
            reading: term.reading(),
            measured_occurrences: rating.measured_occurrences,
            confusions: advice.confusions,
            reasons: advice
                .reasons
                .into_iter()
                .map(|reason| v1::Reason { text: reason.text, helps: reason.helps })
                .collect(),
            suggestions: suggestions.collect(),
            failure: None,
        })
    }

    fn read(&self, written: &v1::Term) -> Result<Term, v1::Failure> {
        let failure = |reason: v1::FailureReason, message| v1::Failure { reason: reason.into(), message };
        let limits = [
            ("term", &written.text, self.max_term_chars),
            ("pronunciation", &written.pronunciation, PRONUNCIATION_CHARS_A_LETTER * self.max_term_chars),
        ];
        if let Some((field, _, limit)) =
            limits.iter().find(|(_, text, limit)| text.chars().nth(*limit).is_some())
        {
            let message = format!("the {field} is longer than the limit of {limit} characters");
            return Err(failure(v1::FailureReason::LimitExceeded, message));
        }
        let term = match written.pronunciation.trim() {
            "" => Term::new(&written.text),
            phones => Term::new(&written.text).and_then(|term| term.pronounced(phones)),
        };
        term.map_err(|error| match error {
            TermError::TooLong => failure(v1::FailureReason::LimitExceeded, error.to_string()),
            _ => failure(v1::FailureReason::Invalid, error.to_string()),
        })
    }
}

/// Five decimals are more than a prediction knows, and read well in JSON.
fn rounded(rate: f32) -> f64 {
    (f64::from(rate) * 1e5).round() / 1e5
}
