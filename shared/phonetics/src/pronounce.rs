//! From a typed term to its phones.

use crate::guess::{guess, spell};
use crate::{Lexicon, Phone, Pronunciation, fold, readings};

/// Where a pronunciation came from, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Lexicon,
    /// Built from lexicon words, as a plural or a compound is.
    Derived,
    /// Read letter by letter.
    Spelled,
    /// Letter-to-sound rules.
    Guessed,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PronounceError {
    #[error("the term has no letters or digits")]
    NothingToSay,
    #[error("{0:?} cannot be pronounced as English: write the term in Latin letters")]
    Script(char),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpokenWord {
    /// The word as [`readings`] writes it.
    pub text: String,
    pub pronunciation: Pronunciation,
    pub source: Source,
}

/// One way to say a term; it has at least one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spoken {
    pub words: Vec<SpokenWord>,
}

impl Spoken {
    pub fn phones(&self) -> Vec<Phone> {
        self.words.iter().flat_map(|word| word.pronunciation.phones()).copied().collect()
    }
}

/// The pronunciations of one spoken word, likeliest first; at least one. Digits and symbols need
/// [`readings`] first. Letter case is ignored, since keyword lists are often all capitals.
pub fn pronounce_word(word: &str) -> Result<Vec<(Pronunciation, Source)>, PronounceError> {
    let folded = fold(word);
    if let Some(foreign) = folded.chars().find(|c| c.is_alphanumeric() && !c.is_ascii()) {
        return Err(PronounceError::Script(foreign));
    }
    let letters: String = folded.chars().filter(|&c| c.is_ascii_lowercase() || c == '\'').collect();
    let letters = letters.trim_matches('\'');
    if letters.is_empty() {
        return Err(PronounceError::NothingToSay);
    }
    Ok(match Lexicon::english().word(letters) {
        Some(known) => known.pronunciations().map(|said| (said, Source::Lexicon)).collect(),
        None => guess(letters),
    })
}

/// The likeliest way to say a word or phrase.
pub fn pronounce(term: &str) -> Result<Spoken, PronounceError> {
    let reading = readings(term).into_iter().next().ok_or(PronounceError::NothingToSay)?;
    let texts: Vec<&str> = reading.split(' ').collect();
    let say = |(position, &text): (usize, &&str)| {
        // An article needs a word to follow it: "plan a" and "a i" have the letter.
        let is_letter_a = text == "a" && texts.get(position + 1).is_none_or(|next| next.len() == 1);
        let (pronunciation, source) =
            if is_letter_a { (spell(text), Source::Lexicon) } else { pronounce_word(text)?.swap_remove(0) };
        Ok(SpokenWord { text: text.to_owned(), pronunciation, source })
    };
    Ok(Spoken { words: texts.iter().enumerate().map(say).collect::<Result<_, _>>()? })
}
