//! What a session is told before any audio.

use saidso_types::{Failure, Hypothesis};

/// Thirty years: far beyond any stream, and far within a frame counter.
pub(super) const MAX_SECONDS: f64 = 1e9;

#[derive(Clone, Debug, PartialEq)]
pub struct SessionConfig {
    pub sample_rate: u32,
    pub channels: u32,
    /// The channel, from 1, of hypotheses that name none. Without it they take the best of all channels.
    pub channel: Option<u32>,
    pub language: String,
    pub prior: f64,
    pub threshold: f64,
    pub include_heard: bool,
    /// The time of the first sample, in seconds.
    pub start_offset: f64,
    /// How many seconds of audio back a hypothesis may point.
    pub history: f64,
    /// Terms to search for. Their times are ignored.
    pub watch: Vec<Hypothesis>,
    /// Hits before this time are not wanted, because an earlier stream reported them.
    pub watch_from: f64,
    pub limits: SessionLimits,
}

/// Past one of these, a hypothesis fails alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionLimits {
    /// Also bounds each spelling and rival.
    pub max_term_chars: usize,
    /// Hypotheses without a verdict.
    pub max_pending: usize,
}

impl SessionLimits {
    /// Spellings and rivals together, on one hypothesis.
    pub const MAX_ALTERNATIVES: usize = 64;
    /// Room for a file name and a counter.
    pub const MAX_ID_BYTES: usize = 1024;
}

impl SessionConfig {
    pub fn new(sample_rate: u32, channels: u32) -> Self {
        Self {
            sample_rate,
            channels,
            channel: None,
            language: "en".into(),
            prior: 0.5,
            threshold: 0.5,
            include_heard: false,
            start_offset: 0.0,
            history: 60.0,
            watch: Vec::new(),
            watch_from: 0.0,
            limits: SessionLimits { max_term_chars: 200, max_pending: usize::MAX },
        }
    }

    pub(super) fn check(&self) -> Result<(), Failure> {
        if self.sample_rate == 0 || self.channels == 0 {
            return Err(Failure::invalid("the audio needs a sample rate and at least one channel"));
        }
        self.check_channel(self.channel)?;
        for (name, seconds) in
            [("start offset", self.start_offset), ("history", self.history), ("watch start", self.watch_from)]
        {
            check_seconds(name, seconds)?;
        }
        crate::decision::DecisionRule::new(self.prior, self.threshold).map(drop)
    }

    pub(super) fn check_channel(&self, channel: Option<u32>) -> Result<(), Failure> {
        match channel {
            Some(channel) if !(1..=self.channels).contains(&channel) => Err(Failure::invalid(format!(
                "there is no channel {channel}: channels count from 1, and the audio has {}",
                self.channels
            ))),
            _ => Ok(()),
        }
    }
}

pub(super) fn check_seconds(name: &str, seconds: f64) -> Result<(), Failure> {
    if (0.0..=MAX_SECONDS).contains(&seconds) {
        return Ok(());
    }
    Err(Failure::invalid(format!("the {name} must be from 0 to {MAX_SECONDS} seconds, not {seconds}")))
}
