//! What Whisper hears in a window when nothing is forced: the context for every term.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::{NodeId, Token, TokenClass, TokenTree, Vocabulary};

use super::greedy;
use super::language::Writing;
use super::sounds::{Sound, ways_to_say};
use super::speech::Speech;

pub(super) struct Transcript {
    /// One for each token, and a last for the end of the text.
    pub places: Vec<Place>,
    pub words: Vec<Word>,
}

pub(super) struct Place {
    /// The tokens before this one.
    pub node: NodeId,
    pub token: Token,
    pub log_probability: f32,
    pub span: Span,
    /// Whether a term can start here without splitting a word or a character.
    pub is_edge: bool,
}

pub(super) struct Word {
    pub text: String,
    pub places: Range<usize>,
    pub span: Span,
    pub sounds: Vec<Vec<Sound>>,
}

impl Transcript {
    pub fn decode(
        tree: &mut TokenTree,
        root: NodeId,
        vocabulary: &Vocabulary,
        writing: Writing,
        speech: &Speech,
    ) -> Self {
        let (nodes, tokens) = greedy::path(tree, root, vocabulary, speech);
        let texts: Vec<&[u8]> = tokens.iter().map(|&token| vocabulary.bytes(token)).collect();
        let spans = speech.spans(tree.start_frames(&nodes), &texts);
        let is_edge = |index: usize| match (writing.has_spaces(), index.checked_sub(1)) {
            (_, None) => true,
            (true, Some(before)) => {
                vocabulary.class(tokens[index]) != TokenClass::Continuation
                    || vocabulary.bytes(tokens[before]).last().is_some_and(u8::is_ascii_punctuation)
            }
            (false, _) => !matches!(vocabulary.bytes(tokens[index]), [0x80..0xC0, ..]),
        };
        let places = (0..nodes.len()).map(|index| Place {
            node: nodes[index],
            token: tokens[index],
            log_probability: tree.log_probability(nodes[index], tokens[index]),
            span: spans[index],
            is_edge: is_edge(index),
        });
        let places: Vec<Place> = places.collect();
        Self { words: words(&places, vocabulary, writing), places }
    }

    /// The time that `count` tokens from `first` take, as far as the text goes.
    pub fn span(&self, first: usize, count: usize) -> Span {
        let last = (first + count).min(self.places.len() - 1).max(first + 1) - 1;
        Span::new(self.places[first].span.start, self.places[last].span.end)
    }

    pub fn mean_log_probability(&self) -> f32 {
        self.places.iter().map(|place| place.log_probability).sum::<f32>() / self.places.len() as f32
    }
}

fn words(places: &[Place], vocabulary: &Vocabulary, writing: Writing) -> Vec<Word> {
    let opens_word = |place: &Place| match vocabulary.bytes(place.token) {
        bytes if writing.has_spaces() => bytes.starts_with(b" "),
        _ => place.is_edge,
    };
    let is_mark = |place: &Place| vocabulary.bytes(place.token).iter().all(|byte| b".,!?".contains(byte));
    let (mut words, mut first) = (Vec::new(), 0);
    for run in places[..places.len() - 1].chunk_by(|_, next| !opens_word(next)) {
        let text = vocabulary.decode(&run.iter().map(|place| place.token).collect::<Vec<_>>());
        let last = run.iter().rposition(|place| !is_mark(place)).unwrap_or(0);
        let (span, sounds) = (Span::new(run[0].span.start, run[last].span.end), ways_to_say(&text, writing));
        words.push(Word { text, places: first..first + last + 1, span, sounds });
        first += run.len();
    }
    words
}
