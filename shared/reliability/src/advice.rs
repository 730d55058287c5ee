//! What a person needs in order to choose a better term.

mod confusions;
mod reasons;
mod suggestions;

pub use reasons::Reason;
pub use suggestions::{Suggestion, alternatives, is_stronger};

use crate::rivals::Rivals;
use crate::{Model, Rating, Term};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    /// What the term will be mistaken for, likeliest first.
    pub confusions: Vec<String>,
    /// Weightiest first.
    pub reasons: Vec<Reason>,
    /// Strongest first.
    pub suggestions: Vec<Suggestion>,
}

impl Model {
    /// `rating` is what [`Model::rate`] gave for the term.
    pub fn advise(&self, term: &Term, rating: &Rating) -> Advice {
        let rivals: Vec<Rivals> = term.words().iter().map(Rivals::of).collect();
        let mut weakest_first: Vec<usize> = (0..rivals.len()).collect();
        weakest_first.sort_by(|&a, &b| rating.word_rates[b].total_cmp(&rating.word_rates[a]));
        Advice {
            confusions: confusions::list(self, term, &rivals, &weakest_first),
            reasons: reasons::list(self, term, rating, &rivals, weakest_first[0]),
            suggestions: suggestions::list(self, term, rating, weakest_first[0]),
        }
    }
}
