//! Audio to frames.

use std::ops::Range;

use saidso_audio::SAMPLE_RATE;
use saidso_audio::mel::{HOP, MelSpectrogram};

use crate::attention::FrameMemory;
use crate::blocks::{AttentionLayers, FeedForward};
use crate::checkpoint::Checkpoint;
use crate::kernels::{LayerNorm, Rows, add_scaled};
use crate::log_mel::log_mel;
use crate::padding::{FULL_LENGTH, stand_ins};
use crate::{Linear, ModelError};

/// Frames after the audio that the convolutions need to settle into silence.
const SETTLING_FRAMES: usize = 4;
/// Frames of silence before the audio. Speech in the very first frame often ends the transcript after a word.
const LEAD_IN_FRAMES: usize = 10;

/// What the encoder makes of a window.
pub struct Encoding {
    /// The lead-in, the audio's frames, then those that stand in for silence.
    pub(crate) frames: Rows,
    pub(crate) log_weights: Vec<f32>,
    pub(crate) audio: Range<usize>,
    earlier_frames: Rows,
}

impl Encoding {
    /// The output for each 20 ms of the audio.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.frames.iter().skip(self.audio.start).take(self.audio.len())
    }

    /// For each of those frames, its vector three quarters of the way up the encoder, where
    /// it says more about sounds and less about words, and then its output.
    pub fn features(&self) -> Rows {
        let pairs = self.earlier_frames.iter().skip(self.audio.start).zip(self.frames());
        Rows::new(
            pairs.flat_map(|(earlier, last)| [earlier, last]).collect::<Vec<_>>().concat(),
            2 * self.frames.width(),
        )
    }
}

pub(crate) struct Encoder {
    bands: MelSpectrogram,
    convolutions: [Linear; 2],
    positions: Rows,
    blocks: Vec<(AttentionLayers, FeedForward)>,
    norm: LayerNorm,
}

impl Encoder {
    pub fn load(checkpoint: &mut Checkpoint) -> Result<Self, ModelError> {
        let config = checkpoint.config.clone();
        let blocks = (0..config.encoder_layers).map(|layer| {
            let block = format!("encoder.layers.{layer}");
            let attention = AttentionLayers::load(
                checkpoint,
                &format!("{block}.self_attn"),
                &["q_proj", "k_proj", "v_proj"],
            )?;
            Ok((attention, FeedForward::load(checkpoint, &block)?))
        });
        Ok(Self {
            blocks: blocks.collect::<Result<_, ModelError>>()?,
            bands: MelSpectrogram::new(config.num_mel_bins, 0.0..SAMPLE_RATE as f32 / 2.0),
            convolutions: [
                load_convolution(checkpoint, "encoder.conv1", config.num_mel_bins)?,
                load_convolution(checkpoint, "encoder.conv2", config.width)?,
            ],
            positions: checkpoint.rows("encoder.embed_positions.weight", FULL_LENGTH, config.width)?,
            norm: checkpoint.layer_norm("encoder.layer_norm")?,
        })
    }

    pub fn width(&self) -> usize {
        self.positions.width()
    }

    pub fn encode(&self, samples: &[f32]) -> Encoding {
        let audio_frames = samples.len().div_ceil(2 * HOP).min(FULL_LENGTH);
        let lead_in = LEAD_IN_FRAMES.min(FULL_LENGTH - audio_frames);
        let audio = lead_in..lead_in + audio_frames;
        let samples = [&vec![0.0; lead_in * 2 * HOP], samples].concat();
        let (mut state, log_weights) = self.embed(&samples, audio.end);
        let mut earlier_frames = Rows::zeros(0, self.width());
        for (layer, (attention, feed_forward)) in self.blocks.iter().enumerate() {
            if layer == self.blocks.len() * 3 / 4 {
                earlier_frames = self.norm.apply(&state);
            }
            attention.add_to(&mut state, |projected| {
                FrameMemory::new(projected, self.width()).attend(projected, &log_weights, |_, _, _| {})
            });
            feed_forward.add_to(&mut state);
        }
        Encoding { frames: self.norm.apply(&state), log_weights, audio, earlier_frames }
    }

    /// The first block's input, and the log of how many frames each row stands for.
    fn embed(&self, samples: &[f32], audio_frames: usize) -> (Rows, Vec<f32>) {
        let encoded = (audio_frames + SETTLING_FRAMES).min(FULL_LENGTH);
        // One frame more keeps the convolutions' zero edge out of the last that we use.
        let features = log_mel(&self.bands, samples, 2 * (encoded + 1).min(FULL_LENGTH));
        let hidden = self.convolutions[0].apply(&features.triples(1, 1)).gelu();
        let mut state = self.convolutions[1].apply(&hidden.triples(1, 2)).gelu();
        state.truncate(encoded);

        let silence = state.row(encoded - 1).to_vec();
        let stand_ins = stand_ins(encoded, self.width());
        stand_ins.iter().for_each(|_| state.push(&silence));
        let frames = (0..encoded).map(|position| (position, 1)).chain(stand_ins);
        let log_weights = state.iter_mut().zip(frames).map(|(row, (position, count))| {
            add_scaled(row, self.positions.row(position), 1.0);
            (count as f32).ln()
        });
        let log_weights = log_weights.collect();
        (state, log_weights)
    }
}

/// A convolution three frames wide, as a dense layer over [`Rows::triples`].
fn load_convolution(checkpoint: &mut Checkpoint, name: &str, inputs: usize) -> Result<Linear, ModelError> {
    let outputs = checkpoint.config.width;
    let stored = checkpoint.rows(&format!("{name}.weight"), outputs, 3 * inputs)?;
    let by_frame = stored.iter().flat_map(|row| (0..3).flat_map(|tap| row[tap..].iter().step_by(3).copied()));
    Ok(Linear::new(
        &Rows::new(by_frame.collect(), 3 * inputs),
        checkpoint.vector(&format!("{name}.bias"), outputs)?,
    ))
}
