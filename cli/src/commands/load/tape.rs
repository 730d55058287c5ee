//! The speech that a load test plays, in memory.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use prost::bytes::Bytes;
use saidso_audio::{SAMPLE_RATE, read_clip, to_16_bits};
use saidso_formats::read_trials;
use saidso_proto::v1;
use saidso_types::{Hypothesis, Span};
use saidso_verifier_svc::convert::duration;

use crate::sample;

const LONGEST_SECONDS: f64 = 600.0;
const BYTES_PER_SECOND: f64 = 2.0 * SAMPLE_RATE as f64;

pub struct Tape {
    /// Never empty.
    pub clips: Vec<Clip>,
    pub language: Option<String>,
}

pub struct Clip {
    /// One channel of 16-bit samples at 16 kHz.
    pub audio: Bytes,
    /// Never empty.
    pub claims: Vec<Claim>,
}

#[derive(Clone)]
pub struct Claim {
    term: String,
    pub span: Span,
}

pub fn seconds(bytes: usize) -> f64 {
    bytes as f64 / BYTES_PER_SECOND
}

/// Always a whole number of samples.
pub fn bytes(seconds: f64) -> usize {
    (seconds * BYTES_PER_SECOND) as usize & !1
}

impl Tape {
    pub fn sample() -> Result<Self> {
        let samples = sample::audio()?.into_clip(None, LONGEST_SECONDS)?.samples;
        Ok(Self { clips: vec![Clip::new(&samples, sample::hits()?)], language: None })
    }

    pub fn from_trials(path: &Path) -> Result<Self> {
        let trials = read_trials(path)?;
        let (mut clips, mut length) = (Vec::new(), 0.0);
        for trials in trials.chunk_by(|a, b| a.audio == b.audio) {
            let audio = &trials[0].audio;
            let samples = read_clip(audio, None).with_context(|| audio.display().to_string())?.samples;
            let hypotheses = trials.iter().map(|trial| trial.hypothesis.clone()).collect::<Result<_, _>>()?;
            let clip = Clip::new(&samples, hypotheses);
            length += seconds(clip.audio.len());
            clips.push(clip);
            if length >= LONGEST_SECONDS {
                break;
            }
        }
        ensure!(length > 0.0, "{} lists no audio", path.display());
        Ok(Self { clips, language: trials[0].language.clone() })
    }
}

impl Clip {
    fn new(samples: &[f32], hypotheses: Vec<Hypothesis>) -> Self {
        let audio: Bytes = samples.iter().flat_map(|&sample| to_16_bits(sample).to_le_bytes()).collect();
        let whole = Span::new(0.0, seconds(audio.len()));
        let claims = hypotheses.into_iter().map(|Hypothesis { term, start, end, .. }| Claim {
            term,
            span: start.or(end).zip(end.or(start)).map_or(whole, |(start, end)| Span::new(start, end)),
        });
        Self { claims: claims.collect(), audio }
    }
}

impl Claim {
    pub fn shifted(&self, seconds: f64) -> Self {
        Self { term: self.term.clone(), span: self.span.shifted(seconds) }
    }

    pub fn into_hypothesis(self, id: String) -> v1::Hypothesis {
        let [start_offset, end_offset] = [self.span.start, self.span.end].map(|time| Some(duration(time)));
        v1::Hypothesis { id, term: self.term, start_offset, end_offset, ..Default::default() }
    }
}
