//! The three kinds of pack, and what differs between them.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};

use super::endpoints;
use super::fast::{self, FastModels};
use super::few_shot::{self, Encoder, FewShotModels};
use super::method::Observer;
use super::paper::{self, PaperModels};
use crate::PreparedWindow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recipe {
    /// LPC cepstra and segmental models, as published.
    Paper,
    /// MFCCs and discriminatively trained chains of Gaussian mixtures.
    #[default]
    Fast,
    /// Chains on Whisper's features, combined with the typed spelling.
    FewShot,
}

impl Recipe {
    pub const ALL: [Self; 3] = [Self::Paper, Self::Fast, Self::FewShot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::Fast => "fast",
            Self::FewShot => "few-shot",
        }
    }

    /// With fewer usable clips of a keyword, training is refused.
    pub(super) fn fewest_clips(self) -> usize {
        if self == Self::FewShot { 3 } else { 5 }
    }

    /// With fewer, the pack is unlikely to suit other speakers.
    pub fn advised_clips(self) -> usize {
        if self == Self::FewShot { 5 } else { 30 }
    }
}

/// What turns audio into a recipe's frames.
pub enum FrontEnd {
    Paper,
    Fast,
    FewShot(Encoder),
}

impl FrontEnd {
    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Paper => Recipe::Paper,
            Self::Fast => Recipe::Fast,
            Self::FewShot(_) => Recipe::FewShot,
        }
    }

    /// The frames as `[frame, value]`, and from Whisper, if asked, the same audio ready for typed terms.
    pub(super) fn hear(
        &self,
        samples: &[f32],
        source_rate: u32,
        with_spellings: bool,
    ) -> (Array2<f32>, Option<Box<dyn PreparedWindow>>) {
        match self {
            Self::Paper => (paper::frames(samples), None),
            Self::Fast => (fast::frames(samples), None),
            Self::FewShot(encoder) => encoder.hear(samples, source_rate, with_spellings),
        }
    }

    /// Where the word is among the frames of a training clip.
    pub(super) fn speech(&self, samples: &[f32], frames: ArrayView2<'_, f32>) -> Range<usize> {
        match self {
            Self::Paper => endpoints::STEADY.utterance(&paper::levels(frames)),
            Self::Fast => endpoints::GENEROUS.utterance(&fast::levels(frames)),
            Self::FewShot(_) => few_shot::speech(samples),
        }
    }
}

/// A training clip as a recipe's front end gave it.
pub struct Take {
    /// `[frame, value]`.
    pub frames: Array2<f32>,
    pub speech: Range<usize>,
}

impl Take {
    pub fn spoken(&self) -> ArrayView2<'_, f32> {
        self.frames.slice(s![self.speech.clone(), ..])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Models {
    Paper(PaperModels),
    Fast(FastModels),
    FewShot(FewShotModels),
}

impl Models {
    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Paper(_) => Recipe::Paper,
            Self::Fast(_) => Recipe::Fast,
            Self::FewShot(_) => Recipe::FewShot,
        }
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        match self.clone() {
            Self::Paper(models) => Arc::new(models),
            Self::Fast(models) => Arc::new(models),
            Self::FewShot(models) => Arc::new(models),
        }
    }

    /// Whether models read from a file have the shapes that scoring relies on.
    pub fn is_whole(&self, keywords: usize) -> bool {
        match self {
            Self::Paper(models) => models.is_whole(keywords),
            Self::Fast(models) => models.is_whole(keywords),
            Self::FewShot(models) => models.is_whole(keywords),
        }
    }
}
