//! The decoder's weights. [`crate::TokenTree`] runs them.

use crate::blocks::{AttentionLayers, FeedForward};
use crate::checkpoint::Checkpoint;
use crate::kernels::{LayerNorm, Rows};
use crate::projection::Projection;
use crate::{Linear, ModelError, Vocabulary};

/// The longest sequence of tokens, prompt included.
pub(crate) const MAX_TOKENS: usize = 448;

pub(crate) struct Decoder {
    pub positions: Rows,
    pub blocks: Vec<Block>,
    pub norm: LayerNorm,
    pub projection: Projection,
}

pub(crate) struct Block {
    pub over_tokens: AttentionLayers,
    pub over_frames: AttentionLayers,
    /// Makes keys and values from the encoder's frames.
    pub frame_projection: Linear,
    pub feed_forward: FeedForward,
    pub alignment_heads: Vec<usize>,
}

impl Decoder {
    pub fn load(checkpoint: &mut Checkpoint, vocabulary: &Vocabulary) -> Result<Self, ModelError> {
        let config = checkpoint.config.clone();
        let embeddings =
            checkpoint.halves("decoder.embed_tokens.weight", config.vocab_size * config.width)?;
        Ok(Self {
            projection: Projection::new(embeddings, config.width, vocabulary),
            positions: checkpoint.rows("decoder.embed_positions.weight", MAX_TOKENS, config.width)?,
            blocks: (0..config.decoder_layers)
                .map(|layer| Block::load(checkpoint, layer))
                .collect::<Result<_, _>>()?,
            norm: checkpoint.layer_norm("decoder.layer_norm")?,
        })
    }
}

impl Block {
    fn load(checkpoint: &mut Checkpoint, layer: usize) -> Result<Self, ModelError> {
        let width = checkpoint.config.width;
        let block = format!("decoder.layers.{layer}");
        let cross = format!("{block}.encoder_attn");
        let heads = checkpoint.generation.alignment_heads.iter().filter(|(owner, _)| *owner == layer);
        Ok(Self {
            alignment_heads: heads.map(|&(_, head)| head).collect(),
            over_tokens: AttentionLayers::load(
                checkpoint,
                &format!("{block}.self_attn"),
                &["q_proj", "k_proj", "v_proj"],
            )?,
            over_frames: AttentionLayers::load(checkpoint, &cross, &["q_proj"])?,
            frame_projection: checkpoint.linear(&cross, &["k_proj", "v_proj"], width, width)?,
            feed_forward: FeedForward::load(checkpoint, &block)?,
        })
    }
}
