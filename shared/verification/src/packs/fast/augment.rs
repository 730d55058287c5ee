//! Endless variations on the training clips: other voices, rooms, lines and neighbouring words.
//!
//! All of it is done to mel-band power, which is far cheaper than doing it to audio.

use std::f32::consts::PI;

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use rand::RngExt;

use super::{BANDS, PADDING, features};
use crate::packs::Random;
use crate::packs::chains::{Lesson, Lessons, Words};
use crate::packs::endpoints::DECIBEL;
use crate::packs::kernels::values_mut;
use crate::packs::method::Place;
use crate::packs::recipe::Take;

/// Frames of quiet that are kept on each side of a clip's speech.
const MARGIN: usize = 20;
/// The most frames of a neighbouring word on each side.
const NEIGHBOUR: usize = 25;
const IMPOSTOR_SHARE: f64 = 0.35;
const CROWDED_SHARE: f64 = 0.3;
/// The share of a word's length that it may lose at its end in running speech. It may lose half that at its start.
const MOST_SWALLOWED: f32 = 0.25;

pub struct Variations<'a> {
    pub takes: Vec<&'a Take>,
    pub words: Words,
}

impl Lessons for Variations<'_> {
    fn words(&self) -> &Words {
        &self.words
    }

    fn alone(&self, clip: usize, random: &mut Random) -> Lesson {
        let (take, word) = self.clip(clip);
        vary(with_margin(take), word, false, random)
    }

    fn any(&self, clip: usize, random: &mut Random) -> Lesson {
        let (take, word) = self.clip(clip);
        let (power, word) = if random.random_bool(IMPOSTOR_SHARE) {
            (self.impostor(take, word, random), None)
        } else {
            (with_margin(take), word)
        };
        let crowded = random.random_bool(CROWDED_SHARE);
        vary(if crowded { self.crowd(power, random) } else { power }, word, crowded, random)
    }
}

impl Variations<'_> {
    fn clip(&self, clip: usize) -> (&Take, Option<usize>) {
        (self.takes[clip], self.words.of_clips[clip])
    }

    fn some_clip(&self, random: &mut Random) -> (&Take, Option<usize>) {
        self.clip(random.random_range(0..self.takes.len()))
    }

    /// A clip played backwards, joined to half of another word, or frozen like a held note.
    fn impostor(&self, take: &Take, word: Option<usize>, random: &mut Random) -> (Array2<f32>, Place) {
        let (mut power, speech) = with_margin(take);
        let (other, other_word) = self.some_clip(random);
        match random.random_range(0..8) {
            0 => {
                let held = power.row(random.random_range(0..power.nrows())).to_owned();
                power.slice_mut(s![speech.clone(), ..]).assign(&held);
                (power, speech)
            }
            1..=4 if other_word != word => {
                // The joint is at the loudest frames, so that neither word is left whole.
                let (cut, (tail, tail_speech)) = (loudest(power.view()), with_margin(other));
                let from = loudest(tail.view());
                let tail = matched(tail.slice(s![from.., ..]), power.view(), 1.0);
                let end = cut + tail_speech.end.saturating_sub(from).max(1);
                (joined(&[power.slice(s![..cut, ..]), tail.view()]), speech.start.min(cut)..end)
            }
            _ => {
                let frames = power.nrows();
                (power.slice(s![..;-1, ..]).to_owned(), frames - speech.end..frames - speech.start)
            }
        }
    }

    fn crowd(&self, (power, speech): (Array2<f32>, Place), random: &mut Random) -> (Array2<f32>, Place) {
        let mut neighbour = || {
            let (take, _) = self.some_clip(random);
            let edge = (take.speech.len() as f32 * MOST_SWALLOWED * random.random::<f32>()) as usize;
            matched(
                take.spoken().slice(s![edge / 2..take.speech.len() - edge, ..]),
                power.view(),
                (random.random_range(-6.0..6.0) * DECIBEL).exp(),
            )
        };
        let (before, after) = (neighbour(), neighbour());
        let before = before.slice(s![before.nrows().saturating_sub(NEIGHBOUR).., ..]);
        let after = after.slice(s![..after.nrows().min(NEIGHBOUR), ..]);
        // Its neighbours swallow a word's edges, or leave a short pause.
        let mut trim = |share: f32| (speech.len() as f32 * share * random.random::<f32>()) as usize;
        let speech = speech.start + trim(MOST_SWALLOWED / 2.0)..speech.end - trim(MOST_SWALLOWED);
        let start = speech.start.saturating_sub(random.random_range(0..3));
        let end = power.nrows().min(speech.end + random.random_range(0..3));
        let first = before.nrows() + speech.start - start;
        (joined(&[before, power.slice(s![start..end, ..]), after]), first..first + speech.len())
    }
}

fn with_margin(take: &Take) -> (Array2<f32>, Place) {
    let start = take.speech.start.saturating_sub(MARGIN);
    let kept = take.frames.slice(s![start..take.frames.nrows().min(take.speech.end + MARGIN), ..]);
    (kept.to_owned(), take.speech.start - start..take.speech.end - start)
}

