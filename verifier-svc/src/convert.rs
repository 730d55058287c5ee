//! Between the contract's messages and the domain's types.

mod config;
mod verdict;

pub(crate) use config::{bad_audio, check_raw_start, config_to_wire, raw_audio, session_config};
use saidso_proto::v1;
use saidso_types::Hypothesis;
pub use verdict::{verdict_from_wire, verdict_to_wire};

pub fn seconds(duration: prost_types::Duration) -> f64 {
    duration.seconds as f64 + f64::from(duration.nanos) / 1e9
}

/// A time that is not a number becomes one that any server refuses.
pub fn duration(seconds: f64) -> prost_types::Duration {
    let whole = if seconds.is_nan() { i64::MAX } else { seconds as i64 };
    prost_types::Duration { seconds: whole, nanos: (seconds.fract() * 1e9).round() as i32 }.normalized()
}

pub fn hypothesis_from_wire(wire: v1::Hypothesis) -> Hypothesis {
    Hypothesis {
        id: wire.id,
        term: wire.term,
        start: wire.start_offset.map(seconds),
        end: wire.end_offset.map(seconds),
        channel: Some(wire.channel).filter(|&channel| channel != 0),
        upstream_score: wire.upstream_score,
        spellings: wire.spellings,
        rivals: wire.rivals,
        prior: wire.prior,
        threshold: wire.threshold,
    }
}

pub fn hypothesis_to_wire(hypothesis: Hypothesis) -> v1::Hypothesis {
    v1::Hypothesis {
        id: hypothesis.id,
        term: hypothesis.term,
        start_offset: hypothesis.start.map(duration),
        end_offset: hypothesis.end.map(duration),
        channel: hypothesis.channel.unwrap_or(0),
        upstream_score: hypothesis.upstream_score,
        spellings: hypothesis.spellings,
        rivals: hypothesis.rivals,
        prior: hypothesis.prior,
        threshold: hypothesis.threshold,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_their_sample_after_a_month() {
        for frame in [0_i64, 1, -7, 44_099, 44_100 * 86_400 * 30 + 1] {
            assert_eq!((seconds(duration(frame as f64 / 44_100.0)) * 44_100.0).round() as i64, frame);
        }
        assert_eq!(duration(0.999_999_999_9), prost_types::Duration { seconds: 1, nanos: 0 });
    }
}
