//! Text as sounds, so that a term and a transcript compare whatever their spelling.

use saidso_phonetics::{Phone, fold, pronounce_word, readings};

use super::language::Writing;
use super::mandarin;

/// Ways of saying one reading, and one text.
const MOST_PRONUNCIATIONS: usize = 6;
const MOST_WAYS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sound {
    Phone(Phone),
    /// Stands in for a phone where we cannot pronounce the text.
    Letter(char),
    /// Between two words.
    Gap,
}

impl Sound {
    /// From 0 for the same sound to 1.
    pub fn distance(self, other: Self) -> f32 {
        match (self, other) {
            _ if self == other => 0.0,
            (Self::Phone(left), Self::Phone(right)) => 0.3 + 0.7 * left.distance(right),
            _ => 1.0,
        }
    }
}

/// The ways that `text` may be said, likeliest first.
pub(super) fn ways_to_say(text: &str, writing: Writing) -> Vec<Vec<Sound>> {
    let ways = match writing {
        Writing::English => {
            readings(text).iter().flat_map(|reading| in_turn(reading.split(' ').map(english_word))).collect()
        }
        Writing::Mandarin => {
            let folded = fold(text);
            let characters: Vec<char> = folded.chars().filter(|symbol| symbol.is_alphanumeric()).collect();
            let units = characters.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
            in_turn(units.map(|unit| match mandarin::phones(unit[0]) {
                ways if ways.is_empty() => english_word(&String::from_iter(unit)),
                ways => ways.iter().map(|way| as_sounds(way)).collect(),
            }))
        }
        Writing::Spaced | Writing::Unspaced => vec![letters(&fold(text))],
    };
    let mut distinct: Vec<Vec<Sound>> = Vec::new();
    for way in ways {
        if !way.is_empty() && !distinct.contains(&way) && distinct.len() < MOST_WAYS {
            distinct.push(way);
        }
    }
    distinct
}

fn english_word(word: &str) -> Vec<Vec<Sound>> {
    match pronounce_word(word) {
        Ok(ways) => ways.iter().map(|(way, _)| as_sounds(way.phones())).collect(),
        Err(_) => vec![letters(word)],
    }
}

fn as_sounds(phones: &[Phone]) -> Vec<Sound> {
    phones.iter().copied().map(Sound::Phone).collect()
}

fn letters(text: &str) -> Vec<Sound> {
    text.chars().filter(|symbol| symbol.is_alphanumeric()).map(Sound::Letter).collect()
}

/// Words said one after another. Those ways come first that depart least from each word's likeliest.
pub(super) fn in_turn(words: impl Iterator<Item = Vec<Vec<Sound>>>) -> Vec<Vec<Sound>> {
    let mut ways: Vec<(usize, Vec<Sound>)> = vec![(0, Vec::new())];
    for word in words {
        let longer = word.iter().enumerate().flat_map(|(rank, sounds)| {
            ways.iter().map(move |(departures, before)| {
                let gap = if before.is_empty() { &[][..] } else { &[Sound::Gap] };
                (departures + rank, [before, gap, sounds].concat())
            })
        });
        ways = longer.collect();
        ways.sort_by_key(|(departures, _)| *departures);
        ways.truncate(MOST_PRONUNCIATIONS);
    }
    ways.into_iter().map(|(_, sounds)| sounds).collect()
}
