//! The int8 model against float32 numbers from Hugging Face transformers (`reference/logits.py`).

#![cfg(test)]

use std::sync::{Arc, LazyLock};

use saidso_audio::{SAMPLE_RATE, read_clip};
use saidso_whisper::{NodeId, Release, Token, TokenTree, Whisper};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    clip: String,
    text: String,
    /// At each step: the text's token, then the likeliest three, with log probabilities.
    steps: Vec<Vec<(Token, f32)>>,
}

static MODEL: LazyLock<Arc<Whisper>> = LazyLock::new(|| {
    let folder = Release::named("tiny").unwrap().fetch(&|_, _| {}).unwrap();
    Arc::new(Whisper::load(&folder).unwrap())
});
static CASES: LazyLock<Vec<Case>> =
    LazyLock::new(|| serde_json::from_str(include_str!("reference/logits.json")).unwrap());

fn listen(clip: &str, is_full_length: bool) -> (TokenTree, NodeId) {
    let path = format!("{}/../../tests/audio/{clip}.flac", env!("CARGO_MANIFEST_DIR"));
    let mut samples = read_clip(path, None).expect("the clip is there").samples;
    if is_full_length {
        samples.resize(30 * SAMPLE_RATE as usize, 0.0);
    } else {
        // The encoder puts this much silence back.
        samples.drain(..SAMPLE_RATE as usize / 5);
    }
    let prompt = MODEL.vocabulary().prompt("en").expect("Whisper knows English");
    TokenTree::new(MODEL.clone(), &MODEL.encode(&samples), prompt)
}

/// Ours and the reference's log probability of each listed token, all from one pass of the decoder.
fn compare(cases: &[&Case], (mut tree, root): (TokenTree, NodeId)) -> Vec<(f32, f32)> {
    let mut asked = Vec::new();
    for case in cases {
        let mut node = root;
        for step in &case.steps {
            asked.extend(step.iter().map(|&(token, expected)| (node, token, expected)));
            node = tree.child(node, step[0].0).expect("the text is short");
        }
    }
    tree.evaluate();
    asked.into_iter().map(|(node, token, expected)| (tree.log_probability(node, token), expected)).collect()
}

/// The mean error in nats, and the largest in probability.
fn errors(is_full_length: bool) -> (f32, f32) {
    let of_clip = |cases: &[Case]| compare(&Vec::from_iter(cases), listen(&cases[0].clip, is_full_length));
    let pairs: Vec<_> = CASES.chunk_by(|a, b| a.clip == b.clip).flat_map(of_clip).collect();
    let mean = pairs.iter().map(|(ours, theirs)| (ours - theirs).abs()).sum::<f32>() / pairs.len() as f32;
    (mean, pairs.iter().map(|(ours, theirs)| (ours.exp() - theirs.exp()).abs()).fold(0.0, f32::max))
}

#[test]
fn text_becomes_the_same_tokens() {
    for case in CASES.iter() {
        let expected: Vec<Token> = case.steps.iter().map(|step| step[0].0).collect();
        assert_eq!(MODEL.vocabulary().encode(&case.text), expected, "{}", case.text);
    }
}

#[test]
fn thirty_seconds_differ_only_by_quantisation() {
    let (mean, largest) = errors(true);
    assert!(mean < 0.1 && largest < 0.06, "{mean} nats on average, {largest} at worst");
}

#[test]
fn a_short_window_stays_close_to_thirty_seconds() {
    let (mean, _) = errors(false);
    assert!(mean < 0.4, "{mean} nats on average");
}

#[test]
fn a_text_scores_the_same_alone_as_in_a_tree() {
    let (first, second) = (&CASES[2], &CASES[3]);
    let alone = compare(&[first], listen(&first.clip, false));
    assert_eq!(compare(&[first, second], listen(&first.clip, false))[..alone.len()], alone);
}
