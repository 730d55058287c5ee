//! Finds listed terms among recognised words, by how both are said: "$43" is "forty three dollars".

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Bound, Range};
use std::rc::Rc;

use saidso_formats::{Term, Word};
use saidso_phonetics::{edit_distance, pronounce, readings};

const SILENCES: [&str; 5] = ["<s>", "</s>", "<sil>", "<eps>", "!sil"];

/// The ways that one written word is said, each as spoken words.
type Readings = Rc<[Vec<String>]>;

pub struct Matcher {
    /// Words further apart than this many seconds are not one phrase.
    longest_pause: f64,
    /// Each reading of each term, under its letters without the spaces.
    forms: BTreeMap<String, Vec<(usize, Vec<String>)>>,
    known_words: HashMap<String, Readings>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Match {
    pub term: usize,
    pub words: Range<usize>,
}

/// The words that say something, with their places among all the words.
struct Speech<'a> {
    words: Vec<(usize, &'a Word, Readings)>,
    /// The place of each match's first word, its term, and the place after its last word.
    found: BTreeSet<(usize, usize, usize)>,
}

impl Matcher {
    pub fn new(terms: &[Term], longest_pause: f64) -> Self {
        let mut forms: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for (index, term) in
            terms.iter().enumerate().filter(|(_, term)| seen.insert(term.text.to_lowercase()))
        {
            for written in std::iter::once(&term.text).chain(&term.spellings) {
                // A transcript is read a word at a time, which makes "$5 million" into "five dollars million".
                let word_by_word = written.split(' ').filter_map(|word| readings(word).into_iter().next());
                for reading in
                    readings(written).into_iter().chain([word_by_word.collect::<Vec<_>>().join(" ")])
                {
                    let spoken = spoken_words(&reading);
                    forms.entry(spoken.concat()).or_default().push((index, spoken));
                }
            }
        }
        Self { longest_pause, forms, known_words: HashMap::new() }
    }

    /// Every occurrence of every term, in the order of the words.
    pub(super) fn find(&mut self, words: &[Word]) -> Vec<Match> {
        let read = words.iter().enumerate().map(|(place, word)| (place, word, self.read(&word.text)));
        let mut speech =
            Speech { words: read.filter(|word| !word.2.is_empty()).collect(), found: BTreeSet::new() };
        for first in 0..speech.words.len() {
            for reading in speech.words[first].2.clone().iter() {
                for from in 0..reading.len() {
                    self.extend(&mut speech, first..first + 1, Vec::new(), &reading[from..]);
                }
            }
        }
        let found: Vec<_> = speech.found.into_iter().collect();
        let longest = found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter_map(<[_]>::last);
        longest.map(|&(first, term, end)| Match { term, words: first..end }).collect()
    }

    /// Adds the `more` that the last of `words` says to what they have `said`, while that can become a term.
    fn extend(&self, speech: &mut Speech<'_>, words: Range<usize>, mut said: Vec<String>, more: &[String]) {
        for spoken in more {
            said.push(spoken.clone());
            let letters = said.concat();
            let next_form =
                self.forms.range::<str, _>((Bound::Included(letters.as_str()), Bound::Unbounded)).next();
            let Some((form, terms)) = next_form.filter(|(form, _)| form.starts_with(&letters)) else {
                return;
            };
            for (term, _) in
                terms.iter().filter(|(_, wanted)| *form == letters && sounds_alike(wanted, &said))
            {
                speech.found.insert((speech.words[words.start].0, *term, speech.words[words.end - 1].0 + 1));
            }
        }
        let Some((_, next, readings)) = speech.words.get(words.end).cloned() else { return };
        let pause =
            speech.words[words.end - 1].1.span.zip(next.span).map_or(0.0, |(last, next)| last.gap_to(next));
        if pause <= self.longest_pause {
            for reading in readings.iter() {
                self.extend(speech, words.start..words.end + 1, said.clone(), reading);
            }
        }
    }

    fn read(&mut self, text: &str) -> Readings {
        let read = || match SILENCES.contains(&&*text.to_lowercase()) {
            true => Readings::default(),
            false => readings(text).iter().map(|reading| spoken_words(reading)).collect(),
        };
        self.known_words.entry(text.to_owned()).or_insert_with(read).clone()
    }
}

/// Scripts without spaces give a word for each character.
fn spoken_words(reading: &str) -> Vec<String> {
    let is_unspaced =
        |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let spaced: String =
        reading.chars().flat_map(|c| if is_unspaced(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    spaced.split_whitespace().map(String::from).collect()
}

/// For the same letters: "health care" is "healthcare", but "he at" is not "heat".
fn sounds_alike(a: &[String], b: &[String]) -> bool {
    let phones = |words: &[String]| pronounce(&words.join(" ")).ok().map(|spoken| spoken.phones());
    a == b || phones(a).zip(phones(b)).is_some_and(|(a, b)| a.len() == b.len() && edit_distance(&a, &b) <= 1)
}

#[cfg(test)]
mod tests {
    use saidso_types::Span;

    use super::*;

    fn matched(term: &str, transcript: &str) -> Vec<String> {
        let texts: Vec<_> = transcript.split(' ').collect();
        let words: Vec<_> = texts.iter().map(|&text| Word { text: text.into(), ..Word::default() }).collect();
        let found = Matcher::new(&[Term::new(term), Term::new(term)], 1.0).find(&words);
        found.into_iter().map(|found| texts[found.words].join(" ")).collect()
    }

    #[test]
    fn finds_terms_however_they_are_written() {
        let cases: [(&str, &str, &[&str]); 13] = [
            ("refund", "A Refund, not refunds: refund-related", &["Refund,", "refund-related"]),
            ("credit card", "my credit <sil> card. Credit score", &["credit <sil> card."]),
            ("forty three thousand dollars", "just $43,000. Really", &["$43,000."]),
            ("$43,000", "forty three thousand dollars", &["forty three thousand dollars"]),
            ("$5 million", "raised $5 million", &["$5 million"]),
            ("2016", "in twenty sixteen", &["twenty sixteen"]),
            ("healthcare", "of health care", &["health care"]),
            ("API", "the A P I", &["A P I"]),
            ("heat", "is he at home", &[]),
            ("well", "we'll see", &[]),
            ("café", "the CAFE", &["CAFE"]),
            ("自治", "实行自 治制度", &["实行自 治制度"]),
            ("???", "what ???", &[]),
        ];
        for (term, transcript, expected) in cases {
            assert_eq!(matched(term, transcript), expected, "{term}");
        }
    }

    #[test]
    fn a_long_pause_breaks_a_phrase() {
        let word = |text: &str, start| Word {
            text: text.into(),
            span: Some(Span::new(start, start + 0.3)),
            ..Word::default()
        };
        let words = [word("credit", 0.0), word("card", 3.0), word("credit", 4.0), word("card", 4.7)];
        assert_eq!(
            Matcher::new(&[Term::new("credit card")], 1.0).find(&words),
            [Match { term: 0, words: 2..4 }]
        );
    }
}
