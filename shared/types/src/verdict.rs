use crate::Span;

/// The one answer that each hypothesis gets.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub id: String,
    pub term: String,
    /// Counts from 1.
    pub channel: u32,
    pub outcome: Result<Finding, Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Accept,
    Reject,
}

/// What the audio says about a hypothesis.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub decision: Decision,
    /// The posterior at the caller's prior.
    pub probability: f64,
    /// A calibrated natural-log likelihood ratio.
    pub score: f64,
    /// Where the term fits best, on the caller's clock.
    pub span: Option<Span>,
    pub no_speech: bool,
    /// The audio was recorded at a telephone's sample rate.
    pub narrowband: bool,
    /// The spelling or reading of the term that fitted best.
    pub matched: Option<String>,
    /// The words around the term. Only on request: they can hold card numbers.
    pub heard: Option<String>,
    /// What a calibration is fitted on. It is not sent over the wire, and is empty for silence and for packs.
    pub measurements: Vec<f32>,
    pub model_version: String,
}

/// Why one hypothesis could not be judged. It never affects another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The term, or another field of the hypothesis, is unusable.
    Invalid,
    /// The times lie outside the audio.
    OutOfRange,
    /// The audio has left the stream's history.
    Expired,
    /// The hypothesis is too large, or too many are waiting.
    LimitExceeded,
    /// A fault of ours.
    Internal,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Invalid, message)
    }
}
