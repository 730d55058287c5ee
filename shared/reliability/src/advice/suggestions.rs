//! Stronger terms that mean the same.

use crate::knowledge::synonyms;
use crate::{Model, Rating, Term};

const MOST: usize = 3;
/// A smaller gain is too often the model's own error.
const MOST_ERROR_KEPT: f32 = 0.8;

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
    // A word has a narrower sense in a phrase than alone, so the two must be each other's closest.
    let word = term.words()[weakest].text.as_str();
    let closest = synonyms::of(word).next().filter(|synonym| synonyms::of(synonym).next() == Some(word));
    closest.map(|synonym| term.with_word(weakest, synonym)).into_iter().collect()
}

/// Each is a term's error rate, and those of its words. Phrase rates are learnt from set phrases, which an
/// alternative may not be, so one that adds words must also have none that is weaker.
pub fn is_stronger(alternative: (f32, &[f32]), term: (f32, &[f32])) -> bool {
    let adds_a_weaker_word =
        alternative.1.len() > term.1.len() && alternative.1.iter().any(|&word| word > term.0);
    alternative.0 < MOST_ERROR_KEPT * term.0 && !adds_a_weaker_word
}

pub(super) fn list(model: &Model, term: &Term, rating: &Rating, weakest: usize) -> Vec<Suggestion> {
    let rated = alternatives(term, weakest).into_iter().filter_map(|text| {
        let Rating { strength, error_rate, word_rates, .. } = model.rate(&Term::new(&text).ok()?);
        let is_better = is_stronger((error_rate, &word_rates), (rating.error_rate, &rating.word_rates))
            && strength > rating.strength;
        is_better.then_some(Suggestion { term: text, strength, error_rate })
    });
    let mut stronger: Vec<Suggestion> = rated.take(MOST).collect();
    stronger.sort_by(|a, b| a.error_rate.total_cmp(&b.error_rate));
    stronger
}
