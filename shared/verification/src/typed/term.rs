//! A term, worked out once for any number of windows.

use saidso_phonetics::{Lexicon, readings};
use saidso_whisper::Vocabulary;

use super::language::Writing;
use super::lattice::{Lattice, Step};
use super::mandarin::Homophones;
use super::phone_path;
use super::sounds::{Sound, ways_to_say};
use super::spellings::spell;

/// Stands in for a word frequency outside English.
const LOG_PRIOR_A_TOKEN: f32 = -5.0;

pub(super) struct Term {
    /// The steps that leave each state of the spelling lattice.
    pub steps: Vec<Vec<Step>>,
    pub sounds: Vec<Vec<Sound>>,
    /// The phone head's states for each of those ways that has only phones.
    pub phone_states: Vec<Vec<usize>>,
    /// The paper's log p(w).
    pub log_prior: f32,
    pub token_count: usize,
}

impl Term {
    /// `texts` is the term and then its other spellings. Chinese needs `homophones`.
    pub fn new(
        texts: &[String],
        writing: Writing,
        vocabulary: &Vocabulary,
        homophones: Option<&Homophones>,
    ) -> Self {
        let mut lattice = Lattice::new(vocabulary);
        for text in texts {
            spell(text, writing, &mut lattice);
            if let Some(homophones) = homophones {
                homophones.spell(text, &mut lattice);
            }
        }
        let reading = readings(&texts[0]).into_iter().next().unwrap_or_default();
        let token_count = vocabulary
            .encode(&if writing.has_spaces() { format!(" {reading}") } else { reading.clone() })
            .len();
        let log_prior = match writing {
            Writing::English => reading.split(' ').map(|word| Lexicon::english().log_frequency(word)).sum(),
            _ => LOG_PRIOR_A_TOKEN * token_count as f32,
        };
        let sounds: Vec<_> = texts.iter().flat_map(|text| ways_to_say(text, writing)).collect();
        let phone_states = sounds.iter().filter_map(|way| phone_path::states(way)).collect();
        Self { steps: lattice.finish(), sounds, phone_states, log_prior, token_count }
    }

    pub fn sound_count(&self) -> usize {
        self.sounds.first().map_or(1, |way| way.iter().filter(|&&sound| sound != Sound::Gap).count())
    }
}
