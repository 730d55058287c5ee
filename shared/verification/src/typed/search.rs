//! Finds terms with no hints: cheap tests pick a few places, and those are weighed as claims.

use std::sync::Arc;

use saidso_phonetics::{Lexicon, fold, readings};
use saidso_types::Span;

use super::hearing::Hearing;
use super::lattice::START;
use super::phone_path::spans_above;
use super::term::Term;
use super::window::TypedWindow;
use crate::gate::Gate;
use crate::{Claim, Hit};

/// A place is worth weighing where the term's first token is at least this likely.
const FIRST_TOKEN: f32 = -6.0;
/// The phones find most places, so beside them the token only covers for their mistakes.
const FIRST_TOKEN_BESIDE_PHONES: f32 = -1.5;
/// A place is also worth weighing where the phones fit at least this well, with an allowance for each.
const PHONE_FIT: f32 = -8.0;
const PHONE_FIT_A_SOUND: f32 = -2.5;
/// A place that won against all others is flattered by its score, next to one that a recogniser named.
const SELECTION_PENALTY: f64 = 1.0;
const ANOTHER_WORD_PENALTY: f64 = 4.0;
/// The least log frequency of a word that Whisper knows well.
const COMMON_WORD: f32 = -11.0;
/// Fewer words than this give no context to tell homophones apart by.
const SENTENCE_WORDS: usize = 4;
/// Hits below this score are not reported even as rejected.
const WEAKEST_HIT: f64 = -4.0;

pub(super) fn search(window: &mut TypedWindow, claims: &[Claim]) -> Vec<Hit> {
    let Some(hearing) = &window.hearing else { return Vec::new() };
    let is_sentence = hearing.transcript.words.len() >= SENTENCE_WORDS;
    let (mut owners, mut requests): (Vec<usize>, Vec<(Arc<Term>, Gate)>) = Default::default();
    for (index, claim) in claims.iter().enumerate() {
        let term = window.term(&claim.term, &claim.spellings);
        for span in apart(candidates(&term, hearing), |span| *span) {
            owners.push(index);
            requests.push((term.clone(), Gate::within(span)));
        }
    }
    let weighed = owners.into_iter().zip(window.weigh(&requests));
    let found = weighed.map(|(claim, mut evidence)| {
        evidence.score -= SELECTION_PENALTY;
        if is_sentence
            && evidence.matched.as_ref().is_some_and(|matched| is_another_word(&claims[claim], matched))
        {
            evidence.score -= ANOTHER_WORD_PENALTY;
        }
        Hit { claim, evidence }
    });
    let mut found: Vec<Hit> =
        found.filter(|hit| hit.evidence.score > WEAKEST_HIT && hit.evidence.span.is_some()).collect();
    found.iter_mut().for_each(|hit| window.weigh_rivals(&claims[hit.claim], &mut hit.evidence));

    let of_one_term = found.chunk_by(|a, b| a.claim == b.claim);
    let ranked = |hits: &[Hit]| hits.iter().map(|hit| (hit.evidence.score as f32, hit.clone())).collect();
    of_one_term.flat_map(|hits| apart(ranked(hits), |hit| hit.evidence.span.unwrap_or_default())).collect()
}

/// Where the phones fit, and where the decoder could start the term. Higher numbers are better.
fn candidates(term: &Term, hearing: &Hearing) -> Vec<(f32, Span)> {
    let Hearing { tree, transcript, phones, .. } = hearing;
    let bar = PHONE_FIT + PHONE_FIT_A_SOUND * term.sound_count() as f32;
    let by_phones = term.phone_states.iter().flat_map(|states| spans_above(states, phones, bar));

    let least = if hearing.has_phones_for(term) { FIRST_TOKEN_BESIDE_PHONES } else { FIRST_TOKEN };
    let edges = transcript.places.iter().enumerate().filter(|(_, place)| place.is_edge);
    let firsts: Vec<_> =
        term.steps[START].iter().map(|step| tree.log_probability_after(step.token)).collect();
    let starts = edges.map(|(index, place)| {
        let likeliest = firsts.iter().map(|after| after(place.node)).fold(f32::MIN, f32::max);
        (likeliest, transcript.span(index, term.token_count))
    });
    starts.filter(|(log_probability, _)| *log_probability > least).chain(by_phones).collect()
}

/// Whether Whisper wrote one common word where another was asked for. They sound the same, but in a
/// sentence it can tell "there" from "their", and whoever searches for one does not want the other.
fn is_another_word(claim: &Claim, matched: &str) -> bool {
    let is_common = |word: &str| Lexicon::english().log_frequency(word) > COMMON_WORD;
    let (term, matched) = (fold(&claim.term), fold(matched));
    let is_asked_for = term == matched || claim.spellings.iter().any(|spelling| fold(spelling) == matched);
    !is_asked_for && is_common(&term) && is_common(&matched) && readings(&term) != readings(&matched)
}

/// The best of each cluster of overlapping things.
fn apart<T>(mut ranked: Vec<(f32, T)>, span: impl Fn(&T) -> Span) -> Vec<T> {
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let overlap =
        |a: Span, b: Span| a.end.min(b.end) - a.start.max(b.start) >= 0.3 * a.duration().min(b.duration());
    let mut kept: Vec<T> = Vec::new();
    for (_, thing) in ranked {
        if !kept.iter().any(|better| overlap(span(better), span(&thing))) {
            kept.push(thing);
        }
    }
    kept
}
