//! Verdicts, in both directions.

use saidso_proto::v1::{self, FailureReason};
use saidso_types::{Decision, Failure, FailureKind, Finding, Span, Verdict};

use super::{duration, seconds};

pub fn verdict_to_wire(verdict: Verdict) -> v1::Verdict {
    let Verdict { id, term, channel, outcome } = verdict;
    let echo = v1::Verdict { id, term, channel, ..Default::default() };
    match outcome {
        Ok(finding) => v1::Verdict {
            decision: match finding.decision {
                Decision::Accept => v1::Decision::Accept.into(),
                Decision::Reject => v1::Decision::Reject.into(),
            },
            probability: Some(finding.probability),
            score: Some(finding.score),
            start_offset: finding.span.map(|span| duration(span.start)),
            end_offset: finding.span.map(|span| duration(span.end)),
            no_speech: finding.no_speech,
            narrowband: finding.narrowband,
            matched: finding.matched,
            heard: finding.heard,
            model_version: finding.model_version,
            ..echo
        },
        Err(Failure { kind, message }) => {
            let reason = match kind {
                FailureKind::Invalid => FailureReason::Invalid,
                FailureKind::OutOfRange => FailureReason::OutOfRange,
                FailureKind::Expired => FailureReason::Expired,
                FailureKind::LimitExceeded => FailureReason::LimitExceeded,
                FailureKind::Internal => FailureReason::Internal,
            };
            let failure = Some(v1::Failure { reason: reason.into(), message });
            v1::Verdict { decision: v1::Decision::Error.into(), failure, ..echo }
        }
    }
}

pub fn verdict_from_wire(wire: v1::Verdict) -> Verdict {
    let decision = match wire.decision() {
        v1::Decision::Accept => Some(Decision::Accept),
        v1::Decision::Reject => Some(Decision::Reject),
        v1::Decision::Error | v1::Decision::Unspecified => None,
    };
    let outcome = match (decision, wire.probability, wire.score) {
        (Some(decision), Some(probability), Some(score)) => Ok(Finding {
            decision,
            probability,
            score,
            span: wire
                .start_offset
                .zip(wire.end_offset)
                .map(|(start, end)| Span::new(seconds(start), seconds(end))),
            no_speech: wire.no_speech,
            narrowband: wire.narrowband,
            matched: wire.matched,
            heard: wire.heard,
            measurements: Vec::new(),
            model_version: wire.model_version,
        }),
        _ => Err(failure_from_wire(wire.failure.unwrap_or_default())),
    };
    Verdict { id: wire.id, term: wire.term, channel: wire.channel, outcome }
}

fn failure_from_wire(wire: v1::Failure) -> Failure {
    let kind = match wire.reason() {
        FailureReason::Invalid => FailureKind::Invalid,
        FailureReason::OutOfRange => FailureKind::OutOfRange,
        FailureReason::Expired => FailureKind::Expired,
        FailureReason::LimitExceeded => FailureKind::LimitExceeded,
        FailureReason::Internal | FailureReason::Unspecified => FailureKind::Internal,
    };
    Failure::new(kind, wire.message)
}
