//! The numbers that a calibration weighs. Their order and meaning are part of its file format.

use std::ops::Range;

use super::forcing::{Forced, IMPOSSIBLE};
use super::phone_path::PhonePath;
use super::resemblance::Resemblance;
use super::term::Term;
use super::transcript::Transcript;

pub(super) const TEXT_WIDTH: usize = 16;
pub(super) const PHONE_WIDTH: usize = 12;

/// Everything that was measured about one claim.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurements {
    /// From the decoder and its transcript.
    pub text: [f32; TEXT_WIDTH],
    /// From the phone head, where the model has one and the term can be pronounced.
    pub phones: Option<[f32; PHONE_WIDTH]>,
}

/// What is known of the whole window.
pub(super) struct Setting<'a> {
    pub transcript: &'a Transcript,
    pub no_speech: f32,
    pub is_english: bool,
}

/// Spreads log probabilities out near zero, where a nat matters most.
fn spread(log_probability: f32) -> f32 {
    -(0.3 - log_probability.clamp(2.0 * IMPOSSIBLE, 0.0)).ln()
}

pub(super) fn of_text(
    term: &Term,
    forced: &Forced,
    alike: Option<&Resemblance>,
    setting: &Setting<'_>,
) -> [f32; TEXT_WIDTH] {
    let transcript = setting.transcript;
    let sounds = term.sound_count() as f32;
    let words = alike.map_or(&[][..], |alike| &transcript.words[alike.words.clone()]);
    let places = |places: &Range<usize>| transcript.places[places.clone()].iter();
    let heard = words.iter().flat_map(|word| places(&word.places)).map(|place| place.log_probability);
    let distance = alike.map_or(sounds, |alike| alike.distance);
    let is_heard = distance == 0.0;

    // Words that sound the same are one more spelling of the term.
    let (total, weakest_token, boundary, sequel) = match heard.clone().sum::<f32>() {
        total if is_heard && total > forced.total + 1.0 => {
            (total, heard.clone().fold(0.0, f32::min), 0.0, -0.5)
        }
        _ => (forced.total, forced.weakest_token, forced.boundary, forced.sequel),
    };
    [
        total.max(IMPOSSIBLE),
        spread(total),
        weakest_token.max(-20.0),
        spread(boundary),
        spread(sequel),
        spread(forced.heard_instead),
        spread(term.log_prior),
        sounds.min(24.0).ln(),
        distance.min(4.0),
        (distance / sounds).min(1.0),
        f32::from(is_heard),
        spread(heard.fold(0.0, f32::min)),
        f32::from(words.iter().any(|word| word.text.contains(|symbol: char| symbol.is_ascii_digit()))),
        setting.no_speech.max(-6.0),
        spread(transcript.mean_log_probability()),
        f32::from(setting.is_english),
    ]
}

/// `None` is a term too long to fit where it is hinted.
pub(super) fn of_phones(path: Option<&PhonePath>, forced: &Forced) -> [f32; PHONE_WIDTH] {
    let Some(path) = path else {
        return [
            -60.0,
            spread(-60.0),
            -15.0,
            spread(-30.0),
            -8.0,
            -6.0,
            -1.0,
            spread(-8.0),
            spread(-8.0),
            0.0,
            0.0,
            1.0,
        ];
    };
    [
        path.total.max(-60.0),
        spread(path.total),
        (path.total / path.phones as f32).max(-15.0),
        spread(path.worst_phone),
        path.worst_rate,
        path.mean_rate,
        path.clarity,
        spread(path.edges[0]),
        spread(path.edges[1]),
        (path.frames as f32 / path.phones as f32).ln(),
        (path.frames.min(80) as f32).ln(),
        forced.span.map_or(0.0, |span| span.gap_to(path.span).min(1.0) as f32),
    ]
}
