//! Counts audio and answers for Prometheus.

use std::sync::atomic::{AtomicU64, Ordering};

use saidso_types::{Decision, Verdict};

/// Counters hold whole numbers, and audio comes in hundredths of a second.
static AUDIO_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

pub(crate) fn audio(seconds: f64) {
    let added = (seconds * 1e6).round() as u64;
    let before = AUDIO_MICROSECONDS.fetch_add(added, Ordering::Relaxed);
    let whole_seconds = (before + added) / 1_000_000 - before / 1_000_000;
    if whole_seconds > 0 {
        metrics::counter!("saidso_audio_seconds_total").increment(whole_seconds);
    }
}

/// `model` must be one of the server's own names, never a caller's text.
pub(crate) fn answers(counter: &'static str, model: &str, answers: &[(usize, Verdict)]) {
    for (_, verdict) in answers {
        let decision = match &verdict.outcome {
            Ok(finding) if finding.decision == Decision::Accept => "accept",
            Ok(_) => "reject",
            Err(_) => "error",
        };
        metrics::counter!(counter, "model" => model.to_owned(), "decision" => decision).increment(1);
    }
}
