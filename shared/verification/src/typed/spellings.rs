//! The ways of writing a word or phrase: case, punctuation, compounds, homophones and numerals.

use saidso_phonetics::{Lexicon, fold, pronounce_word, readings, written_numbers};

use super::language::Writing;
use super::lattice::Lattice;

const MOST_HOMOPHONES: usize = 3;
const MOST_READINGS: usize = 4;
/// A half of a compound must be at least this common.
const COMPOUND_LOG_FREQUENCY: f32 = -13.0;

pub(super) fn spell(text: &str, writing: Writing, lattice: &mut Lattice<'_>) {
    let mut forms = vec![text.to_owned()];
    if writing == Writing::English {
        let spoken = readings(text);
        forms.extend(spoken.first().into_iter().flat_map(|reading| written_numbers(reading)));
        forms.extend(spoken.into_iter().take(MOST_READINGS));
    }
    let mut seen = Vec::new();
    for form in &forms {
        let words: Vec<&str> = form.split_whitespace().map(bare).filter(|word| !word.is_empty()).collect();
        let key = words.join(" ").to_lowercase();
        if !seen.contains(&key) {
            seen.push(key);
            spell_words(&words, writing, lattice);
        }
    }
}

/// Without the punctuation of a sentence around it.
fn bare(word: &str) -> &str {
    word.trim_matches(|symbol: char| !symbol.is_alphanumeric() && !"$€£%&+#".contains(symbol))
}

fn spell_words(words: &[&str], writing: Writing, lattice: &mut Lattice<'_>) {
    let states = lattice.chain(words.len());
    for (index, word) in words.iter().enumerate() {
        let (from, to) = (states[index], states[index + 1]);
        if index > 0 {
            [",", ".", "-", "!", "?"].iter().for_each(|mark| lattice.add(from, from, mark, 0.0));
        }
        let mut variants = vec![(word.to_string(), to), (word.to_uppercase(), to)];
        if writing == Writing::English {
            variants.extend(sound_alikes(&fold(word)).into_iter().map(|alike| (alike, to)));
        }
        if let Some(next) = words.get(index + 1) {
            variants.push((format!("{word}{next}"), states[index + 2]));
        }
        for (variant, to) in variants {
            let mut cases = vec![variant.to_lowercase(), capitalised(&variant), variant];
            cases.dedup();
            for cased in cases {
                lattice.add(from, to, &format!(" {cased}"), 0.0);
                lattice.add(from, to, &cased, 0.0);
            }
        }
    }
}

fn capitalised(text: &str) -> String {
    let word = |word: &str| {
        let mut letters = word.chars();
        letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters.flat_map(char::to_lowercase))
            .collect()
    };
    text.split(' ').map(word).collect::<Vec<String>>().join(" ")
}

/// Homophones, and the two words that a compound may be written as.
fn sound_alikes(word: &str) -> Vec<String> {
    let lexicon = Lexicon::english();
    let ways = pronounce_word(word).unwrap_or_default();
    let homophones = ways
        .iter()
        .take(2)
        .flat_map(|(way, _)| lexicon.homophones(way.phones()).into_iter().take(MOST_HOMOPHONES));
    let is_common = |half: &str| half.len() > 2 && lexicon.log_frequency(half) > COMPOUND_LOG_FREQUENCY;
    let halves =
        word.char_indices().map(|(cut, _)| word.split_at(cut)).filter(|(a, b)| is_common(a) && is_common(b));
    let compounds =
        halves.flat_map(|(first, second)| [format!("{first} {second}"), format!("{first}-{second}")]);
    homophones.map(|alike| alike.text().to_owned()).filter(|alike| alike != word).chain(compounds).collect()
}
