//! Equations 1 and 2: the mean error rate of the nearest words, weighted by the inverse of their distance.

use saidso_phonetics::{Pronunciation, SpokenWord, weighted_distance};
use serde::{Deserialize, Serialize};

use crate::learners::weighted_mean;

pub const ALL_NEIGHBOURS: usize = u32::MAX as usize;
const EPSILON: f32 = 0.1;

/// One estimate for each of `counts`, from (distance, rate) pairs.
pub fn nearest_means(mut candidates: Vec<(f32, f32)>, counts: &[usize]) -> Vec<f32> {
    let order = |a: &(f32, f32), b: &(f32, f32)| a.0.total_cmp(&b.0);
    if let Some(&most) = counts.iter().filter(|&&count| count < candidates.len()).max() {
        candidates.select_nth_unstable_by(most, order).0.sort_unstable_by(order);
    }
    let weighted = |&(distance, rate): &(f32, f32)| (rate, 1.0 / (distance + EPSILON));
    counts.iter().map(|&count| weighted_mean(candidates.iter().take(count).map(weighted))).collect()
}

/// Words by the edit distance between their phones.
#[derive(Serialize, Deserialize)]
pub struct PhoneticNeighbours(Vec<Exemplar>);

#[derive(Serialize, Deserialize)]
struct Exemplar {
    text: String,
    #[serde(with = "arpabet")]
    pronunciation: Pronunciation,
    rate: f32,
}

impl PhoneticNeighbours {
    pub fn new(words: &[(&SpokenWord, f32)]) -> Self {
        let exemplar = |&(word, rate): &(&SpokenWord, f32)| Exemplar {
            text: word.text.clone(),
            pronunciation: word.pronunciation.clone(),
            rate,
        };
        Self(words.iter().map(exemplar).collect())
    }

    /// A word is never its own neighbour.
    pub fn predict(&self, word: &SpokenWord, counts: &[usize]) -> Vec<f32> {
        let candidate = |other: &Exemplar| {
            (weighted_distance(word.pronunciation.phones(), other.pronunciation.phones()), other.rate)
        };
        nearest_means(self.0.iter().filter(|other| other.text != word.text).map(candidate).collect(), counts)
    }
}

mod arpabet {
    use saidso_phonetics::Pronunciation;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(pronunciation: &Pronunciation, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(pronunciation)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Pronunciation, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_inverse_distances_that_sum_to_one() {
        let means = nearest_means(vec![(3.9, 1.0), (0.9, 0.2), (1.9, 0.5)], &[1, 2, ALL_NEIGHBOURS]);
        for (mean, expected) in means.iter().zip([0.2, 0.45 / 1.5, 0.7 / 1.75]) {
            assert!((mean - expected).abs() < 1e-6, "{means:?}");
        }
    }
}
