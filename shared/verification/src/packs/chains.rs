//! Word models that find their own endpoints, shared by the fast and few-shot recipes.
//!
//! Each word is a left-to-right chain of states with explicit durations. The background is
//! the mixture of every state, so a frame's evidence for a state is bounded, and a word's
//! path can start and end anywhere in running speech.

mod discriminate;
mod lessons;
mod likelihood;
mod path;

use ndarray::{Array2, ArrayView2};
use saidso_learning::Standardiser;
use saidso_types::Span;
use serde::{Deserialize, Serialize};

use super::Random;
use super::kernels::log_sum_exp;
use super::method::{Observation, Place, log_weighted_mean};
use super::mixtures::{Densities, Inputs, Mixtures, Shape};
use super::vocabulary::Keyword;
pub use lessons::{Lesson, Lessons, Words};
use path::{Chain, collide};

/// Seconds between the frames that chains read.
pub const STEP_SECONDS: f64 = 0.02;
/// The log ratio, a frame, of a word that has no path near a place.
const ABSENT: f32 = -8.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chains {
    standardiser: Standardiser,
    shape: Shape,
    /// The chains' states, then some that belong to the background alone.
    mixtures: Mixtures,
    /// The keywords, then any other words that were common in training.
    chains: Vec<Chain>,
    /// Neighbouring frames say much the same, so a path's score counts for only this share.
    evidence_scale: f32,
}

/// The sizes and training settings in which recipes differ.
pub struct Design {
    pub shape: Shape,
    /// In each state's mixture.
    pub components: usize,
    /// States that belong to no word.
    pub background_states: usize,
    /// How many frames a state usually lasts.
    pub usual_stay: f32,
    /// The first half of training sees each word's clips repeated or thinned to this many.
    pub lessons_a_word: usize,
    /// Scales the densities that it gives, which are too sure of themselves.
    pub softening: f32,
    /// The second half sees this many lessons in all.
    pub discriminative_lessons: usize,
    pub learning_rate: f32,
}

/// Each frame under every state, and under the background.
pub struct FrameScores {
    pub densities: Densities,
    pub background: Array2<f32>,
    pub frames: usize,
}

impl FrameScores {
    fn new(mixtures: &Mixtures, inputs: &Inputs) -> Self {
        let densities = mixtures.densities(inputs);
        Self { background: log_sum_exp(&densities.states, mixtures.states), densities, frames: inputs.frames }
    }
}

impl Chains {
    /// `progress` is told of each further share of the work that is done.
    pub fn fit(lessons: &dyn Lessons, design: &Design, random: &mut Random, progress: &dyn Fn(f64)) -> Self {
        let mut chains = likelihood::fit(lessons, design, random);
        discriminate::refine(&mut chains, lessons, design, random, progress);
        chains
    }

    fn inputs(&self, features: ArrayView2<'_, f32>) -> Inputs {
        self.shape.inputs(self.standardiser.apply(features).view())
    }

    /// The number of features in a frame.
    pub fn width(&self) -> usize {
        self.standardiser.width()
    }

    /// `lead` is the seconds of padding before the window's first sample.
    pub fn observe(&self, features: ArrayView2<'_, f32>, lead: f64) -> Box<dyn Observation> {
        let scores = FrameScores::new(&self.mixtures, &self.inputs(features));
        Box::new(ChainObservation {
            peaks: self.chains.iter().map(|chain| chain.paths(&scores).peaks()).collect(),
            background: scores.background.row(0).to_vec(),
            evidence_scale: self.evidence_scale.into(),
            lead,
        })
    }

    pub fn is_whole(&self, keywords: usize, width: usize) -> bool {
        self.standardiser.takes(width)
            && self.mixtures.takes(self.shape.input_count(width))
            && self.evidence_scale.is_finite()
            && self.chains.len() >= keywords
            && self.chains.iter().all(|chain| chain.is_whole(self.mixtures.states))
    }
}

/// A prior for each of `chains` words, then for the background. What the keywords leave
/// is shared equally.
fn priors(vocabulary: &[Keyword], chains: usize) -> Vec<f64> {
    let mut priors: Vec<f64> = vocabulary.iter().map(|keyword| keyword.prior).collect();
    let rest = (1.0 - priors.iter().sum::<f64>()) / (chains + 1 - vocabulary.len()) as f64;
    priors.resize(chains + 1, rest);
    priors
}

struct ChainObservation {
    /// For each chain, its best paths and their log ratios to the background, best first.
    peaks: Vec<Vec<(Place, f32)>>,
    background: Vec<f32>,
    evidence_scale: f64,
    lead: f64,
}

impl ChainObservation {
    fn log_ratio(&self, chain: usize, place: &Place) -> f64 {
        let best = self.peaks[chain].iter().find(|(other, _)| collide(place, other));
        best.map_or(ABSENT * place.len() as f32, |&(_, ratio)| ratio).into()
    }
}

impl Observation for ChainObservation {
    fn places(&mut self, keyword: usize) -> Vec<Place> {
        self.peaks[keyword].iter().map(|(place, _)| place.clone()).collect()
    }

    fn log_likelihood(&mut self, keyword: usize, place: &Place) -> f64 {
        self.log_ratio(keyword, place) + f64::from(self.background[place.clone()].iter().sum::<f32>())
    }

    /// The Integrated Model is the union of all the words and the background, each at its
    /// prior. Leaving the keyword out of it orders scores alike, and keeps them from saturating.
    fn against_integrated(&mut self, keyword: usize, place: &Place, vocabulary: &[Keyword]) -> f64 {
        let ratios = (0..self.peaks.len()).map(|chain| self.evidence_scale * self.log_ratio(chain, place));
        let mut terms: Vec<_> =
            priors(vocabulary, self.peaks.len()).into_iter().zip(ratios.chain([0.0])).collect();
        let (_, own) = terms.swap_remove(keyword);
        own - log_weighted_mean(&terms).unwrap_or(0.0)
    }

    fn span(&self, place: &Place) -> Span {
        Span::new(place.start as f64 * STEP_SECONDS, place.end as f64 * STEP_SECONDS).shifted(-self.lead)
    }
}
