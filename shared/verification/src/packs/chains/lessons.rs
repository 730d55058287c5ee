//! What chains are trained on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ndarray::Array2;

use crate::packs::Random;
use crate::packs::method::Place;
use crate::packs::training::Example;

const MOST_OTHER_WORDS: usize = 16;

/// A source of variations on the training clips.
pub trait Lessons {
    fn words(&self) -> &Words;

    /// One clip by itself, in another voice and room.
    fn alone(&self, clip: usize, random: &mut Random) -> Lesson;

    /// The same, or the clip between other words, or something that is no word at all.
    fn any(&self, clip: usize, random: &mut Random) -> Lesson;
}

#[derive(Clone)]
pub struct Lesson {
    pub features: Array2<f32>,
    pub word: Option<usize>,
    /// Where the word is, among the features.
    pub speech: Place,
    /// Whether other words surround it.
    pub crowded: bool,
}

/// The words that get a chain: the keywords, then the commonest others.
pub struct Words {
    pub count: usize,
    /// The chain of each clip's word, if it has one.
    pub of_clips: Vec<Option<usize>>,
}

impl Words {
    /// A word that is no keyword needs `fewest_clips`.
    pub fn new(examples: &[&Example], keywords: usize, fewest_clips: usize) -> Self {
        let mut counts = BTreeMap::new();
        for example in examples.iter().filter(|example| example.keyword.is_none() && !example.text.is_empty())
        {
            *counts.entry(&example.text).or_insert(0) += 1;
        }
        let mut others: Vec<_> = counts.into_iter().filter(|&(_, clips)| clips >= fewest_clips).collect();
        others.sort_by_key(|&(_, clips)| Reverse(clips));
        others.truncate(MOST_OTHER_WORDS);
        let other =
            |example: &Example| Some(keywords + others.iter().position(|&(text, _)| *text == example.text)?);
        let of_clips = examples.iter().map(|example| example.keyword.or_else(|| other(example))).collect();
        Self { count: keywords + others.len(), of_clips }
    }
}
