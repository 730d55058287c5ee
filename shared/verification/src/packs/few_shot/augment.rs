//! Variations on a few clips. Each must pass through the encoder, so they are made once.

use ndarray::s;
use rand::RngExt;
use saidso_audio::mel::HOP;
use saidso_audio::{SAMPLE_RATE, resample};

use super::Encoder;
use crate::packs::chains::{Lesson, Lessons, Words};
use crate::packs::training::Example;
use crate::packs::{Random, endpoints};

/// Samples in one of the encoder's frames.
const STEP: usize = 2 * HOP;
/// Encoder frames that are kept on each side of the word.
const MARGIN: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Alone,
    Crowded,
    /// The word backwards, which sounds like speech and is no word.
    Impostor,
}

/// Variations take turns through these.
const KINDS: [Kind; 5] = [Kind::Alone, Kind::Impostor, Kind::Crowded, Kind::Alone, Kind::Alone];

pub struct Variations<'a> {
    pub examples: &'a [&'a Example],
    pub words: Words,
}

impl Variations<'_> {
    fn choose(&self, clip: usize, admits: impl Fn(Kind) -> bool, random: &mut Random) -> Lesson {
        let varied = self.examples[clip].variations.iter().zip(KINDS.into_iter().cycle());
        let admitted: Vec<_> = varied.filter(|&(_, kind)| admits(kind)).collect();
        let (lesson, kind) = admitted[random.random_range(0..admitted.len())];
        Lesson { word: self.words.of_clips[clip].filter(|_| kind != Kind::Impostor), ..lesson.clone() }
    }
}

impl Lessons for Variations<'_> {
    fn words(&self) -> &Words {
        &self.words
    }

    fn alone(&self, clip: usize, random: &mut Random) -> Lesson {
        self.choose(clip, |kind| kind == Kind::Alone, random)
    }

    fn any(&self, clip: usize, random: &mut Random) -> Lesson {
        self.choose(clip, |_| true, random)
    }
}

/// The clip in other voices, on other lines, and at other places in the encoder's window.
pub fn variations(encoder: &Encoder, samples: &[f32], count: usize, random: &mut Random) -> Vec<Lesson> {
    let vary = |(index, kind): (usize, Kind)| {
        // Playing it faster or slower moves the formants too.
        let rate =
            SAMPLE_RATE.saturating_add_signed(if index == 0 { 0 } else { 500 * random.random_range(-3..=3) });
        let mut audio = resample(samples, rate);
        if kind == Kind::Impostor {
            audio.reverse();
        }
        let speech = endpoints::GENEROUS.utterance(&endpoints::levels(&audio));
        let mut speech = speech.start * HOP..speech.end * HOP;
        if index > 0 {
            let before = surround(&mut audio, &speech, kind, random);
            speech = before..before + speech.len();
            degrade(&mut audio, random);
        }
        let (frames, _) = encoder.hear(&audio, SAMPLE_RATE, false);
        let end = speech.end.div_ceil(STEP).min(frames.nrows());
        let start = (speech.start / STEP).min(end);
        let first = start.saturating_sub(MARGIN);
        let features = frames.slice(s![first..frames.nrows().min(end + MARGIN), ..]).to_owned();
        Lesson { features, word: None, speech: start - first..end - first, crowded: kind == Kind::Crowded }
    };
    KINDS.into_iter().cycle().take(count).enumerate().map(vary).collect()
}

/// Puts silence or babble around the speech, and says where the speech now starts.
fn surround(audio: &mut Vec<f32>, speech: &std::ops::Range<usize>, kind: Kind, random: &mut Random) -> usize {
    let mut seconds = |most: f32| (random.random_range(0.0..most) * SAMPLE_RATE as f32) as usize;
    let reach = if kind == Kind::Crowded { 0.08 } else { 0.4 };
    let kept = speech.start.saturating_sub(seconds(reach))..audio.len().min(speech.end + seconds(reach));
    let (before, after) = if kind == Kind::Crowded {
        let babble =
            |length| audio[speech.clone()].iter().rev().copied().cycle().take(length).collect::<Vec<f32>>();
        (babble(STEP * MARGIN + seconds(2.5)), babble(STEP * MARGIN + seconds(0.3)))
    } else {
        (vec![0.0; seconds(1.0).saturating_sub(seconds(1.0))], Vec::new())
    };
    *audio = [&before, &audio[kept.clone()], &after].concat();
    before.len() + speech.start - kept.start
}

/// Changes the level and the tone, and may add noise or narrow the band to a telephone's.
fn degrade(audio: &mut Vec<f32>, random: &mut Random) {
    let peak = audio.iter().fold(1e-6, |peak: f32, sample| peak.max(sample.abs()));
    let gain = 10_f32.powf(random.random_range(-1.5..-0.3)) / peak;
    let noise =
        if random.random_bool(0.5) { peak * 10_f32.powf(random.random_range(-3.0..-1.4)) } else { 0.0 };
    let (tilt, redness) = (random.random_range(-0.7..0.7), random.random_range(0.0..0.9));
    let (mut last, mut rumble) = (0.0, 0.0);
    for sample in audio.iter_mut() {
        rumble = redness * rumble + noise * random.random_range(-1.0..1.0);
        (*sample, last) = (gain * (*sample + tilt * last + rumble), *sample);
    }
    if random.random_bool(0.25) {
        // Read at twice its rate and then at half, it keeps its length and loses its upper octave.
        *audio = resample(&resample(audio, 2 * SAMPLE_RATE), SAMPLE_RATE / 2);
    }
}