fn joined(parts: &[ArrayView2<'_, f32>]) -> Array2<f32> {
    concatenate(Axis(0), parts).expect("all parts have the same bands")
}

fn loudest(power: ArrayView2<'_, f32>) -> usize {
    let totals = power.sum_axis(Axis(1));
    (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)
}

fn peak(power: ArrayView2<'_, f32>) -> f32 {
    power.row(loudest(power)).sum() + 1e-12
}

/// `power` scaled so that its peak is `ratio` times that of `other`.
fn matched(power: ArrayView2<'_, f32>, other: ArrayView2<'_, f32>, ratio: f32) -> Array2<f32> {
    &power * (ratio * peak(other) / peak(power))
}

fn vary(
    (power, speech): (Array2<f32>, Place),
    word: Option<usize>,
    crowded: bool,
    random: &mut Random,
) -> Lesson {
    // Running speech is faster than words said one by one.
    let hurry = if crowded { 0.6 * random.random::<f32>() } else { 0.0 };
    let pace = (hurry + 0.2 * random.random_range(-1.0..1.0_f32)).exp();
    let mut power = warped(power.view(), pace, random);
    if random.random_bool(0.2) {
        reverberate(&mut power, random);
    }
    if random.random_bool(0.5) {
        add_noise(&mut power, random);
    }
    power *= &colour(0.8, random);
    if random.random_bool(0.1) {
        // A telephone line passes little of the lowest and highest bands.
        for (band, gain) in [(0, 0.02), (1, 0.3), (BANDS - 1, 0.1)] {
            power.column_mut(band).mapv_inplace(|power| power * gain);
        }
    }
    let features = features(power.view());
    let step = |frame: usize| ((frame as f32 / pace) as usize + PADDING) / 2;
    Lesson {
        speech: step(speech.start)..(step(speech.end) + 1).min(features.nrows()),
        features,
        word,
        crowded,
    }
}

/// The same speech at another pace, from a longer or shorter vocal tract.
fn warped(power: ArrayView2<'_, f32>, pace: f32, random: &mut Random) -> Array2<f32> {
    let shift = 1.2 * random.random_range(-1.0..1.0_f32);
    let between = |position: f32, count: usize| {
        let position = position.clamp(0.0, (count - 1) as f32);
        (position as usize, (position as usize + 1).min(count - 1), position.fract())
    };
    // The mel scale is linear over the first ten bands, where a shift grows with frequency.
    let bands: [_; BANDS] =
        std::array::from_fn(|band| between(band as f32 + shift * ((band + 2) as f32 / 11.0).min(1.0), BANDS));
    let mut output = Array2::zeros(((power.nrows() as f32 / pace).ceil() as usize, BANDS));
    for (frame, output) in values_mut(&mut output).chunks_exact_mut(BANDS).enumerate() {
        let (before, after, share) = between(frame as f32 * pace, power.nrows());
        let (before, after) = (power.row(before), power.row(after));
        let mixed: [f32; BANDS] =
            std::array::from_fn(|band| before[band] + share * (after[band] - before[band]));
        for (output, (below, above, share)) in output.iter_mut().zip(bands) {
            *output = mixed[below] + share * (mixed[above] - mixed[below]);
        }
    }
    output
}

/// A smooth random gain for each band.
fn colour(depth: f32, random: &mut Random) -> Array1<f32> {
    let ripples: [f32; 4] =
        std::array::from_fn(|order| depth * random.random_range(-1.0..1.0) / (order as f32 + 1.0).sqrt());
    Array1::from_shape_fn(BANDS, |band| {
        let angle = PI * (band as f32 + 0.5) / BANDS as f32;
        ripples
            .iter()
            .zip(1_u8..)
            .map(|(size, order)| size * (angle * f32::from(order)).cos())
            .sum::<f32>()
            .exp()
    })
}

fn reverberate(power: &mut Array2<f32>, random: &mut Random) {
    let (decay, share) = (random.random_range(0.5..0.85), random.random_range(0.02..0.2));
    let mut tail = [0.0; BANDS];
    for frame in values_mut(power).chunks_exact_mut(BANDS) {
        for (power, tail) in frame.iter_mut().zip(&mut tail) {
            (*power, *tail) = (*power + *tail, decay * (*tail + share * *power));
        }
    }
}

fn add_noise(power: &mut Array2<f32>, random: &mut Random) {
    let mut spectrum = colour(2.0, random) * Array1::linspace(0.0, -3.0, BANDS).exp();
    spectrum *= peak(power.view()) * (-random.random_range(15.0..45.0) * DECIBEL).exp() / spectrum.sum();
    for frame in values_mut(power).chunks_exact_mut(BANDS) {
        for (power, noise) in frame.iter_mut().zip(&spectrum) {
            *power += noise * (0.15 + 2.5 * random.random::<f32>().powi(2));
        }
    }
}
