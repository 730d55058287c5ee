//! What Whisper hears in a window when nothing is forced: the context for every term.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::{FRAME_RATE, NodeId, Token, TokenClass, TokenTree, Vocabulary};

use super::language::Writing;
use super::sounds::{Sound, ways_to_say};

/// Faster than anyone speaks, in any script.
const MOST_TOKENS_A_SECOND: f64 = 9.0;
/// A longer silence splits the frames that time warping gave a token.
const PAUSE_FRAMES: usize = 12;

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
    /// `speech` says of each frame whether anyone speaks.
    pub fn decode(
        tree: &mut TokenTree,
        root: NodeId,
        vocabulary: &Vocabulary,
        writing: Writing,
        speech: &[bool],
    ) -> Self {
        let most_tokens = 6 + (speech.len() as f64 / FRAME_RATE * MOST_TOKENS_A_SECOND) as usize;
        let (nodes, tokens) = greedy_path(tree, root, vocabulary, most_tokens);
        let starts = tree.start_frames(&nodes);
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
            span: spoken_part(starts[index]..starts.get(index + 1).copied().unwrap_or(speech.len()), speech),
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

fn greedy_path(
    tree: &mut TokenTree,
    root: NodeId,
    vocabulary: &Vocabulary,
    most_tokens: usize,
) -> (Vec<NodeId>, Vec<Token>) {
    let end = vocabulary.end_of_text();
    let (mut nodes, mut tokens) = (vec![root], Vec::new());
    while tokens.len() < most_tokens {
        let node = nodes[tokens.len()];
        let allowed = |token: &Token| vocabulary.is_speech(*token) || (*token == end && node != root);
        let token =
            tree.likeliest(node).iter().map(|&(token, _)| token).find(allowed).filter(|&token| token != end);
        let Some((token, child)) = token.and_then(|token| Some((token, tree.child(node, token)?))) else {
            break;
        };
        tree.evaluate();
        nodes.push(child);
        tokens.push(token);
        if let Some(repeated) = looping_tail(&tokens) {
            tokens.truncate(tokens.len() - repeated);
            nodes.truncate(tokens.len() + 1);
            break;
        }
    }
    tokens.push(end);
    (nodes, tokens)
}

/// How many tokens at the end only repeat those before them, once there are more than a speaker would say.
fn looping_tail(tokens: &[Token]) -> Option<usize> {
    const LONGEST_REAL_REPEAT: usize = 9;
    (1..tokens.len()).find_map(|period| {
        let pairs = tokens.iter().rev().zip(tokens.iter().rev().skip(period));
        let repeated = pairs.take_while(|(later, earlier)| later == earlier).count();
        (repeated > LONGEST_REAL_REPEAT.max(period - 1)).then_some(repeated.saturating_sub(period).max(1))
    })
}

/// Time warping gives every frame to some token, pauses too. This keeps the longest burst of speech.
fn spoken_part(frames: Range<usize>, speech: &[bool]) -> Span {
    let spoken: Vec<usize> = frames.clone().filter(|&frame| speech[frame]).collect();
    let burst = spoken.chunk_by(|a, b| b - a <= PAUSE_FRAMES).max_by_key(|burst| burst.len());
    let frames = burst.map_or(frames, |burst| burst[0]..burst[burst.len() - 1] + 1);
    Span::new(frames.start as f64 / FRAME_RATE, frames.end as f64 / FRAME_RATE)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_cut_but_a_run_of_zeros_or_a_phrase_said_twice_is_not() {
        assert_eq!(looping_tail(&[1, 7, 7, 7, 7, 7, 7]), None);
        assert_eq!(looping_tail(&[1, 2, 3, 4, 1, 2, 3, 4]), None);
        assert_eq!(looping_tail(&[&[9][..], &[1, 2].repeat(6)].concat()), Some(8));
    }
}
