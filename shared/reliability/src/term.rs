//! A search term, as it is said.

use saidso_phonetics::{
    Phone, PronounceError, Pronunciation, Source, Spoken, SpokenWord, UnknownPhone,
    edit_distances_to_prefixes, pronounce,
};

/// Far more than anyone says as one word or searches for as one phrase; they bound the work of a term.
const MOST_PHONES_A_WORD: usize = 100;
const MOST_WORDS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TermError {
    #[error(transparent)]
    Unpronounceable(#[from] PronounceError),
    #[error(transparent)]
    Phone(#[from] UnknownPhone),
    #[error("the pronunciation must have phones for each word of \"{0}\", with \"|\" between words")]
    WordCount(String),
    #[error("the term is too long: the limits are {MOST_WORDS} words and {MOST_PHONES_A_WORD} sounds a word")]
    TooLong,
}

/// One or more words, each with at least one phone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    spoken: Spoken,
    overridden: bool,
}

impl Term {
    pub fn new(text: &str) -> Result<Self, TermError> {
        Self { spoken: pronounce(text)?, overridden: false }.checked()
    }

    /// The same words said another way: ARPAbet phones, with `|` between words. Without it, the phones
    /// are shared out among the words.
    pub fn pronounced(mut self, arpabet: &str) -> Result<Self, TermError> {
        let mut parts = arpabet.split('|').map(str::parse).collect::<Result<Vec<Pronunciation>, _>>()?;
        if let ([whole], [_, _, ..]) = (parts.as_slice(), self.words()) {
            parts = self.share_out(whole);
        }
        if parts.len() != self.words().len() || parts.iter().any(|part| part.phones().is_empty()) {
            return Err(TermError::WordCount(self.reading()));
        }
        for (word, pronunciation) in self.spoken.words.iter_mut().zip(parts) {
            word.pronunciation = pronunciation;
        }
        Self { overridden: true, ..self }.checked()
    }

    /// Cuts `whole` after each word, where it best fits the usual phones of the words on either side.
    fn share_out(&self, whole: &Pronunciation) -> Vec<Pronunciation> {
        let (usual, given) = (self.spoken.phones(), whole.phones());
        let mut stresses = whole.stresses().iter().copied();
        let mut stress = |phone: Phone| phone.is_vowel().then(|| stresses.next()).flatten();
        let reversed = |phones: &[Phone]| phones.iter().rev().copied().collect::<Vec<_>>();
        let (mut usual_end, mut start) = (0, 0);
        let cut = |word: &SpokenWord| {
            usual_end += word.pronunciation.phones().len();
            let before = edit_distances_to_prefixes(&usual[..usual_end], given);
            let after = edit_distances_to_prefixes(&reversed(&usual[usual_end..]), &reversed(given));
            let misfit = |&end: &usize| (before[end] + after[given.len() - end]) as usize;
            let last = (start + MOST_PHONES_A_WORD).min(given.len());
            let best = (start + 1..=last).min_by_key(misfit).filter(|_| usual_end < usual.len());
            let end = best.unwrap_or(given.len());
            let phones = &given[std::mem::replace(&mut start, end)..end];
            phones.iter().map(|&phone| (phone, stress(phone).unwrap_or(0))).collect()
        };
        self.words().iter().map(cut).collect()
    }

    fn checked(self) -> Result<Self, TermError> {
        let lengths = || self.words().iter().map(|word| word.pronunciation.phones().len());
        if lengths().any(|length| length == 0) {
            return Err(PronounceError::NothingToSay.into());
        }
        if self.words().len() > MOST_WORDS || lengths().any(|length| length > MOST_PHONES_A_WORD) {
            return Err(TermError::TooLong);
        }
        Ok(self)
    }

    pub fn words(&self) -> &[SpokenWord] {
        &self.spoken.words
    }

    pub(crate) fn phones(&self) -> Vec<Phone> {
        self.spoken.phones()
    }

    /// The spoken words, in lower case.
    pub fn reading(&self) -> String {
        self.words().iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// In the form that [`Term::pronounced`] takes.
    pub fn pronunciation(&self) -> String {
        self.words().iter().map(|word| word.pronunciation.to_string()).collect::<Vec<_>>().join(" | ")
    }

    /// The least sure source among the words, or `None` if the caller gave the pronunciation.
    pub fn source(&self) -> Option<Source> {
        self.words().iter().map(|word| word.source).max().filter(|_| !self.overridden)
    }

    /// The reading with the word at `position` replaced.
    pub(crate) fn with_word(&self, position: usize, replacement: &str) -> String {
        let mut words: Vec<&str> = self.words().iter().map(|word| word.text.as_str()).collect();
        words[position] = replacement;
        words.join(" ")
    }
}
