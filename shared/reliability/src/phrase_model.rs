//! A phrase's error rate, from its words' rates and how they join.

use saidso_learning::sigmoid;
use saidso_phonetics::{Source, SpokenWord};
use serde::{Deserialize, Serialize};

use crate::Domain;
use crate::dataset::Row;
use crate::knowledge::{phones, usage};
use crate::learners::{Booster, BoosterShape, Examples, logit, mean};

const TREES: BoosterShape = BoosterShape { trees: 200, depth: 5, rate: 0.05 };

/// Learns how far a phrase's log odds of an error lie from those of words that fail independently.
#[derive(Clone, Serialize, Deserialize)]
pub struct PhraseModel(Booster);

pub struct Phrase {
    independent: f32,
    features: Vec<f32>,
}

/// The log odds that any of some words is wrong, if each is wrong on its own.
pub fn any_wrong(rates: impl IntoIterator<Item = f32>) -> f32 {
    logit(1.0 - rates.into_iter().map(|rate| 1.0 - rate).product::<f32>())
}

impl Phrase {
    /// Takes two or more words, each with its predicted rate.
    pub fn new(words: &[(&SpokenWord, f32)], domain: Option<&Domain>) -> Self {
        let independent = any_wrong(words.iter().map(|word| word.1));
        let mut features = vec![independent, words.len() as f32];
        let mut summarise = |values: Vec<f32>| {
            let extreme = |pick: fn(f32, f32) -> f32| values.iter().copied().fold(values[0], pick);
            features.extend([values[0], values[values.len() - 1], extreme(f32::min), extreme(f32::max)]);
            features.push(mean(values));
        };
        let each_word = |value: &dyn Fn(&SpokenWord) -> f32| words.iter().map(|word| value(word.0)).collect();
        let each_join = |value: &dyn Fn(&SpokenWord, &SpokenWord) -> f32| {
            words.windows(2).map(|pair| value(pair[0].0, pair[1].0)).collect()
        };
        summarise(words.iter().map(|word| word.1).collect());
        // Function words are often wrong alone, and seldom in a set phrase.
        let unless_function_word =
            |(word, rate): &(&SpokenWord, f32)| rate * f32::from(!usage::of(&word.text).is_function_word());
        summarise(words.iter().map(unless_function_word).collect());
        summarise(
            words.iter().map(|(word, rate)| rate * phones::seconds(word.pronunciation.phones())).collect(),
        );
        summarise(each_word(&|word| {
            f32::from(word.text.ends_with('s')) + 2.0 * f32::from(word.text.ends_with("ed"))
        }));
        summarise(each_word(&|word| usage::of(&word.text).log_frequency));
        summarise(each_word(&|word| phones::seconds(word.pronunciation.phones())));
        summarise(each_word(&|word| f32::from(word.source != Source::Lexicon)));
        summarise(each_join(&|before, after| {
            let meeting = before.pronunciation.phones().last().zip(after.pronunciation.phones().first());
            meeting.map_or(1.0, |(last, first)| last.distance(*first))
        }));
        // These come last, so that a model that was trained without them ignores them.
        if let Some(domain) = domain {
            let together =
                |before: &SpokenWord, after: &SpokenWord| domain.pair_count(&before.text, &after.text) + 0.5;
            summarise(each_join(&together));
            summarise(each_join(&|before, after| {
                together(before, after) / (domain.count(&before.text) + 5.0)
            }));
            summarise(each_join(&|before, after| {
                together(before, after) / (domain.count(&after.text) + 5.0)
            }));
        }
        Self { independent, features }
    }
}

impl PhraseModel {
    pub fn fit<'a>(phrases: impl Iterator<Item = (&'a Row, &'a Phrase)> + Clone) -> Self {
        let example = |(row, phrase): (&Row, &'a Phrase)| {
            (phrase.features.as_slice(), row.counts.error_rate(), row.weight())
        };
        let offsets = phrases.clone().map(|(row, phrase)| row.shift + phrase.independent);
        Self(Booster::fit(&Examples::new(phrases.map(example)).with_offsets(offsets), TREES))
    }

    pub fn predict(&self, phrase: &Phrase) -> f32 {
        sigmoid(phrase.independent + self.0.predict(&phrase.features))
    }
}
