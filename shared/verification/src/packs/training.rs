//! From labelled clips to a calibrated pack.
//!
//! A [`Plan`] chooses the keywords and the clips. A [`Trainer`] listens to each clip, on any
//! thread, and then fits models to all of them. It also fits models to all but a held-out
//! part, whose scores on that part give the calibration and the error rates to expect.

mod held_out;
mod plan;

use rand::SeedableRng;
use rayon::prelude::*;
use saidso_audio::SAMPLE_RATE;
use saidso_audio::mel::HOP;

pub use self::held_out::HeldOut;
pub use self::plan::{Label, Plan, PlanOptions};
use super::chains::Lesson;
use super::fast::FastModels;
use super::few_shot::{self, FewShotModels};
use super::paper::PaperModels;
use super::recipe::{FrontEnd, Models, Take};
use super::{Pack, Random, endpoints};

/// A keyword's clip holds that keyword and nothing else.
const LONGEST_KEYWORD_CLIP_SECONDS: usize = 10;
/// Other speech is cut into pieces about as long as a keyword's clip.
const PIECE_SAMPLES: usize = 3 * SAMPLE_RATE as usize / 2;

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error("no clip is labelled with a keyword: give each a `text`, or a subfolder named after its keyword")]
    NoKeywords,
    #[error("there are {0} keywords, and a pack holds at most {most}; choose some with --keywords", most = plan::MOST_KEYWORDS)]
    TooManyKeywords(usize),
    #[error("the {recipe} recipe needs {fewest} usable clips of each keyword, but {shortfalls}")]
    TooFewClips { recipe: &'static str, fewest: usize, shortfalls: String },
    #[error("there is one keyword, and no clip of other speech could be used")]
    NoOtherSpeech,
    #[error("there is a prior for {0:?}, which is not a keyword")]
    UnknownPrior(String),
    #[error("each prior must be above 0, and together they must be below 1")]
    ImpossiblePriors,
    #[error("cannot start the training threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Why one clip was left out.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClipFault {
    #[error("it is silent")]
    Silent,
    #[error("it is too short or too steady to hold a word")]
    Speechless,
    #[error("it lasts over {LONGEST_KEYWORD_CLIP_SECONDS} s, and should hold just its keyword")]
    TooLong,
}

/// One clip, or a piece of a long one, ready to be trained on.
pub struct Example {
    /// Its clip's place among the plan's labels.
    clip: usize,
    pub(super) keyword: Option<usize>,
    /// What is said, if that is known.
    pub(super) text: String,
    pub(super) take: Take,
    /// Only the few-shot recipe has these two.
    pub(super) variations: Vec<Lesson>,
    /// The typed scorer's log-likelihood ratio for each keyword.
    spelled: Vec<f64>,
}

pub struct Trainer {
    pub plan: Plan,
    pub front_end: FrontEnd,
}

impl Trainer {
    /// Takes one of the plan's clips, at [`SAMPLE_RATE`].
    pub fn listen(&self, clip: usize, samples: &[f32]) -> Result<Vec<Example>, ClipFault> {
        let (keyword, text) = self.plan.said(clip);
        let levels = endpoints::levels(samples);
        if endpoints::is_speechless(&levels) {
            return Err(if endpoints::is_silent(&levels) {
                ClipFault::Silent
            } else {
                ClipFault::Speechless
            });
        }
        let mut random = Random::seed_from_u64(self.plan.seed ^ (clip as u64) << 20);
        let mut example =
            |keyword, text: &str, samples: &[f32]| self.example(clip, keyword, text, samples, &mut random);
        if keyword.is_none() && samples.len() > 2 * PIECE_SAMPLES {
            let pieces = samples
                .chunks_exact(PIECE_SAMPLES)
                .filter(|piece| !endpoints::is_silent(&endpoints::levels(piece)));
            return Ok(pieces.take(self.plan.most_pieces).map(|piece| example(None, "", piece)).collect());
        }
        if samples.len() > LONGEST_KEYWORD_CLIP_SECONDS * SAMPLE_RATE as usize {
            return Err(ClipFault::TooLong);
        }
        let mut examples = vec![example(keyword, text, samples)];
        if self.plan.lacks_other_speech() {
            examples.extend(half_reversed(samples, &levels).map(|near_miss| example(None, "", &near_miss)));
        }
        Ok(examples)
    }

    /// `progress` is told of each further share of the work that is done. The pack does not depend on `threads`.
    pub fn train(
        &self,
        examples: &[Example],
        threads: usize,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(Pack, HeldOut), TrainingError> {
        let mut vocabulary = self.plan.vocabulary(examples)?;
        let folds = held_out::folds(examples, &self.plan);
        let all: Vec<&Example> = examples.iter().collect();
        let subsets: Vec<&[&Example]> =
            [&all[..]].into_iter().chain(folds.iter().map(|fold| &fold.kept[..])).collect();
        let share = |done: f64| progress(done / subsets.len() as f64);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.clamp(1, subsets.len())).build()?;
        let mut fitted: Vec<_> =
            pool.install(|| subsets.par_iter().map(|subset| self.fit(subset, &share)).collect());
        let models = fitted.remove(0);
        let (calibrations, held_out) = held_out::calibrate(&folds, &fitted, &mut vocabulary);
        Ok((Pack { vocabulary, models, calibrations }, held_out))
    }

    fn example(
        &self,
        clip: usize,
        keyword: Option<usize>,
        text: &str,
        samples: &[f32],
        random: &mut Random,
    ) -> Example {
        let (frames, window) = self.front_end.hear(samples, SAMPLE_RATE, true);
        let take = Take { speech: self.front_end.speech(samples, frames.view()), frames };
        let (mut variations, mut spelled) = (Vec::new(), Vec::new());
        if let (FrontEnd::FewShot(encoder), Some(mut window)) = (&self.front_end, window) {
            variations = few_shot::variations(encoder, samples, self.plan.variations, random);
            spelled = encoder.weigh_spellings(window.as_mut(), self.plan.keywords());
        }
        Example { clip, keyword, text: text.to_owned(), take, variations, spelled }
    }

    fn fit(&self, examples: &[&Example], progress: &dyn Fn(f64)) -> Models {
        let (keywords, random) = (self.plan.keywords().len(), &mut Random::seed_from_u64(self.plan.seed));
        match &self.front_end {
            FrontEnd::Paper => {
                let models = PaperModels::fit(examples, keywords, random);
                progress(1.0);
                Models::Paper(models)
            }
            FrontEnd::Fast => Models::Fast(FastModels::fit(examples, keywords, random, progress)),
            FrontEnd::FewShot(encoder) => {
                Models::FewShot(FewShotModels::fit(encoder, examples, keywords, random, progress))
            }
        }
    }
}

/// The clip with the first half of its speech backwards, and with the second: two near misses.
fn half_reversed(samples: &[f32], levels: &[f32]) -> [Vec<f32>; 2] {
    let speech = endpoints::GENEROUS.utterance(levels);
    let [start, middle, end] =
        [speech.start, speech.start.midpoint(speech.end), speech.end].map(|frame| frame * HOP);
    [start..middle, middle..end].map(|half| {
        let mut samples = samples.to_vec();
        samples[half].reverse();
        samples
    })
}
