//! Reads a Hugging Face checkpoint one tensor at a time, so that the float
//! weights are never all in memory.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::attention::HEAD_WIDTH;
use crate::kernels::{LayerNorm, Rows};
use crate::{Linear, ModelError, Token};

/// Values read at once: few enough to stay in the cache.
const BLOCK_LENGTH: usize = 1 << 14;
/// The values at the start of each tensor that the fingerprint covers. Users' files hold fingerprints.
const FINGERPRINTED_LENGTH: usize = 64;

#[derive(Clone, Deserialize)]
pub(crate) struct Config {
    #[serde(rename = "d_model")]
    pub width: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub encoder_attention_heads: usize,
    pub num_mel_bins: usize,
    pub vocab_size: usize,
}

#[derive(Clone, Deserialize)]
pub(crate) struct GenerationConfig {
    /// `(layer, head)` pairs whose cross-attention follows the speech.
    pub alignment_heads: Vec<(usize, usize)>,
    pub suppress_tokens: Vec<Token>,
    pub decoder_start_token_id: Token,
    pub eos_token_id: Token,
    pub no_timestamps_token_id: Token,
    /// Both maps are absent from English-only models.
    #[serde(default)]
    pub lang_to_id: BTreeMap<String, Token>,
    #[serde(default)]
    pub task_to_id: BTreeMap<String, Token>,
}

pub(crate) struct Checkpoint {
    pub config: Config,
    pub generation: GenerationConfig,
    path: PathBuf,
    file: File,
    index: Metadata,
    data_start: u64,
    digest: Sha256,
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ModelError> {
    let bytes = std::fs::read(path).map_err(|error| ModelError::file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| ModelError::file(path, error))
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        let config_path = folder.join("config.json");
        let config: Config = read_json(&config_path)?;
        if config.width == 0 || config.width != config.encoder_attention_heads * HEAD_WIDTH {
            return Err(ModelError::file(
                &config_path,
                "Whisper's attention heads are 64 wide, and these are not",
            ));
        }
        let generation = read_json(&folder.join("generation_config.json"))?;
        let path = folder.join("model.safetensors");
        let (file, index, data_start) = read_index(&path).map_err(|error| ModelError::file(&path, error))?;
        Ok(Self { config, generation, path, file, index, data_start, digest: Sha256::new() })
    }

    pub fn fingerprint(self) -> String {
        crate::hub::hex(&self.digest.finalize()[..4])
    }

    /// A tensor with `width` values for each index of its first dimension.
    pub fn rows(&mut self, name: &str, count: usize, width: usize) -> Result<Rows, ModelError> {
        let mut values = Vec::new();
        self.read(name, count * width, |block| {
            values.reserve_exact(count * width - values.len());
            values.extend_from_slice(block);
        })?;
        Ok(Rows::new(values, width))
    }

    /// A tensor in half precision, which is never whole in single precision.
    pub fn halves(&mut self, name: &str, length: usize) -> Result<Vec<f16>, ModelError> {
        let mut halves = Vec::new();
        self.read(name, length, |block| {
            halves.reserve_exact(length - halves.len());
            halves.extend(Vec::<f16>::from_f32_slice(block));
        })?;
        Ok(halves)
    }

    pub fn vector(&mut self, name: &str, length: usize) -> Result<Vec<f32>, ModelError> {
        Ok(self.rows(name, 1, length)?.values().to_vec())
    }

    pub fn layer_norm(&mut self, name: &str) -> Result<LayerNorm, ModelError> {
        let width = self.config.width;
        Ok(LayerNorm {
            gain: self.vector(&format!("{name}.weight"), width)?,
            bias: self.vector(&format!("{name}.bias"), width)?,
        })
    }

    /// One layer whose output is that of each of `parts`, side by side.
    pub fn linear(
        &mut self,
        prefix: &str,
        parts: &[&str],
        inputs: usize,
        outputs: usize,
    ) -> Result<Linear, ModelError> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for &part in parts {
            weights
                .extend_from_slice(self.rows(&format!("{prefix}.{part}.weight"), outputs, inputs)?.values());
            // Whisper's keys have no bias.
            bias.extend(if part == "k_proj" {
                vec![0.0; outputs]
            } else {
                self.vector(&format!("{prefix}.{part}.bias"), outputs)?
            });
        }
        Ok(Linear::new(&Rows::new(weights, inputs), bias))
    }

    /// Hands over a tensor a block at a time, once its size is known to be `length`.
    fn read(&mut self, name: &str, length: usize, mut take: impl FnMut(&[f32])) -> Result<(), ModelError> {
        let fault = |reason: &dyn Display| ModelError::file(&self.path, format!("{name}: {reason}"));
        let info =
            self.index.info(&format!("model.{name}")).ok_or_else(|| fault(&"the tensor is missing"))?;
        if info.shape.iter().product::<usize>() != length {
            return Err(fault(&format!("its shape {:?} does not fit config.json", info.shape)));
        }
        self.file
            .seek(SeekFrom::Start(self.data_start + info.data_offsets.0 as u64))
            .map_err(|error| fault(&error))?;
        for first in (0..length).step_by(BLOCK_LENGTH) {
            let block = read_floats(&mut self.file, info.dtype, BLOCK_LENGTH.min(length - first))
                .map_err(|error| fault(&error))?;
            if first == 0 {
                self.digest.update(bytemuck::cast_slice(&block[..length.min(FINGERPRINTED_LENGTH)]));
            }
            take(&block);
        }
        Ok(())
    }
}

fn read_floats(file: &mut File, dtype: Dtype, length: usize) -> io::Result<Vec<f32>> {
    match dtype {
        Dtype::F32 => read_values(file, length),
        Dtype::F16 => Ok(read_values::<f16>(file, length)?.to_f32_vec()),
        Dtype::BF16 => Ok(read_values::<bf16>(file, length)?.to_f32_vec()),
        other => Err(io::Error::other(format!("weights of type {other:?} are not supported"))),
    }
}

fn read_values<T: bytemuck::Pod>(file: &mut File, length: usize) -> io::Result<Vec<T>> {
    let mut values = vec![T::zeroed(); length];
    file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}

fn read_index(path: &Path) -> io::Result<(File, Metadata, u64)> {
    let mut file = File::open(path)?;
    let header_length: u64 = read_values(&mut file, 1)?[0];
    let index: Metadata = serde_json::from_reader(io::BufReader::new(file.by_ref().take(header_length)))?;
    let data_start = header_length.saturating_add(8);
    if data_start.saturating_add(index.data_len() as u64) != file.metadata()?.len() {
        return Err(io::Error::other("it is cut short or damaged; delete it and fetch it again"));
    }
    Ok((file, index, data_start))
}
