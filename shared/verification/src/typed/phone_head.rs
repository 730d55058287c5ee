//! A small network that reads English phones and word edges off Whisper's encoder.
//!
//! The decoder prefers likely sentences to what was said; this head knows no words,
//! so the two make different mistakes. `tools/train_phone_head.py` trains it.

use half::f16;
use safetensors::SafeTensors;
use saidso_phonetics::Phone;
use saidso_whisper::{Encoding, Linear, Rows};

/// Each phone has a state for its first half and one for its second. Silence comes after them.
pub(super) const SILENCE: usize = 2 * Phone::COUNT;
/// Frames between the three that the second layer sees.
const SPACING: usize = 2;
/// How much of a state's prior is divided out, to bring a posterior nearer to a likelihood.
const PRIOR_WEIGHT: f32 = 0.5;
/// No single frame counts against a state by more than this.
const WORST_FRAME: f32 = -8.0;

pub(super) struct PhoneHead {
    mean: Vec<f32>,
    scale: Vec<f32>,
    log_prior: Vec<f32>,
    frame: Linear,
    context: Linear,
    output: Linear,
}

/// What the head makes of one 20 ms frame.
pub(super) struct PhoneFrame {
    /// For each state, its log likelihood less that of the best state. The best path
    /// through a free loop of phones, which is a model of all speech, scores zero.
    pub fit: [f32; SILENCE + 1],
    /// The log posterior of the best state.
    pub clarity: f32,
    /// The log probability that a word starts or ends as this frame starts.
    pub edge: f32,
    pub is_speech: bool,
}

impl PhoneHead {
    /// Reads weights that are built into the program.
    pub fn new(weights: &[u8]) -> Self {
        let tensors = SafeTensors::deserialize(weights).expect("built-in weights are whole");
        let values = |name: &str| -> Vec<f32> {
            let tensor = tensors.tensor(name).expect("built-in weights have every tensor");
            tensor.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()
        };
        let layer = |name: &str| {
            let (weights, bias) = (values(&format!("{name}.weight")), values(&format!("{name}.bias")));
            let width = weights.len() / bias.len();
            Linear::new(&Rows::new(weights, width), bias)
        };
        Self {
            mean: values("mean"),
            scale: values("scale"),
            log_prior: values("log_prior"),
            frame: layer("frame"),
            context: layer("context"),
            output: layer("output"),
        }
    }

    pub fn read(&self, encoding: &Encoding) -> Vec<PhoneFrame> {
        let mut features = encoding.features();
        for row in features.iter_mut() {
            for ((value, mean), scale) in row.iter_mut().zip(&self.mean).zip(&self.scale) {
                *value = (*value - mean) * scale;
            }
        }
        let hidden = self.frame.apply(&features).gelu();
        let outputs = self.output.apply(&self.context.apply(&hidden.triples(SPACING, 1)).gelu());
        outputs.iter().map(|logits| self.frame(logits)).collect()
    }

    fn frame(&self, logits: &[f32]) -> PhoneFrame {
        let (states, edge) = (&logits[..=SILENCE], logits[SILENCE + 1]);
        let peak = |values: &[f32]| values.iter().copied().fold(f32::MIN, f32::max);
        let top = peak(states);
        let notable = states.iter().filter(|&&logit| logit > top - 7.0);
        let clarity = -notable.map(|logit| (logit - top).exp()).sum::<f32>().ln();
        let likelihoods: [f32; SILENCE + 1] =
            std::array::from_fn(|i| states[i] - PRIOR_WEIGHT * self.log_prior[i]);
        let best = peak(&likelihoods);
        PhoneFrame {
            fit: likelihoods.map(|likelihood| (likelihood - best).max(WORST_FRAME)),
            clarity,
            edge: (-(-edge).exp().ln_1p()).max(WORST_FRAME),
            is_speech: states[SILENCE] - top + clarity < 0.5_f32.ln(),
        }
    }
}
