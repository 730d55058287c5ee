//! Stronger terms that mean the same.

use crate::knowledge::synonyms;
use crate::{Model, Rating, Term};

const MOST: usize = 3;
/// A smaller gain is too often the model's own error.
const MOST_ERROR_KEPT: f32 = 0.8;
/// A word in a phrase has a narrower sense than alone, so only its closest synonyms are tried.
const SYNONYMS_IN_A_PHRASE: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub term: String,
    pub strength: u32,
    pub error_rate: f32,
}

/// The term's own synonyms, or failing those, the term with a synonym for its word at `weakest`.
pub fn alternatives(term: &Term, weakest: usize) -> Vec<String> {
    let own: Vec<String> = synonyms::of(&term.reading()).map(String::from).collect();
    if !own.is_empty() {
        return own;
    }
    let synonyms = synonyms::of(&term.words()[weakest].text).take(SYNONYMS_IN_A_PHRASE);
    synonyms.map(|synonym| term.with_word(weakest, synonym)).collect()
}

pub fn is_stronger(alternative_rate: f32, rate: f32) -> bool {
    alternative_rate < MOST_ERROR_KEPT * rate
}

pub(super) fn list(model: &Model, term: &Term, rating: &Rating, weakest: usize) -> Vec<Suggestion> {
    let rated = alternatives(term, weakest).into_iter().filter_map(|text| {
        let Rating { strength, error_rate, .. } = model.rate(&Term::new(&text).ok()?);
        let is_better = is_stronger(error_rate, rating.error_rate) && strength > rating.strength;
        is_better.then_some(Suggestion { term: text, strength, error_rate })
    });
    let mut stronger: Vec<Suggestion> = rated.take(MOST).collect();
    stronger.sort_by(|a, b| a.error_rate.total_cmp(&b.error_rate));
    stronger
}
