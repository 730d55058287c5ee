//! Text to tokens and back.

use std::collections::BTreeMap;
use std::path::Path;

use rten_text::models::{Bpe, BpeOptions, Model, char_to_byte};
use rten_text::pre_tokenizers::{PreTokenizer, Split};
use serde::Deserialize;

use crate::ModelError;
use crate::checkpoint::{Config, GenerationConfig, read_json};
use crate::padding::FULL_LENGTH;

pub type Token = u32;

/// What a token does to the text before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    /// Ends the word: a space or punctuation.
    Boundary,
    /// Adds letters to the word.
    Continuation,
    /// Starts a numeral or an amount of money, after a space.
    Numeral,
    /// Adds digits.
    Digits,
    /// Ends a segment of the transcript: a timestamp, or the end of the text.
    Ending,
}

impl TokenClass {
    pub(crate) const ALL: [Self; 5] =
        [Self::Boundary, Self::Continuation, Self::Numeral, Self::Digits, Self::Ending];
}

pub struct Vocabulary {
    words: Split,
    pieces: Bpe,
    /// Empty for control tokens.
    bytes: Vec<Vec<u8>>,
    prompts: BTreeMap<String, Vec<Token>>,
    suppressed: Vec<Token>,
    end: Token,
    no_speech: Token,
    first_time: Token,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct TokenizerModel {
    vocab: std::collections::HashMap<String, Token>,
    merges: Vec<Merge>,
}

/// The tokenizers library has written merges both ways.
#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Spaced(String),
    Pair(String, String),
}

impl Vocabulary {
    pub(crate) fn load(
        folder: &Path,
        config: &Config,
        generation: &GenerationConfig,
    ) -> Result<Self, ModelError> {
        let path = folder.join("tokenizer.json");
        let TokenizerModel { vocab, merges } = read_json::<TokenizerFile>(&path)?.model;
        let (end, no_timestamps) = (generation.eos_token_id, generation.no_timestamps_token_id);
        let first_time = no_timestamps.saturating_add(1);
        let prompts = prompts(generation, first_time);
        let tokens = vocab.values().chain(prompts.values().flatten()).chain([&end]);
        if no_timestamps <= end
            || first_time as usize + FULL_LENGTH > config.vocab_size
            || tokens.max() > Some(&first_time)
        {
            return Err(ModelError::file(&path, "its tokens do not fit the model's configuration"));
        }

        let byte_of = char_to_byte();
        let mut bytes = vec![Vec::new(); first_time as usize + FULL_LENGTH];
        for (text, &token) in vocab.iter().filter(|(_, token)| **token < end) {
            bytes[token as usize] = text.chars().filter_map(|symbol| byte_of.get(&symbol).copied()).collect();
        }
        let pairs = merges.iter().filter_map(|merge| match merge {
            Merge::Spaced(pair) => pair.split_once(' '),
            Merge::Pair(left, right) => Some((left.as_str(), right.as_str())),
        });
        let merges: Vec<_> = pairs.map(|(left, right)| (left.into(), right.into())).collect();
        let options =
            BpeOptions { merges: &merges, vocab: Some(vocab.into_iter().collect()), ..BpeOptions::default() };
        let pieces = Bpe::new(options).map_err(|error| ModelError::file(&path, error))?;
        let mut suppressed = generation.suppress_tokens.clone();
        suppressed.sort_unstable();
        Ok(Self {
            words: Split::gpt2(),
            pieces,
            bytes,
            prompts,
            suppressed,
            end,
            no_speech: no_timestamps - 1,
            first_time,
        })
    }

    /// Text only ever becomes text tokens, even where it looks like a control token.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let words = self.words.pre_tokenize(text).unwrap_or_else(|_| vec![text]);
        words.into_iter().flat_map(|word| self.pieces.encode(word).expect("every byte is a token")).collect()
    }

    pub fn decode(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens.iter().flat_map(|&token| self.bytes(token)).copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// A token's UTF-8, which may be part of a character.
    pub fn bytes(&self, token: Token) -> &[u8] {
        &self.bytes[token as usize]
    }

    pub fn class(&self, token: Token) -> TokenClass {
        match self.bytes(token) {
            _ if token >= self.first_time || token == self.end => TokenClass::Ending,
            [b' ', b'0'..=b'9' | b'$', ..] => TokenClass::Numeral,
            [b'0'..=b'9', ..] => TokenClass::Digits,
            [b'\'', b'a'..=b'z', ..] => TokenClass::Continuation,
            // The two lead bytes of general and of CJK punctuation.
            [0xE2 | 0xE3, 0x80, ..] => TokenClass::Boundary,
            [first, ..] if first.is_ascii_alphabetic() || !first.is_ascii() => TokenClass::Continuation,
            _ => TokenClass::Boundary,
        }
    }

    pub fn tokens(&self) -> std::ops::Range<Token> {
        0..self.bytes.len() as Token
    }

    /// The timestamp of an encoder frame.
    pub(crate) fn time(&self, frame: usize) -> Token {
        self.first_time + frame.min(FULL_LENGTH - 1) as Token
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.prompts.keys().map(String::as_str)
    }

    /// The control tokens that ask for a timed transcript in `language`, and open its first segment.
    pub fn prompt(&self, language: &str) -> Option<&[Token]> {
        self.prompts.get(language).map(Vec::as_slice)
    }

    /// Whether a transcript may hold this token: no control token, bracket or note sign.
    pub fn is_speech(&self, token: Token) -> bool {
        token < self.end && self.suppressed.binary_search(&token).is_err()
    }

    pub fn end_of_text(&self) -> Token {
        self.end
    }

    /// What the model predicts after the prompt's first token when it hears no speech.
    pub fn no_speech(&self) -> Token {
        self.no_speech
    }
}

fn prompts(generation: &GenerationConfig, first_time: Token) -> BTreeMap<String, Vec<Token>> {
    let start = generation.decoder_start_token_id;
    let Some(&task) = generation.task_to_id.get("transcribe") else {
        return BTreeMap::from([("en".to_owned(), vec![start, first_time])]);
    };
    let code = |tag: &str| tag.trim_matches(['<', '|', '>']).to_owned();
    generation
        .lang_to_id
        .iter()
        .map(|(tag, &language)| (code(tag), vec![start, language, task, first_time]))
        .collect()
}
