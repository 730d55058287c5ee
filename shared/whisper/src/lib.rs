//! Int8 Whisper inference on short windows of audio.
//!
//! [`Whisper::encode`] turns a window into an [`Encoding`]. A [`TokenTree`] over
//! that encoding then scores any number of token sequences, sharing prefixes.

mod alignment;
mod attention;
mod blocks;
mod checkpoint;
mod decoder;
mod encoder;
mod error;
mod hub;
mod kernels;
#[cfg_attr(feature = "f32-reference", path = "linear_f32.rs")]
mod linear;
mod log_mel;
mod padding;
mod projection;
mod sums;
mod threads;
mod tree;
mod vocabulary;

use std::path::Path;
use std::thread;

pub use encoder::Encoding;
pub use error::ModelError;
pub use hub::{DownloadProgress, Release};
pub use kernels::Rows;
pub use linear::Linear;
pub use threads::{on_one_thread, on_two_threads};
pub use tree::{NodeId, TokenTree};
pub use vocabulary::{Token, TokenClass, Vocabulary};

use checkpoint::Checkpoint;
use decoder::Decoder;
use encoder::Encoder;

/// Encoder frames in a second of audio.
pub const FRAME_RATE: f64 = 50.0;

/// A loaded model. It is immutable, so any number of threads can share it.
pub struct Whisper {
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
    fingerprint: String,
}

impl Whisper {
    /// Loads and quantises a Hugging Face checkpoint: a folder with `config.json`,
    /// `generation_config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let mut checkpoint = Checkpoint::open(folder)?;
        let (config, generation) = (checkpoint.config.clone(), checkpoint.generation.clone());
        let (vocabulary, encoder) = thread::scope(|scope| {
            let vocabulary = scope.spawn(|| Vocabulary::load(folder, &config, &generation));
            let encoder = Encoder::load(&mut checkpoint);
            (vocabulary.join().expect("reading a vocabulary does not panic"), encoder)
        });
        let vocabulary = vocabulary?;
        Ok(Self {
            encoder: encoder?,
            decoder: Decoder::load(&mut checkpoint, &vocabulary)?,
            vocabulary,
            fingerprint: checkpoint.fingerprint(),
        })
    }

    /// Encodes 16 kHz audio. Anything after 30 seconds is ignored.
    pub fn encode(&self, samples: &[f32]) -> Encoding {
        on_one_thread(|| self.encoder.encode(samples))
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The length of an encoder frame's vector.
    pub fn width(&self) -> usize {
        self.encoder.width()
    }

    /// Eight hex digits, from a sample of every tensor, that tell checkpoints apart.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}
