//! The second half of training: maximum mutual information, with a margin.
//!
//! Gradient steps raise the posterior of each lesson's word against its rivals and the
//! background, which is the very score that verification uses.

use ndarray::Array2;
use rand::seq::SliceRandom;
use saidso_learning::Adam;

use super::{Chains, Design, FrameScores, Lesson, Lessons, collide};
use crate::packs::Random;
use crate::packs::kernels::values;
use crate::packs::method::log_weighted_mean;
use crate::packs::mixtures::{Inputs, Shape};

const BATCH: usize = 32;
/// The log odds by which the right answer should win.
const MARGIN: f64 = 3.0;
/// A little frame-by-frame training keeps easy lessons useful, and curbs overfitting.
const FRAME_WEIGHT: f32 = 0.01;
const STAY_LEARNING_RATE: f32 = 0.03;
/// The rates rise from nothing over this many batches.
const WARM_UP_STEPS: f32 = 30.0;
/// Keeps a Gaussian that few frames touch from taking full steps.
const DAMPING: f32 = 0.01;
/// Slopes below this are not worth following.
const NEGLIGIBLE: f32 = 2e-4;
/// Nor are states and Gaussians with less of a frame than this.
const LEAST_LOG_SHARE: f32 = -6.0;
/// Of a standardised feature.
const WIDEST_VARIANCE: f32 = 100.0;

pub fn refine(
    model: &mut Chains,
    lessons: &dyn Lessons,
    design: &Design,
    random: &mut Random,
    progress: &dyn Fn(f64),
) {
    let steps = design.discriminative_lessons / BATCH;
    let mut weights = Climber::new(model.mixtures.weights.len());
    let mut stays: Vec<Climber> =
        model.chains.iter().map(|chain| Climber::new(chain.stays.as_flattened().len())).collect();
    let mut order = Vec::new();
    for step in 0..steps {
        for _ in 0..BATCH {
            if order.is_empty() {
                order.extend(0..lessons.words().of_clips.len());
                order.shuffle(random);
            }
            let lesson = lessons.any(order.pop().unwrap_or(0), random);
            let inputs = model.inputs(lesson.features.view());
            let scores = FrameScores::new(&model.mixtures, &inputs);
            let slopes = path_slopes(model, &scores, &lesson, &mut stays);
            add_weight_slopes(model, &scores, &inputs, &slopes, &mut weights.slopes);
        }
        let rate = (1.0 - step as f32 / steps as f32) * (step as f32 / WARM_UP_STEPS).min(1.0);
        weights.ascend(&mut model.mixtures.weights, rate * design.learning_rate);
        for (climber, chain) in stays.iter_mut().zip(&mut model.chains) {
            climber.ascend(chain.stays.as_flattened_mut(), rate * STAY_LEARNING_RATE);
        }
        if let Shape::Gaussian = model.shape {
            keep_variances_positive(model);
        }
        progress(1.0 / steps as f64);
    }
}

/// The objective's slope for each `[frame, state]` log posterior. Those for the stays go to `stays`.
fn path_slopes(model: &Chains, scores: &FrameScores, lesson: &Lesson, stays: &mut [Climber]) -> Array2<f32> {
    let boost = |word: Option<usize>| if word == lesson.word { -MARGIN } else { 0.0 };
    let mut rivals = Vec::new();
    for (word, chain) in model.chains.iter().enumerate() {
        let paths = chain.paths(scores);
        let anywhere = !lesson.crowded && lesson.word != Some(word);
        let best = paths.peaks().into_iter().find(|(place, _)| anywhere || collide(place, &lesson.speech));
        if let Some((place, ratio)) = best {
            rivals.push((word, paths, place, f64::from(model.evidence_scale * ratio) + boost(Some(word))));
        }
    }
    let logits: Vec<_> = rivals.iter().map(|rival| (1.0, rival.3)).chain([(1.0, boost(None))]).collect();
    let total = log_weighted_mean(&logits).unwrap_or(0.0) + (logits.len() as f64).ln();

    let mut slopes = Array2::zeros((scores.frames, model.mixtures.states));
    for (word, paths, place, logit) in &rivals {
        let said = f32::from(lesson.word == Some(*word));
        let slope = model.evidence_scale * (said - (logit - total).exp() as f32);
        for (state, part) in paths.parts(place.end) {
            let chain = &model.chains[*word];
            stays[*word].slopes[state * chain.stays[0].len() + part.len()] += slope;
            part.for_each(|frame| slopes[[frame, chain.first_state + state]] += slope + said * FRAME_WEIGHT);
        }
    }
    slopes
}

/// Carries slopes for log posteriors back to each Gaussian's weights.
fn add_weight_slopes(
    model: &Chains,
    scores: &FrameScores,
    inputs: &Inputs,
    slopes: &Array2<f32>,
    sums: &mut [f32],
) {
    let (components, width) = (model.mixtures.components, model.mixtures.width());
    for (frame, slopes) in values(slopes).chunks_exact(model.mixtures.states).enumerate() {
        if slopes.iter().all(|slope| slope.abs() < NEGLIGIBLE) {
            continue;
        }
        let total: f32 = slopes.iter().sum();
        let input = inputs.columns.column(frame).to_vec();
        for (state, slope) in slopes.iter().enumerate() {
            let density = scores.densities.states[[state, frame]];
            let slope = slope - total * share(density - scores.background[[0, frame]]);
            if slope.abs() < NEGLIGIBLE {
                continue;
            }
            for row in state * components..(state + 1) * components {
                let slope = slope * share(scores.densities.components[[row, frame]] - density);
                if slope.abs() >= NEGLIGIBLE {
                    sums[row * width..][..width]
                        .iter_mut()
                        .zip(&input)
                        .for_each(|(sum, x)| *sum += slope * x);
                }
            }
        }
    }
}

fn share(log_share: f32) -> f32 {
    if log_share > LEAST_LOG_SHARE { log_share.exp() } else { 0.0 }
}

fn keep_variances_positive(model: &mut Chains) {
    let width = model.mixtures.width();
    for row in model.mixtures.weights.chunks_exact_mut(width) {
        row[width / 2..width - 1].iter_mut().for_each(|weight| *weight = weight.min(-0.5 / WIDEST_VARIANCE));
    }
}

/// The slopes of the batch so far, and the optimiser that follows them.
struct Climber {
    slopes: Vec<f32>,
    adam: Adam,
}

impl Climber {
    fn new(size: usize) -> Self {
        Self { slopes: vec![0.0; size], adam: Adam::damped(size, DAMPING) }
    }

    fn ascend(&mut self, parameters: &mut [f32], rate: f32) {
        // The offset keeps an unused Gaussian's moments from decaying into slow subnormals.
        let downhill = self.slopes.iter_mut().map(|slope| -(std::mem::take(slope) + 1e-12));
        self.adam.descend(parameters, downhill, rate);
    }
}
