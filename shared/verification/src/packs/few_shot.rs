//! The few-shot recipe: chains on Whisper's features, combined with the typed spelling.
//!
//! Whisper's encoder has already learnt what speakers have in common, so one direction in
//! its space is model enough for a state, and a few clips can place it.

mod augment;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use saidso_types::Span;
use serde::{Deserialize, Serialize};

use super::chains::{Chains, Design, Words};
use super::method::{Observation, Observer, Place};
use super::mixtures::Shape;
use super::training::Example;
use super::{PackError, Random, endpoints};
use crate::{Claim, PreparedWindow, Scorer, TypedError, TypedScorer, Window};
use augment::Variations;
pub use augment::variations;

/// A word that is no keyword gets a chain too, if it has this many clips.
const FEWEST_CLIPS_OF_OTHER_WORD: usize = 2;

/// The Whisper model that a pack listens through.
pub struct Encoder {
    pub typed: Arc<TypedScorer>,
    /// The name or folder that opens it.
    pub model: String,
    /// The language that the keywords are spelled in.
    pub language: String,
}

impl Encoder {
    pub(super) fn hear(
        &self,
        samples: &[f32],
        source_rate: u32,
        with_spellings: bool,
    ) -> (Array2<f32>, Option<Box<dyn PreparedWindow>>) {
        let encoding = self.typed.whisper().encode(samples);
        let features = encoding.features();
        let frames = Array2::from_shape_vec((features.count(), features.width()), features.values().to_vec());
        let window = Window { samples, source_rate, language: &self.language };
        let spelled = with_spellings.then(|| self.typed.clone().prepare_encoded(window, encoding));
        (frames.expect("rows have one width"), spelled)
    }

    /// The typed scorer's log-likelihood ratio for each keyword; minus infinity for one that it cannot read.
    pub(super) fn weigh_spellings(&self, window: &mut dyn PreparedWindow, keywords: &[String]) -> Vec<f64> {
        let readable = keywords.iter().enumerate().filter(|(_, text)| self.typed.admit(text).is_ok());
        let (indices, claims): (Vec<_>, Vec<_>) =
            readable.map(|(index, text)| (index, claim(text, None))).unzip();
        let mut scores = vec![f64::NEG_INFINITY; keywords.len()];
        for (index, evidence) in indices.into_iter().zip(window.score(&claims)) {
            scores[index] = evidence.score;
        }
        scores
    }
}

/// Where the word of a training clip is, in the encoder's frames.
pub fn speech(samples: &[f32]) -> Place {
    let frames = endpoints::GENEROUS.utterance(&endpoints::levels(samples));
    frames.start / 2..frames.end.div_ceil(2)
}

/// Asks the typed scorer about a keyword.
pub fn claim(keyword: &str, hint: Option<Span>) -> Claim {
    Claim { term: keyword.replace('_', " "), hint, ..Claim::default() }
}

/// One log-likelihood ratio from those of the clips' model and of the spelling. They listen
/// through the same encoder, so their sum would count much of the evidence twice.
pub fn combine(learnt: f64, spelled: f64) -> f64 {
    0.6 * (learnt + spelled)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FewShotModels {
    model: String,
    fingerprint: String,
    language: String,
    chains: Chains,
}

impl FewShotModels {
    pub fn fit(
        encoder: &Encoder,
        examples: &[&Example],
        keywords: usize,
        random: &mut Random,
        progress: &dyn Fn(f64),
    ) -> Self {
        let design = Design {
            shape: Shape::Directional,
            components: 1,
            background_states: 32,
            usual_stay: 2.5,
            lessons_a_word: 30,
            softening: 1.0,
            discriminative_lessons: (examples.len() * 40).clamp(1_500, 20_000),
            learning_rate: 0.01,
        };
        let words = Words::new(examples, keywords, FEWEST_CLIPS_OF_OTHER_WORD);
        Self {
            model: encoder.model.clone(),
            fingerprint: encoder.typed.whisper().fingerprint().to_owned(),
            language: encoder.language.clone(),
            chains: Chains::fit(&Variations { examples, words }, &design, random, progress),
        }
    }

    pub fn encoder(
        &self,
        open_typed: &mut dyn FnMut(&str) -> Result<Arc<TypedScorer>, TypedError>,
    ) -> Result<Encoder, PackError> {
        let typed = open_typed(&self.model)?;
        if typed.whisper().fingerprint() != self.fingerprint
            || 2 * typed.whisper().width() != self.chains.width()
        {
            return Err(PackError::OtherWeights(self.model.clone()));
        }
        Ok(Encoder { typed, model: self.model.clone(), language: self.language.clone() })
    }

    pub fn is_whole(&self, keywords: usize) -> bool {
        self.chains.is_whole(keywords, self.chains.width())
    }
}

impl Observer for FewShotModels {
    fn observe(self: Arc<Self>, features: ArrayView2<'_, f32>) -> Box<dyn Observation> {
        self.chains.observe(features, 0.0)
    }
}
