//! Audio decoding, resampling and features.

mod clip;
mod decoder;
mod error;
pub mod features;
mod filterbank;
pub mod mel;
mod pcm;
mod resample;
mod stream;
pub mod timeline;
mod wav;

pub use clip::{Clip, read_clip};
pub use decoder::Decoder;
pub use error::AudioError;
pub use pcm::{Encoding, Format, to_16_bits};
pub use resample::resample;
pub use stream::StreamDecoder;

/// The rate, in hertz, of all audio that the models see.
pub const SAMPLE_RATE: u32 = 16_000;
