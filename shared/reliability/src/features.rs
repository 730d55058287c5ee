//! Words as rows of numbers, for the default learner. None comes from a word's measured counts.

mod competition;
mod shape;

use saidso_phonetics::{Lexicon, SpokenWord};

use crate::Domain;
use crate::knowledge::{meanings, usage};
use crate::rivals::{Known, Rivals};

/// A word and its features.
pub struct Profile {
    pub word: SpokenWord,
    /// With its meaning last, if that was asked for.
    pub features: Vec<f32>,
}

impl Profile {
    pub fn new(word: &SpokenWord, domain: Option<&Domain>, with_meaning: bool) -> Self {
        let (rivals, usage) = (Rivals::of(word), usage::of(&word.text));
        let spoken = Lexicon::english().log_frequency(&word.text);
        let [lower, capital] = [usage.token_rarity, usage.capital_token_rarity].map(f32::ln_1p);
        let mut features = vec![lower, capital, lower - capital, spoken - usage.log_frequency];
        features
            .extend([rivals.homophones.len(), rivals.neighbours.len()].map(|count| (count as f32).ln_1p()));
        shape::add(&mut features, word);
        competition::add(&mut features, &rivals, spoken, |rival| rival.spoken);
        competition::add(&mut features, &rivals, usage.log_frequency, |rival| rival.written);
        if let Some(domain) = domain {
            let own = domain.log_frequency(&word.text, usage.log_frequency);
            let in_domain = |rival: &Known| domain.log_frequency(rival.text, rival.written);
            competition::add(&mut features, &rivals, own, in_domain);
            features.push(own - usage.log_frequency);
            features.extend(domain.habits(&word.text));
        }
        if with_meaning {
            features.extend(meanings::of(&word.text));
        }
        Self { word: word.clone(), features }
    }
}
