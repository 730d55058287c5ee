//! Greedy decoding, guarded against Whisper's two faults on short windows: looping and stopping early.

use saidso_whisper::{NodeId, Token, TokenTree, Vocabulary};

use super::speech::Speech;

/// Faster than anyone speaks, in any script.
const MOST_TOKENS_A_SECOND: f64 = 9.0;
/// How often the end of the text may be overruled.
const MOST_RESUMPTIONS: usize = 2;
/// More seconds of speech than this after the start of the last word need more words.
const LONGEST_WORD: f64 = 1.1;
const SECONDS_A_DIGIT: f64 = 0.5;

/// The tokens, ending with the end of the text, and the node before each.
pub(super) fn path(
    tree: &mut TokenTree,
    root: NodeId,
    vocabulary: &Vocabulary,
    speech: &Speech,
) -> (Vec<NodeId>, Vec<Token>) {
    let end = vocabulary.end_of_text();
    let most_tokens = 6 + (speech.window_seconds() * MOST_TOKENS_A_SECOND) as usize;
    let (mut nodes, mut tokens, mut resumptions) = (vec![root], Vec::new(), 0);
    while tokens.len() < most_tokens {
        let node = nodes[tokens.len()];
        let likeliest = tree.likeliest(node).iter().map(|&(token, _)| token);
        let mut allowed =
            likeliest.filter(|&token| vocabulary.is_speech(token) || (token == end && node != root));
        let mut token = allowed.next();
        if token == Some(end) {
            if resumptions == MOST_RESUMPTIONS || !leaves_speech(tree, &nodes, &tokens, vocabulary, speech) {
                break;
            }
            (token, resumptions) = (allowed.next(), resumptions + 1);
        }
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

fn leaves_speech(
    tree: &TokenTree,
    nodes: &[NodeId],
    tokens: &[Token],
    vocabulary: &Vocabulary,
    speech: &Speech,
) -> bool {
    let is_word = |token: &Token| !vocabulary.bytes(*token).iter().all(u8::is_ascii_punctuation);
    let last_word = tokens.iter().rposition(is_word).unwrap_or(0);
    // Digits are written in groups that take long to say, and are timed loosely.
    let digits = tokens
        .iter()
        .rev()
        .take(4)
        .flat_map(|&token| vocabulary.bytes(token))
        .filter(|byte| byte.is_ascii_digit());
    let needed = LONGEST_WORD + SECONDS_A_DIGIT * digits.count() as f64;
    speech.seconds_from(tree.start_frames(nodes)[last_word]).is_some_and(|seconds| seconds > needed)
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
