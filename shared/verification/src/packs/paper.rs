//! The paper's own models: LPC cepstra and segmental probability models.
//!
//! A segmental model has no transitions. An endpointed utterance is cut into one part for
//! each state, and each part's frames are scored by that state's mixture.

use std::sync::{Arc, LazyLock};

use ndarray::{Array2, ArrayView2, s};
use saidso_audio::features::LpcCepstra;
use saidso_learning::Standardiser;
use saidso_types::Span;
use serde::{Deserialize, Serialize};

use super::endpoints::{self, DECIBEL};
use super::method::{Observation, Observer, Place};
use super::mixtures::{Inputs, Mixtures, Shape, append};
use super::recipe::Take;
use super::training::Example;
use super::vocabulary::Keyword;
use super::{FRAME_SECONDS, Random};

const KEYWORD_STATES: usize = 3;
const KEYWORD_GAUSSIANS: usize = 8;
const INTEGRATED_STATES: usize = 4;
const INTEGRATED_GAUSSIANS: usize = 16;
/// Frames between the endpoints that are tried inside running speech.
const SEARCH_STEP: usize = 4;

static CEPSTRA: LazyLock<LpcCepstra> = LazyLock::new(LpcCepstra::new);

/// The paper's 34 features, with the log energy relative to the peak nearby.
pub fn frames(samples: &[f32]) -> Array2<f32> {
    let mut frames = CEPSTRA.features(samples);
    let reference = endpoints::reference_levels(&levels(frames.view()));
    for (level, reference) in frames.column_mut(0).iter_mut().zip(reference) {
        *level = (*level - reference).max(-60.0 * DECIBEL);
    }
    frames
}

pub fn levels(frames: ArrayView2<'_, f32>) -> Vec<f32> {
    frames.column(0).to_vec()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PaperModels {
    standardiser: Standardiser,
    /// One for each keyword, then the Integrated Model.
    models: Vec<Mixtures>,
    /// For each keyword, the frames within which most of its clips end.
    lengths: Vec<(u16, u16)>,
}

impl PaperModels {
    /// Trains each keyword's model on its clips, and the Integrated Model on every clip.
    pub fn fit(examples: &[&Example], keywords: usize, random: &mut Random) -> Self {
        let standardiser =
            Standardiser::fit(examples.iter().map(|example| example.take.spoken()), LpcCepstra::WIDTH);
        let mut fit = |takes: &[&Take], states: usize, gaussians: usize| {
            let mut parts = vec![Array2::zeros((0, LpcCepstra::WIDTH)); states];
            for take in takes {
                for (frames, part) in parts.iter_mut().zip(equal_parts(&take.speech, states)) {
                    append(frames, standardiser.apply(take.frames.slice(s![part, ..])).view());
                }
            }
            Mixtures::fit(&parts, Shape::Gaussian, gaussians, random)
        };
        let (mut models, mut lengths) = (Vec::new(), Vec::new());
        for keyword in 0..keywords {
            let own = examples.iter().filter(|example| example.keyword == Some(keyword));
            let mut takes: Vec<&Take> = own.map(|example| &example.take).collect();
            takes.sort_by_key(|take| take.speech.len());
            let length = |tenths: usize| takes[takes.len() * tenths / 10].speech.len() as u16;
            lengths.push((length(1), length(9)));
            models.push(fit(&takes, KEYWORD_STATES, KEYWORD_GAUSSIANS));
        }
        let all: Vec<&Take> = examples.iter().map(|example| &example.take).collect();
        models.push(fit(&all, INTEGRATED_STATES, INTEGRATED_GAUSSIANS));
        Self { standardiser, models, lengths }
    }

    pub fn is_whole(&self, keywords: usize) -> bool {
        self.standardiser.takes(LpcCepstra::WIDTH)
            && (self.lengths.len(), self.models.len()) == (keywords, keywords + 1)
            && self.lengths.iter().all(|&(shortest, _)| shortest > 0)
            && self.models.iter().all(|model| model.takes(2 * LpcCepstra::WIDTH + 1))
    }
}

/// Cuts a place into parts of equal length.
pub fn equal_parts(place: &Place, count: usize) -> impl Iterator<Item = Place> + use<> {
    let (start, length) = (place.start, place.len());
    (0..count).map(move |part| start + length * part / count..start + length * (part + 1) / count)
}

impl Observer for PaperModels {
    fn observe(self: Arc<Self>, frames: ArrayView2<'_, f32>) -> Box<dyn Observation> {
        Box::new(PaperObservation {
            inputs: Shape::Gaussian.inputs(self.standardiser.apply(frames).view()),
            stretches: endpoints::STEADY.stretches(&levels(frames)),
            totals: vec![None; self.models.len()],
            models: self,
        })
    }
}

struct PaperObservation {
    models: Arc<PaperModels>,
    inputs: Inputs,
    stretches: Vec<Place>,
    /// For each model that a method has asked for, running sums of its states' log densities.
    totals: Vec<Option<Array2<f32>>>,
}

impl Observation for PaperObservation {
    /// A stretch of speech that could be the keyword alone is taken whole, as in the paper.
    /// In a longer one, every pair of endpoints that suits the keyword's length is tried.
    fn places(&mut self, keyword: usize) -> Vec<Place> {
        let (shortest, longest) = self.models.lengths[keyword];
        let (shortest, longest) = (usize::from(shortest), usize::from(longest));
        let alone = longest + longest / 4;
        let mut places = Vec::new();
        for (index, stretch) in self.stretches.iter().enumerate() {
            let joined = self.stretches[index..].iter().map(|last| stretch.start..last.end);
            places.extend(joined.take_while(|place| place.len() <= alone));
            if stretch.len() > alone {
                for length in (shortest..=longest).step_by(SEARCH_STEP) {
                    let starts = (stretch.start..=stretch.end - length).step_by(SEARCH_STEP);
                    places.extend(starts.map(|start| start..start + length));
                }
            }
        }
        places
    }

    fn log_likelihood(&mut self, model: usize, place: &Place) -> f64 {
        let totals = self.totals[model].get_or_insert_with(|| {
            let mut totals = self.models.models[model].densities(&self.inputs).states;
            totals.accumulate_axis_inplace(ndarray::Axis(1), |before, total| *total += before);
            totals
        });
        let before =
            |state: usize, frame: usize| frame.checked_sub(1).map_or(0.0, |last| totals[[state, last]]);
        let parts = equal_parts(place, totals.nrows()).enumerate();
        parts.map(|(state, part)| f64::from(before(state, part.end) - before(state, part.start))).sum()
    }

    fn against_integrated(&mut self, keyword: usize, place: &Place, vocabulary: &[Keyword]) -> f64 {
        (self.log_likelihood(keyword, place) - self.log_likelihood(vocabulary.len(), place))
            / place.len() as f64
    }

    fn span(&self, place: &Place) -> Span {
        Span::new(place.start as f64 * FRAME_SECONDS, place.end as f64 * FRAME_SECONDS)
    }
}
