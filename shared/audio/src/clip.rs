//! Whole recordings in memory, for training.

use std::path::Path;

use crate::{AudioError, Decoder, SAMPLE_RATE, resample};

const LONGEST_CLIP_SECONDS: f64 = 3600.0;

/// One channel of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// At [`SAMPLE_RATE`].
    pub samples: Vec<f32>,
    /// The rate before resampling, which bounds the bandwidth.
    pub source_rate: u32,
}

/// Reads one channel, counted from 1, or the mean of them all. Refuses more than an hour.
pub fn read_clip(path: impl AsRef<Path>, channel: Option<u32>) -> Result<Clip, AudioError> {
    Decoder::open(path)?.into_clip(channel, LONGEST_CLIP_SECONDS)
}

impl Decoder {
    /// Decodes the rest of one channel, counted from 1, or of the mean of them all.
    pub fn into_clip(mut self, channel: Option<u32>, max_seconds: f64) -> Result<Clip, AudioError> {
        let format = self.format();
        let chosen = match channel {
            None => 0..format.channels as usize,
            Some(asked) if (1..=format.channels).contains(&asked) => asked as usize - 1..asked as usize,
            Some(asked) => return Err(AudioError::NoSuchChannel { asked, channels: format.channels }),
        };
        let mut mono = Vec::new();
        while let Some(block) = self.next_block()? {
            let frames = block.chunks_exact(format.channels as usize);
            mono.extend(frames.map(|frame| frame[chosen.clone()].iter().sum::<f32>() / chosen.len() as f32));
            if mono.len() as f64 > max_seconds * f64::from(format.sample_rate) {
                return Err(AudioError::TooLong(max_seconds));
            }
        }
        Ok(Clip { samples: resample(&mono, format.sample_rate), source_rate: format.sample_rate })
    }
}

impl Clip {
    /// The samples from `offset` seconds on, as far as `duration` and the clip reach.
    pub fn excerpt(&self, offset: f64, duration: Option<f64>) -> &[f32] {
        let index =
            |seconds: f64| ((seconds * f64::from(SAMPLE_RATE)).round() as usize).min(self.samples.len());
        let end = duration.map_or(self.samples.len(), |duration| index(offset + duration));
        &self.samples[index(offset).min(end)..end]
    }
}
