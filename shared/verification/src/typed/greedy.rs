//! Greedy decoding, guarded against Whisper's faults: skipping speech, stopping early and looping.
//!
//! Asked for text alone, Whisper often drops a whole sentence where speakers take turns. With
//! timestamps it accounts for each stretch of the audio, and can be sent back to what it left.

use std::ops::Range;

use saidso_whisper::{NodeId, Token, TokenClass, TokenTree, Vocabulary};

use super::speech::{Speech, seconds};

/// Faster than anyone speaks, in any script.
const MOST_TOKENS_A_SECOND: f64 = 9.0;
/// Fewer seconds of speech than this are not worth another segment.
const LONGEST_REMAINDER: f64 = 0.3;
/// Whisper often rounds its last timestamp down to a whole second, and repeats itself if it is made to go on.
/// So its wish to stop is overruled only where more seconds of speech than this are left.
const LONGEST_ROUNDING: f64 = 1.1;

/// A stretch of the transcript between two timestamps.
pub(super) struct Segment {
    pub tokens: Vec<Token>,
    /// The node before each token, and then the node after the last.
    pub nodes: Vec<NodeId>,
    pub frames: Range<usize>,
    /// Whisper looped or rambled, and was stopped.
    pub given_up: bool,
}

/// At least one segment. Together they cover every frame.
pub(super) fn segments(
    tree: &mut TokenTree,
    root: NodeId,
    vocabulary: &Vocabulary,
    speech: &Speech,
) -> Vec<Segment> {
    let tokens_left = 6 + (seconds(speech.frame_count()) * MOST_TOKENS_A_SECOND) as usize;
    let mut greedy = Greedy { tree, vocabulary, speech, tokens_left };
    let (mut segments, mut opening) = (Vec::new(), Some((root, 0)));
    while let Some((node, start)) = opening {
        let mut segment = Segment {
            tokens: Vec::new(),
            nodes: vec![node],
            given_up: false,
            frames: start..speech.frame_count(),
        };
        segment.given_up = greedy.fill(&mut segment).is_none();
        opening = if segment.given_up { None } else { greedy.open_next(&segment) };
        if let Some((_, next_start)) = opening {
            segment.frames.end = next_start;
        }
        segments.push(segment);
    }
    segments
}

struct Greedy<'a> {
    tree: &'a mut TokenTree,
    vocabulary: &'a Vocabulary,
    speech: &'a Speech,
    tokens_left: usize,
}

impl Greedy<'_> {
    /// Adds tokens until Whisper would end the segment. `None` if it rambles or loops first.
    fn fill(&mut self, Segment { tokens, nodes, .. }: &mut Segment) -> Option<()> {
        loop {
            self.tokens_left = self.tokens_left.checked_sub(1)?;
            let node = nodes[tokens.len()];
            let ending = self.tree.class_log_probability(node, TokenClass::Ending);
            match self.tree.likeliest(node).iter().find(|(token, _)| self.vocabulary.is_speech(*token)) {
                Some(&(token, log_probability)) if log_probability > ending || tokens.is_empty() => {
                    nodes.push(self.tree.child(node, token)?);
                    tokens.push(token);
                    self.tree.evaluate();
                }
                _ => return Some(()),
            }
            if let Some(repeated) = looping_tail(tokens) {
                tokens.truncate(tokens.len() - repeated);
                nodes.truncate(tokens.len() + 1);
                return None;
            }
        }
    }

    /// If speech follows a segment, the node and the frame at which the next one starts.
    fn open_next(&mut self, segment: &Segment) -> Option<(NodeId, usize)> {
        let (last, Range { start, end }) = (segment.nodes[segment.tokens.len()], segment.frames.clone());
        let frame = self.tree.likeliest_end(last, start + 1..end + 1)?;
        let speech_left = self.speech.seconds_from(frame);
        if speech_left.unwrap_or(seconds(end - frame)) <= LONGEST_REMAINDER {
            return None;
        }
        let time = self.tree.time(frame);
        let closed = self.tree.child(last, time)?;
        let opened = self.tree.child(closed, time)?;
        self.tree.evaluate();
        let would_stop = self.tree.likeliest(closed)[0].0 == self.vocabulary.end_of_text();
        (!would_stop || speech_left.is_some_and(|seconds| seconds > LONGEST_ROUNDING))
            .then_some((opened, frame))
    }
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
