//! Text as sounds, so that a term and a transcript compare whatever their spelling.

use saidso_phonetics::{Phone, Pronunciation, Source, fold, pronounce_word, readings};

use super::language::Writing;
use super::mandarin;

/// Ways of saying one reading, and one text.
const MOST_PRONUNCIATIONS: usize = 6;
const MOST_WAYS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sound {
    Phone(Phone),
    /// A vowel guessed from the spelling of a longer word. Spelling does not show which vowels are reduced.
    GuessedVowel(Phone),
    /// Stands in for a phone where we cannot pronounce the text.
    Letter(char),
    /// Between two words.
    Gap,
}

impl Sound {
    /// From 0 for the same sound to 1.
    pub fn distance(self, other: Self) -> f32 {
        let Some((left, right)) = self.phone().zip(other.phone()) else { return f32::from(self != other) };
        let reduces_to =
            |sound: Self, phone: Phone| matches!((sound, phone.name()), (Self::GuessedVowel(_), "AH" | "IH"));
        let is_same = left == right || reduces_to(self, right) || reduces_to(other, left);
        if is_same { 0.0 } else { 0.3 + 0.7 * left.distance(right) }
    }

    fn phone(self) -> Option<Phone> {
        match self {
            Self::Phone(phone) | Self::GuessedVowel(phone) => Some(phone),
            Self::Letter(_) | Self::Gap => None,
        }
    }
}

/// The ways that `text` may be said, likeliest first.
pub(super) fn ways_to_say(text: &str, writing: Writing) -> Vec<Vec<Sound>> {
    let ways = match writing {
        Writing::English => {
            // Every reading gets a place before any gets a second.
            let of_reading =
                |reading: &String| in_turn(reading.split(' ').map(english_word)).into_iter().enumerate();
            let mut ranked: Vec<_> = readings(text).iter().flat_map(of_reading).collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            ranked.into_iter().map(|(_, way)| way).collect()
        }
        Writing::Mandarin => {
            let folded = fold(text);
            let characters: Vec<char> = folded.chars().filter(|symbol| symbol.is_alphanumeric()).collect();
            let units = characters.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
            in_turn(units.map(|unit| match mandarin::phones(unit[0]) {
                ways if ways.is_empty() => english_word(&String::from_iter(unit)),
                ways => ways.into_iter().map(|way| way.into_iter().map(Sound::Phone).collect()).collect(),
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
    let Ok(ways) = pronounce_word(word) else { return vec![letters(word)] };
    let of_way = |(way, source): &(Pronunciation, Source)| {
        let is_unsure =
            *source == Source::Guessed && way.phones().iter().filter(|phone| phone.is_vowel()).count() > 1;
        let sound = |&phone: &Phone| {
            if is_unsure && phone.is_vowel() { Sound::GuessedVowel(phone) } else { Sound::Phone(phone) }
        };
        way.phones().iter().map(sound).collect()
    };
    ways.iter().map(of_way).collect()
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
