//! Written words as tokens, without the differences that are not errors: case, punctuation, fillers,
//! tags, the form of numbers, and British spelling.

use std::collections::HashMap;

use saidso_formats::Word;
use saidso_phonetics::{Lexicon, is_number_word, readings};

const FILLERS: [&str; 13] =
    ["uh", "um", "er", "erm", "ah", "eh", "hm", "hmm", "mm", "mmm", "mhm", "uhm", "umm"];
/// Transcribers write these either way.
const SLURS: [(&str, &str); 4] =
    [("gonna", "going to"), ("wanna", "want to"), ("gotta", "got to"), ("ok", "okay")];
const ORDINALS: [&str; 8] = ["first", "second", "third", "fifth", "eighth", "ninth", "twelfth", "twentieth"];
/// Part of a number when they follow one.
const UNITS: [&str; 5] = ["percent", "dollar", "dollars", "cent", "cents"];
/// Part of a number when they stand inside one.
const JOINERS: [&str; 3] = ["point", "and", "oh"];
const BRITISH_SPELLINGS: [(&str, &str); 11] = [
    ("our", "or"),
    ("ise", "ize"),
    ("isi", "izi"),
    ("isa", "iza"),
    ("yse", "yze"),
    ("tre", "ter"),
    ("ence", "ense"),
    ("mme", "m"),
    ("lled", "led"),
    ("lling", "ling"),
    ("ogue", "og"),
];
/// Shorter words, such as "four" and "tour", only look British.
const SHORTEST_BRITISH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Token(u32);

impl Token {
    /// A whole number, whatever its value.
    pub const NUMBER: Self = Self(u32::MAX);
    /// A tag, a broken-off word or an optional one: anything or nothing may be recognised there.
    pub const UNSURE: Self = Self(u32::MAX - 1);

    pub fn is_word(self) -> bool {
        self < Self::UNSURE
    }
}

#[derive(Default)]
pub struct Vocabulary {
    texts: Vec<String>,
    by_text: HashMap<String, Token>,
    by_writing: HashMap<String, Vec<Token>>,
}

impl Vocabulary {
    pub fn text(&self, token: Token) -> &str {
        self.texts.get(token.0 as usize).map_or("#", String::as_str)
    }

    pub fn phrase(&self, tokens: &[Token]) -> String {
        tokens.iter().map(|&token| self.text(token)).collect::<Vec<_>>().join(" ")
    }

    pub fn find(&self, text: &str) -> Option<Token> {
        self.by_text.get(text).copied()
    }

    /// The tokens of what stands between two spaces.
    pub fn tokens(&mut self, written: &str) -> &[Token] {
        if !self.by_writing.contains_key(written) {
            let tokens = self.read(written);
            self.by_writing.insert(written.to_owned(), tokens);
        }
        &self.by_writing[written]
    }

    /// The tokens of running text, with one for each number.
    pub fn encode(&mut self, words: &[Word]) -> Vec<Token> {
        let mut spoken = Vec::with_capacity(words.len());
        for word in words {
            spoken.extend(if word.optional { &[Token::UNSURE] } else { self.tokens(&word.text) });
        }
        let mut tokens = Vec::with_capacity(spoken.len());
        for (at, &token) in spoken.iter().enumerate() {
            let continues_number = || {
                let (text, next) = (self.text(token), spoken.get(at + 1).copied());
                let is_inside = next == Some(Token::NUMBER) && JOINERS.contains(&text);
                let is_per_cent = text == "per" && next.is_some_and(|next| self.text(next) == "cent");
                token == Token::NUMBER || UNITS.contains(&text) || is_inside || is_per_cent
            };
            if tokens.last() != Some(&Token::NUMBER) || !continues_number() {
                tokens.push(token);
            }
        }
        tokens
    }

    fn read(&mut self, written: &str) -> Vec<Token> {
        let bare = written.trim_end_matches(['.', ',', '?', '!']);
        let is_tag = bare.starts_with(['<', '[']) && bare.ends_with(['>', ']']);
        let is_fragment = bare.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphabetic));
        if is_tag || is_fragment || bare.eq_ignore_ascii_case("%hesitation") {
            return vec![Token::UNSURE];
        }
        let reading = readings(written).into_iter().next().unwrap_or_default();
        let reading = SLURS.iter().find(|slur| slur.0 == reading).map_or(reading.as_str(), |slur| slur.1);
        let words = reading.split_whitespace().filter(|word| !FILLERS.contains(word));
        words.map(|word| if is_numeric(word) { Token::NUMBER } else { self.intern(american(word)) }).collect()
    }

    fn intern(&mut self, text: String) -> Token {
        *self.by_text.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            Token(self.texts.len() as u32 - 1)
        })
    }
}

fn is_numeric(word: &str) -> bool {
    is_number_word(word) || ORDINALS.contains(&word) || word.strip_suffix("th").is_some_and(is_number_word)
}

/// The American spelling, if a rule gives a commoner word that is said the same way.
fn american(word: &str) -> String {
    let lexicon = Lexicon::english();
    let known = lexicon.word(word);
    let is_variant = |respelled: &String| {
        lexicon.word(respelled).is_some_and(|other| {
            known.is_none_or(|known| {
                let shares_sound =
                    known.pronunciations().any(|said| lexicon.homophones(said.phones()).contains(&other));
                shares_sound && other.log_frequency() > known.log_frequency()
            })
        })
    };
    let can_be_british = word.len() >= SHORTEST_BRITISH && word.is_ascii();
    let rules = BRITISH_SPELLINGS.iter().filter(|(british, _)| can_be_british && word[2..].contains(british));
    rules
        .map(|(british, american)| word.replace(british, american))
        .find(is_variant)
        .unwrap_or_else(|| word.into())
}
