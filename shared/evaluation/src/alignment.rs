//! Aligns a recogniser's words with a reference, at sclite's costs, in time and memory that grow
//! linearly with their length.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::{AddAssign, Range};

const SUBSTITUTION_COST: u32 = 4;
const GAP_COST: u32 = 3;

/// How far, in words, a path may stray from the diagonal between two cuts. Shorter texts align exactly.
const BAND: usize = 512;

const ANCHOR_WORDS: usize = 4;
/// A cut needs this many anchors in a row, so that a stock phrase cannot force one.
const ANCHORS_AT_A_CUT: usize = 5;
const WORDS_BETWEEN_CUTS: usize = 48;

/// What became of the next word of the reference, of the recognised text, or of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Match,
    Substitute,
    /// A reference word that was not recognised.
    Delete,
    /// A recognised word that was not said.
    Insert,
}

impl Step {
    /// How many reference words and recognised words the step covers.
    pub fn lengths(self) -> (usize, usize) {
        (usize::from(self != Self::Insert), usize::from(self != Self::Delete))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordErrors {
    pub reference_words: usize,
    pub substitutions: usize,
    pub deletions: usize,
    pub insertions: usize,
}

impl WordErrors {
    pub fn count(steps: &[Step]) -> Self {
        let count = |wanted| steps.iter().filter(|&&step| step == wanted).count();
        Self {
            reference_words: steps.len() - count(Step::Insert),
            substitutions: count(Step::Substitute),
            deletions: count(Step::Delete),
            insertions: count(Step::Insert),
        }
    }

    /// The word error rate, as a fraction.
    pub fn rate(&self) -> f64 {
        (self.substitutions + self.deletions + self.insertions) as f64 / self.reference_words.max(1) as f64
    }
}

impl AddAssign for WordErrors {
    fn add_assign(&mut self, other: Self) {
        self.reference_words += other.reference_words;
        self.substitutions += other.substitutions;
        self.deletions += other.deletions;
        self.insertions += other.insertions;
    }
}

/// The cheapest steps from `reference` to `recognised`. Long texts are first cut inside long stretches
/// on which they agree.
pub fn align<T: Eq + Hash>(reference: &[T], recognised: &[T]) -> Vec<Step> {
    let mut steps = Vec::with_capacity(reference.len());
    let mut from = (0, 0);
    let cuts = if recognised.len() > BAND { cuts(reference, recognised) } else { Vec::new() };
    for to in cuts.into_iter().chain([(reference.len(), recognised.len())]) {
        steps.extend(align_in_band(&reference[from.0..to.0], &recognised[from.1..to.1]).into_iter().rev());
        from = to;
    }
    steps
}

fn cuts<T: Eq + Hash>(reference: &[T], recognised: &[T]) -> Vec<(usize, usize)> {
    let mut places: HashMap<&[T], [Vec<usize>; 2]> = HashMap::new();
    for (side, words) in [reference, recognised].into_iter().enumerate() {
        for (at, anchor) in words.windows(ANCHOR_WORDS).enumerate() {
            places.entry(anchor).or_default()[side].push(at);
        }
    }
    // A phrase that both sides have equally often is paired off in order.
    let balanced = places.into_values().filter(|[a, b]| a.len() == b.len());
    let mut anchors: Vec<_> = balanced.flat_map(|[a, b]| a.into_iter().zip(b)).collect();
    anchors.sort_unstable();

    let mut cuts: Vec<(usize, usize)> = Vec::new();
    for run in longest_rising_chain(&anchors).windows(ANCHORS_AT_A_CUT) {
        let (first, last) = (run[0], run[ANCHORS_AT_A_CUT - 1]);
        let unbroken = last == (first.0 + ANCHORS_AT_A_CUT - 1, first.1 + ANCHORS_AT_A_CUT - 1);
        if unbroken && cuts.last().is_none_or(|cut| last.0 >= cut.0 + WORDS_BETWEEN_CUTS) {
            cuts.push(last);
        }
    }
    cuts
}

/// The longest subsequence of `pairs` whose second members rise (patience sorting).
fn longest_rising_chain(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut chain: Vec<_> = backwards.map(|index| pairs[index]).collect();
    chain.reverse();
    chain
}

/// Dynamic programming near the diagonal. The steps come back last first.
fn align_in_band<T: Eq>(reference: &[T], recognised: &[T]) -> Vec<Step> {
    const UNREACHABLE: u32 = u32::MAX / 2;
    let (rows, columns) = (reference.len(), recognised.len());
    let diagonal = |row: usize| row * columns / rows.max(1);
    let band = |row: usize| -> Range<usize> {
        diagonal(row).saturating_sub(BAND)..(diagonal(row + 1) + BAND).min(columns) + 1
    };

    let mut choices = vec![vec![Step::Insert; band(0).len()]];
    let mut above: Vec<u32> = band(0).map(|column| column as u32 * GAP_COST).collect();
    for (row, word) in (1..).zip(reference) {
        let start_above = band(row - 1).start;
        let cost_above = |column: usize| *above.get(column.wrapping_sub(start_above)).unwrap_or(&UNREACHABLE);
        let mut left = UNREACHABLE;
        let (costs, steps) = band(row)
            .map(|column| {
                let paired = match column.checked_sub(1) {
                    Some(at) if recognised[at] == *word => (cost_above(at), Step::Match),
                    Some(at) => (cost_above(at) + SUBSTITUTION_COST, Step::Substitute),
                    None => (UNREACHABLE, Step::Substitute),
                };
                // On a tie the earlier choice stands, as in sclite.
                let gaps = [(left + GAP_COST, Step::Insert), (cost_above(column) + GAP_COST, Step::Delete)];
                let best = gaps.into_iter().fold(paired, |best, gap| if gap.0 < best.0 { gap } else { best });
                left = best.0;
                best
            })
            .unzip();
        above = costs;
        choices.push(steps);
    }

    let (mut row, mut column, mut steps) = (rows, columns, Vec::new());
    while row + column > 0 {
        let step = choices[row][column - band(row).start];
        steps.push(step);
        row -= step.lengths().0;
        column -= step.lengths().1;
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(reference: &str, recognised: &str) -> [usize; 3] {
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let errors = WordErrors::count(&align(&words(reference), &words(recognised)));
        [errors.substitutions, errors.deletions, errors.insertions]
    }

    #[test]
    fn counts_each_kind_of_error() {
        assert_eq!(errors("a b c d", "a x c d e"), [1, 0, 1]);
        assert_eq!(errors("a b", "b c"), [0, 1, 1]);
        assert_eq!(errors("a b", ""), [0, 2, 0]);
        assert_eq!(errors("", "a"), [0, 0, 1]);
    }

    #[test]
    fn long_texts_survive_a_dropout_and_repetition() {
        let call: Vec<u32> = (0..5000).collect();
        let heard = call.iter().filter(|word| !(1000..3000).contains(*word));
        let heard: Vec<u32> = heard.map(|&word| if word % 20 == 7 { u32::MAX } else { word }).collect();
        let errors = WordErrors::count(&align(&call.repeat(3), &heard.repeat(3)));
        assert_eq!((errors.substitutions, errors.deletions, errors.insertions), (450, 6000, 0));
    }

    #[test]
    fn unrelated_long_texts_still_align() {
        let errors = WordErrors::count(&align(&[1; 3000], &[2; 2000]));
        assert_eq!((errors.substitutions, errors.deletions, errors.insertions), (2000, 1000, 0));
    }
}
