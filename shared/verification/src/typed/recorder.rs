//! Gets at the measurements behind verdicts, through the same windows that verification uses.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use saidso_types::{Failure, Hypothesis, Span};

use super::window::TypedWindow;
use super::{Measurements, TypedScorer};
use crate::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, SessionConfig, Window, verify_clip};

/// Measurements by the bits of the score that they got. A verdict's score then
/// names the window that won, when a hypothesis was weighed in several.
type Record = Arc<Mutex<HashMap<u64, Measurements>>>;

impl TypedScorer {
    /// For each hypothesis, what a calibration would weigh: `None` where the audio is silent.
    pub fn measure_clip(
        self: &Arc<Self>,
        config: SessionConfig,
        interleaved: &[f32],
        hypotheses: Vec<Hypothesis>,
    ) -> Result<Vec<Result<Option<Measurements>, Failure>>, Failure> {
        let record = Record::default();
        let recorder = Arc::new(Recorder { scorer: self.clone(), record: record.clone() });
        let verdicts = verify_clip(recorder, config, interleaved, hypotheses)?;
        let record = record.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(verdicts
            .into_iter()
            .map(|verdict| Ok(record.get(&verdict.outcome?.score.to_bits()).cloned()))
            .collect())
    }
}

struct Recorder {
    scorer: Arc<TypedScorer>,
    record: Record,
}

struct RecordedWindow {
    window: TypedWindow,
    record: Record,
}

impl Scorer for Recorder {
    fn description(&self) -> &Description {
        self.scorer.description()
    }

    fn admit(&self, term: &str, language: &str) -> Result<(), Failure> {
        self.scorer.admit(term, language)
    }

    fn prepare(self: Arc<Self>, window: Window<'_>) -> Box<dyn PreparedWindow> {
        Box::new(RecordedWindow {
            window: TypedWindow::new(self.scorer.clone(), window, None),
            record: self.record.clone(),
        })
    }
}

impl PreparedWindow for RecordedWindow {
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence> {
        let mut record = self.record.lock().unwrap_or_else(PoisonError::into_inner);
        let recorded = self.window.weigh_claims(claims).into_iter().map(|mut weighed| {
            if let Some(measurements) = weighed.measurements {
                // Clipped scores tie, so each moves up to a number of its own.
                let mut free = std::iter::successors(Some(weighed.evidence.score.next_up()), |score| {
                    Some(score.next_up())
                });
                weighed.evidence.score =
                    free.find(|score| !record.contains_key(&score.to_bits())).unwrap_or_default();
                record.insert(weighed.evidence.score.to_bits(), measurements);
            }
            weighed.evidence
        });
        recorded.collect()
    }

    fn search(&mut self, claims: &[Claim]) -> Vec<Hit> {
        self.window.search(claims)
    }

    fn heard(&self, span: Option<Span>) -> Option<String> {
        self.window.heard(span)
    }
}
