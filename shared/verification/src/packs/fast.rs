//! The fast recipe: MFCCs and chains of Gaussian mixtures, trained to tell the words apart.

mod augment;

use std::sync::{Arc, LazyLock};

use ndarray::{Array2, ArrayView2, Axis, s};
use saidso_audio::features::Mfcc;
use serde::{Deserialize, Serialize};

use super::chains::{Chains, Design, Words};
use super::endpoints::{self, DECIBEL};
use super::method::{Observation, Observer};
use super::mixtures::Shape;
use super::training::Example;
use super::{FRAME_SECONDS, Random};
use augment::Variations;

const BANDS: usize = 24;
/// Silent frames on each side of a window, so that a tightly cut word has edges.
const PADDING: usize = 6;
/// A word that is no keyword gets a chain too, if it has this many clips.
const FEWEST_CLIPS_OF_OTHER_WORD: usize = 10;

/// Only the telephone band is used, so a pack scores audio alike at any sample rate.
static MFCC: LazyLock<Mfcc> = LazyLock::new(|| Mfcc::new(BANDS, 100.0..3800.0));

/// Mel-band power, which training can still alter.
pub fn frames(samples: &[f32]) -> Array2<f32> {
    MFCC.bands().power(samples)
}

pub fn levels(power: ArrayView2<'_, f32>) -> Vec<f32> {
    power.rows().into_iter().map(|frame| (frame.sum() + 1e-12).ln()).collect()
}

/// MFCCs every 20 ms, of power relative to the peak nearby. A floor makes all quiet alike.
fn features(power: ArrayView2<'_, f32>) -> Array2<f32> {
    let floor = (-62.0 * DECIBEL).exp();
    let mut relative = Array2::from_elem((power.nrows() + 2 * PADDING, BANDS), floor);
    let frames = relative.axis_iter_mut(Axis(0)).skip(PADDING).zip(power.rows());
    for ((mut relative, power), reference) in frames.zip(endpoints::reference_levels(&levels(power))) {
        relative.scaled_add((-reference).exp(), &power);
    }
    MFCC.features_of_power(relative.view()).slice_move(s![..;2, ..])
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FastModels(Chains);

impl FastModels {
    pub fn fit(examples: &[&Example], keywords: usize, random: &mut Random, progress: &dyn Fn(f64)) -> Self {
        let design = Design {
            shape: Shape::Gaussian,
            components: 8,
            background_states: 16,
            usual_stay: 2.2,
            lessons_a_word: 250,
            softening: 0.4,
            discriminative_lessons: (examples.len() * 35).clamp(10_000, 300_000),
            learning_rate: 0.004,
        };
        let takes = examples.iter().map(|example| &example.take).collect();
        let words = Words::new(examples, keywords, FEWEST_CLIPS_OF_OTHER_WORD);
        Self(Chains::fit(&Variations { takes, words }, &design, random, progress))
    }

    pub fn is_whole(&self, keywords: usize) -> bool {
        self.0.is_whole(keywords, Mfcc::WIDTH)
    }
}

impl Observer for FastModels {
    fn observe(self: Arc<Self>, power: ArrayView2<'_, f32>) -> Box<dyn Observation> {
        self.0.observe(features(power).view(), PADDING as f64 * FRAME_SECONDS)
    }
}
