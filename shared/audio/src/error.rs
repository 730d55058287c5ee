use std::io;

use crate::Format;

/// Why audio could not be read. Messages leave the file's name to the caller.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AudioError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("there is no audio in it")]
    Empty,
    #[error("this is not WAV, FLAC, MP3, Ogg, WebM, M4A or AIFF audio")]
    UnknownContainer,
    #[error("the audio does not begin with a WAV header")]
    NotWav,
    #[error("the audio's codec, {0}, is not supported; convert it to PCM or FLAC")]
    UnsupportedCodec(String),
    #[error("the audio is damaged: {0}")]
    Damaged(String),
    #[error(
        "a sample rate of {0} Hz is outside the supported {min} to {max} Hz",
        min = Format::SAMPLE_RATES.start(),
        max = Format::SAMPLE_RATES.end()
    )]
    SampleRate(u32),
    #[error("the audio has {0} channels; 1 to {max} are supported", max = Format::MAX_CHANNELS)]
    ChannelCount(u32),
    #[error("there is no channel {asked}: the audio has {channels}, counted from 1")]
    NoSuchChannel { asked: u32, channels: u32 },
    #[error("a sample is {0:?}, but floating-point audio must be finite and scaled to ±1")]
    BadSample(f32),
    #[error("the audio is longer than the limit of {0} s")]
    TooLong(f64),
}

impl AudioError {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(cause.into())
    }
}
