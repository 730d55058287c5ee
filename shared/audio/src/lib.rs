//! Audio decoding, resampling and features.

pub mod mel;

/// The rate, in hertz, of all audio that the models see.
pub const SAMPLE_RATE: u32 = 16_000;
