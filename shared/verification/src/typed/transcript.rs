//! What Whisper hears in a window when nothing is forced: the context for every term.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::{NodeId, Token, TokenClass, TokenTree, Vocabulary};

use super::greedy::{self, Segment};
use super::language::Writing;
use super::sounds::{Sound, ways_to_say};
use super::speech::Speech;

/// The frames by which a word may stick out of its segment.
const TIMESTAMP_SLACK: usize = 10;
/// What a slowly spoken word takes: this long, and more for each of its sounds.
const SECONDS_A_WORD: f64 = 0.3;
const SECONDS_A_SOUND: f64 = 0.15;
/// A loop counts as leaving out this much.
const GIVING_UP_SECONDS: f64 = 2.0;

pub(super) struct Transcript {
    /// One for each token, and one for the end of each segment.
    pub places: Vec<Place>,
    pub words: Vec<Word>,
    /// How far the transcript is from accounting for the speech, in seconds.
    pub shortfall: f64,
}

pub(super) struct Place {
    /// The tokens before this one.
    pub node: NodeId,
    pub token: Token,
    pub log_probability: f32,
    pub span: Span,
    /// Whether a term can start here without splitting a word or a character.
    pub is_edge: bool,
    /// In its segment, this one included.
    tokens_left: usize,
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
        let (mut all_places, mut all_words) = (Vec::new(), Vec::new());
        let segments = greedy::segments(tree, root, vocabulary, speech);
        let penalty = if segments.iter().any(|segment| segment.given_up) { GIVING_UP_SECONDS } else { 0.0 };
        for segment in segments {
            let places = places(segment, tree, vocabulary, writing, speech);
            all_words.extend(words(&places, all_places.len(), vocabulary, writing));
            all_places.extend(places);
        }
        Self {
            shortfall: unheard_seconds(&all_words, speech) + penalty,
            places: all_places,
            words: all_words,
        }
    }

    /// The time that `count` tokens from `first` take, as far as their segment goes.
    pub fn span(&self, first: usize, count: usize) -> Span {
        let last = first + count.min(self.places[first].tokens_left).max(1) - 1;
        Span::new(self.places[first].span.start, self.places[last].span.end)
    }

    pub fn mean_log_probability(&self) -> f32 {
        self.places.iter().map(|place| place.log_probability).sum::<f32>() / self.places.len() as f32
    }
}

fn places(
    segment: Segment,
    tree: &TokenTree,
    vocabulary: &Vocabulary,
    writing: Writing,
    speech: &Speech,
) -> Vec<Place> {
    let Segment { nodes, mut tokens, frames, .. } = segment;
    let token_count = tokens.len();
    tokens.push(vocabulary.end_of_text());
    let texts: Vec<&[u8]> = tokens.iter().map(|&token| vocabulary.bytes(token)).collect();
    let frames = frames.start.saturating_sub(TIMESTAMP_SLACK)
        ..(frames.end + TIMESTAMP_SLACK).min(speech.frame_count());
    let spans = speech.spans(tree.start_frames(&nodes, frames.clone()), frames.end, &texts);
    let is_edge = |index: usize| match (writing.has_spaces(), index.checked_sub(1)) {
        (_, None) => true,
        (true, Some(before)) => {
            vocabulary.class(tokens[index]) != TokenClass::Continuation
                || texts[before].last().is_some_and(u8::is_ascii_punctuation)
        }
        (false, _) => !matches!(texts[index], [0x80..0xC0, ..]),
    };
    let place = |index: usize| Place {
        node: nodes[index],
        token: tokens[index],
        log_probability: if index < token_count {
            tree.log_probability(nodes[index], tokens[index])
        } else {
            tree.class_log_probability(nodes[index], TokenClass::Ending)
        },
        span: spans[index],
        is_edge: is_edge(index),
        tokens_left: token_count - index,
    };
    (0..=token_count).map(place).collect()
}

/// The words of a segment whose places start at the index `first`.
fn words(places: &[Place], mut first: usize, vocabulary: &Vocabulary, writing: Writing) -> Vec<Word> {
    let opens_word = |place: &Place| match vocabulary.bytes(place.token) {
        bytes if writing.has_spaces() => bytes.starts_with(b" "),
        _ => place.is_edge,
    };
    let is_mark = |place: &Place| vocabulary.bytes(place.token).iter().all(|byte| b".,!?".contains(byte));
    let mut words = Vec::new();
    for run in places[..places.len() - 1].chunk_by(|_, next| !opens_word(next)) {
        let text = vocabulary.decode(&run.iter().map(|place| place.token).collect::<Vec<_>>());
        let last = run.iter().rposition(|place| !is_mark(place)).unwrap_or(0);
        let (span, sounds) = (Span::new(run[0].span.start, run[last].span.end), ways_to_say(&text, writing));
        words.push(Word { text, places: first..first + last + 1, span, sounds });
        first += run.len();
    }
    words
}

/// The speech that lies outside every word, or that a word would have to stretch over.
fn unheard_seconds(words: &[Word], speech: &Speech) -> f64 {
    let heard = |word: &Word| {
        let longest = SECONDS_A_WORD + SECONDS_A_SOUND * word.sounds.first().map_or(0, Vec::len) as f64;
        speech.seconds_between(word.span.start, word.span.end).map(|seconds| seconds.min(longest))
    };
    speech
        .seconds_from(0)
        .map_or(0.0, |spoken| (spoken - words.iter().filter_map(heard).sum::<f64>()).max(0.0))
}
