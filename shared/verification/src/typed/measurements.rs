//! The numbers that a calibration weighs. Their order and meaning are part of its file format.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::FRAME_RATE;

use super::forcing::{Forced, IMPOSSIBLE};
use super::phone_path::PhonePath;
use super::resemblance::Resemblance;
use super::speech::Speech;
use super::term::Term;
use super::transcript::Transcript;

/// Every claim has these, from the decoder and its transcript.
pub(super) const TEXT_WIDTH: usize = 20;
/// These follow where the model has a phone head and the term can be pronounced.
pub(super) const PHONE_WIDTH: usize = 22;

/// What is known of the whole window.
pub(super) struct Setting<'a> {
    pub transcript: &'a Transcript,
    /// Log probabilities: of no speech, and of a caption for a sound.
    pub no_speech: f32,
    pub caption: f32,
    pub is_english: bool,
}

impl Setting<'_> {
    /// Whisper says both that nobody speaks and that it would caption a sound. On the train
    /// lists this holds for three in five clips of noise, and for one in a thousand true terms.
    pub fn is_only_sounds(&self) -> bool {
        self.no_speech > -0.3 && self.caption > -1.0
    }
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
        (transcript.words.len().min(8) as f32).ln_1p(),
        (term.token_count.min(12) as f32).ln_1p(),
        spread(transcript.places[0].log_probability),
        setting.caption.max(-5.0),
    ]
}

/// `heard` is the path of the words in the transcript that are most like the term.
pub(super) fn of_phones(
    path: &PhonePath,
    heard: Option<&PhonePath>,
    forced: &Forced,
    speech: &Speech,
) -> [f32; PHONE_WIDTH] {
    let lead = |of: fn(&PhonePath) -> f32| heard.map_or(0.0, |heard| of(path) - of(heard));
    let speech = |from: f64, to: f64| (speech.seconds_between(from, to).unwrap_or(0.0) * FRAME_RATE) as f32;
    let Span { start, end } = path.span;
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
        path.worst_peak,
        path.mean_peak,
        path.outer_peaks[0],
        path.outer_peaks[1],
        spread(path.worst_vowel),
        (lead(|path| path.total) / 4.0).asinh(),
        lead(|path| path.mean_peak),
        speech(start, end) / path.frames as f32,
        (speech(start - 0.3, start) + speech(end, end + 0.3)).ln_1p(),
        (speech(0.0, 30.0).min(100.0)).ln_1p(),
    ]
}
