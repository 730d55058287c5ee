//! The residual sub-layers that the encoder and the decoder share.

use crate::checkpoint::Checkpoint;
use crate::kernels::{LayerNorm, Rows};
use crate::{Linear, ModelError};

/// The two dense layers that end every block of the encoder and the decoder.
pub(crate) struct FeedForward {
    norm: LayerNorm,
    expand: Linear,
    contract: Linear,
}

impl FeedForward {
    pub fn load(checkpoint: &mut Checkpoint, block: &str) -> Result<Self, ModelError> {
        let width = checkpoint.config.width;
        Ok(Self {
            norm: checkpoint.layer_norm(&format!("{block}.final_layer_norm"))?,
            expand: checkpoint.linear(block, &["fc1"], width, 4 * width)?,
            contract: checkpoint.linear(block, &["fc2"], 4 * width, width)?,
        })
    }

    pub fn add_to(&self, state: &mut Rows) {
        state.add(&self.contract.apply(&self.expand.apply(&self.norm.apply(state)).gelu()));
    }
}

/// The dense layers on either side of an attention.
pub(crate) struct AttentionLayers {
    norm: LayerNorm,
    input: Linear,
    output: Linear,
}

impl AttentionLayers {
    pub fn load(checkpoint: &mut Checkpoint, name: &str, inputs: &[&str]) -> Result<Self, ModelError> {
        let width = checkpoint.config.width;
        Ok(Self {
            norm: checkpoint.layer_norm(&format!("{name}_layer_norm"))?,
            input: checkpoint.linear(name, inputs, width, width)?,
            output: checkpoint.linear(name, &["out_proj"], width, width)?,
        })
    }

    pub fn add_to(&self, state: &mut Rows, attend: impl FnOnce(&Rows) -> Rows) {
        state.add(&self.output.apply(&attend(&self.input.apply(&self.norm.apply(state)))));
    }
}
