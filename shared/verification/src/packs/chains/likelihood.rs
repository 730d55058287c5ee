//! The first half of training: maximum likelihood, by turns of alignment and EM.

use ndarray::{Array2, s};
use rand::seq::SliceRandom;
use saidso_learning::Standardiser;

use super::{Chain, Chains, Design, FrameScores, Lesson, Lessons, collide};
use crate::packs::Random;
use crate::packs::method::Place;
use crate::packs::mixtures::{Mixtures, append};
use crate::packs::paper::equal_parts;

/// Bounds the frames, times their width, that the background is fitted to.
const MOST_BACKGROUND_VALUES: usize = 1_500_000;
const FEWEST_STATES: usize = 6;
const MOST_STATES: usize = 60;
const ALIGNMENTS: usize = 2;
const EVIDENCE_SCALE: f32 = 0.15;
/// A frame's reward, as a share of the log of the number of states that it could be in.
const REWARD: f32 = 0.8;
/// While one word is aligned, the background's log weight, and the frame's reward that makes up for it.
const ALIGNMENT_REWARD: f32 = 3.0;

pub fn fit(lessons: &dyn Lessons, design: &Design, random: &mut Random) -> Chains {
    let words = lessons.words();
    let mut drawn = Vec::new();
    for word in (0..words.count).map(Some).chain([None]) {
        let mut clips: Vec<usize> =
            (0..words.of_clips.len()).filter(|&clip| words.of_clips[clip] == word).collect();
        clips.shuffle(random);
        drawn.extend(
            clips.iter().cycle().take(design.lessons_a_word).map(|&clip| lessons.alone(clip, random)),
        );
    }
    let width = drawn[0].features.ncols();
    let standardiser = Standardiser::fit(drawn.iter().map(|lesson| lesson.features.view()), width);
    for lesson in &mut drawn {
        lesson.features = standardiser.apply(lesson.features.view());
    }
    let background = fit_background(&drawn, design, random);

    let mut mixtures = Mixtures { states: 0, components: design.components, weights: Vec::new() };
    let mut sizes = Vec::new();
    for word in drawn.chunks_exact(design.lessons_a_word).take(words.count) {
        let model = fit_word(word, &background, design, random);
        sizes.push((mixtures.states, model.states));
        mixtures.states += model.states;
        mixtures.weights.extend(model.weights);
    }
    // The background as a whole weighs as much as all the words' states together.
    let rarity = (mixtures.states as f32).ln();
    append_background(&mut mixtures, &background, rarity);
    mixtures.weights.iter_mut().for_each(|weight| *weight *= design.softening);
    let chain = |(first, states)| Chain::new(first, states, design.usual_stay, REWARD * rarity);
    let chains = sizes.into_iter().map(chain).collect();
    Chains { standardiser, shape: design.shape, mixtures, chains, evidence_scale: EVIDENCE_SCALE }
}

fn fit_background(lessons: &[Lesson], design: &Design, random: &mut Random) -> Mixtures {
    let mut frames = Array2::zeros((0, lessons[0].features.ncols()));
    let stride =
        lessons.iter().map(|lesson| lesson.features.len()).sum::<usize>().div_ceil(MOST_BACKGROUND_VALUES);
    for (index, lesson) in lessons.iter().enumerate() {
        let first = (index % stride).min(lesson.features.nrows());
        append(&mut frames, lesson.features.slice(s![first..;stride, ..]));
    }
    Mixtures::fit(&[frames], design.shape, design.background_states * design.components, random)
}

/// Starts from equal parts, then lets the word's chain move the boundaries.
fn fit_word(lessons: &[Lesson], background: &Mixtures, design: &Design, random: &mut Random) -> Mixtures {
    let mut lengths: Vec<usize> = lessons.iter().map(|lesson| lesson.speech.len()).collect();
    lengths.sort_unstable();
    let states = ((lengths[lengths.len() / 2] as f32 / design.usual_stay).round() as usize)
        .clamp(FEWEST_STATES, MOST_STATES);
    let mut alignments: Vec<Vec<(usize, Place)>> =
        lessons.iter().map(|lesson| equal_parts(&lesson.speech, states).enumerate().collect()).collect();
    let mut estimate = |alignments: &[Vec<(usize, Place)>]| {
        let mut frames = vec![Array2::zeros((0, lessons[0].features.ncols())); states];
        for (lesson, parts) in lessons.iter().zip(alignments) {
            for (state, part) in parts {
                append(&mut frames[*state], lesson.features.slice(s![part.clone(), ..]));
            }
        }
        Mixtures::fit(&frames, design.shape, design.components, random)
    };
    for _ in 0..ALIGNMENTS {
        let mut mixtures = estimate(&alignments);
        append_background(&mut mixtures, background, ALIGNMENT_REWARD);
        let chain = Chain::new(0, states, design.usual_stay, ALIGNMENT_REWARD);
        for (lesson, parts) in lessons.iter().zip(&mut alignments) {
            let paths =
                chain.paths(&FrameScores::new(&mixtures, &design.shape.inputs(lesson.features.view())));
            if let Some((place, _)) = paths.peaks().iter().find(|(place, _)| collide(place, &lesson.speech)) {
                *parts = paths.parts(place.end).collect();
            }
        }
    }
    estimate(&alignments)
}

/// Adds one large mixture as several states, with `log_weight` added to its log density.
fn append_background(mixtures: &mut Mixtures, background: &Mixtures, log_weight: f32) {
    for row in background.weights.chunks_exact(background.width()) {
        let (constant, rest) = row.split_last().expect("a row is not empty");
        mixtures.weights.extend(rest.iter().copied().chain([constant + log_weight]));
    }
    mixtures.states += background.components / mixtures.components;
}
