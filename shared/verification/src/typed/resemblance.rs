//! The stretch of the transcript that sounds most like a term.
//!
//! This finds what no spelling can: a name written another way, or "two nine" inside "2976".

use std::ops::Range;

use super::sounds::Sound;
use super::transcript::Word;
use crate::gate::Gate;

/// The cost of a sound that only one side has.
const UNMATCHED: f32 = 0.8;

#[derive(Clone, Debug)]
pub(super) struct Resemblance {
    /// A weighted edit distance, from 0 for the same sounds.
    pub distance: f32,
    pub words: Range<usize>,
}

/// The cost of matching the term's first few sounds, and the word where that match began.
type Cell = (f32, usize);

pub(super) fn closest(ways: &[Vec<Sound>], words: &[Word], gate: Gate) -> Option<Resemblance> {
    let mut best: Option<Resemblance> = None;
    for sounds in ways {
        let wanted: Vec<Sound> = sounds.iter().copied().filter(|&sound| sound != Sound::Gap).collect();
        let mut column: Vec<Cell> = vec![(f32::INFINITY, 0); wanted.len() + 1];
        for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.sounds.is_empty()) {
            let mut after = vec![(f32::INFINITY, 0); column.len()];
            for reading in &word.sounds {
                let mut column = column.clone();
                for spoken_word in reading.split(|&sound| sound == Sound::Gap) {
                    if word.span.start <= gate.latest_start {
                        keep_cheaper(&mut column, (0..).map(|missed| (UNMATCHED * missed as f32, index)));
                    }
                    spoken_word.iter().for_each(|&heard| advance(&mut column, &wanted, heard));
                    let (distance, first) = column[wanted.len()];
                    let bar = best.as_ref().map_or(f32::INFINITY, |best| best.distance);
                    if word.span.end >= gate.earliest_end && distance < bar {
                        best = Some(Resemblance { distance, words: first..index + 1 });
                    }
                }
                keep_cheaper(&mut after, column);
            }
            column = after;
        }
    }
    best
}

fn advance(column: &mut [Cell], wanted: &[Sound], heard: Sound) {
    let plus = |(cost, first): Cell, extra: f32| (cost + extra, first);
    let mut diagonal = column[0];
    column[0].0 += UNMATCHED;
    for (index, sound) in wanted.iter().enumerate() {
        let unmatched = plus(cheaper(column[index], column[index + 1]), UNMATCHED);
        let cell = cheaper(plus(diagonal, sound.distance(heard)), unmatched);
        diagonal = std::mem::replace(&mut column[index + 1], cell);
    }
}

fn cheaper(left: Cell, right: Cell) -> Cell {
    if right.0 < left.0 { right } else { left }
}

fn keep_cheaper(column: &mut [Cell], others: impl IntoIterator<Item = Cell>) {
    column.iter_mut().zip(others).for_each(|(cell, other)| *cell = cheaper(*cell, other));
}

#[cfg(test)]
mod tests {
    use saidso_types::Span;

    use super::*;
    use crate::typed::language::Writing;
    use crate::typed::sounds::ways_to_say;

    /// The words of `heard` take a second each.
    fn distance(term: &str, heard: &str, hint: Option<Span>) -> f32 {
        let words = heard.split(' ').zip(0..).map(|(text, second)| Word {
            text: text.to_owned(),
            places: 0..0,
            span: Span::new(f64::from(second), f64::from(second) + 1.0),
            sounds: ways_to_say(text, Writing::English),
        });
        closest(&ways_to_say(term, Writing::English), &words.collect::<Vec<_>>(), Gate::new(hint))
            .unwrap()
            .distance
    }

    #[test]
    fn spelling_does_not_matter_but_word_edges_and_time_do() {
        for (term, heard) in
            [("two nine", "dial 2976 now"), ("$40", "forty dollars"), ("healthcare", "Health care.")]
        {
            assert_eq!(distance(term, heard, None), 0.0, "{term} in {heard}");
        }
        assert!(distance("cat", "a catalogue", None) > 1.0);
        assert_eq!(distance("knight", "night and then morning", Some(Span::new(0.2, 0.7))), 0.0);
        assert!(distance("knight", "night and then morning", Some(Span::new(2.2, 2.7))) > 0.5);
    }
}
