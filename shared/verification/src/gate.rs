//! Where a hint lets a term lie.

use saidso_types::Span;

/// How far, in seconds, a term may be from a hint that has no length. Hints may be 0.3 s off.
const SLACK: f64 = 0.45;
/// A hint with a length still overlaps its term when it is off, so it needs less slack.
const MOST_SLACK_SAVED: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub earliest_end: f64,
    pub latest_start: f64,
}

impl Gate {
    pub fn new(hint: Option<Span>) -> Self {
        let hint = hint.unwrap_or(Span::new(0.0, f64::from(u16::MAX)));
        let slack = SLACK - (hint.duration() / 2.0).min(MOST_SLACK_SAVED);
        Self { earliest_end: hint.start - slack, latest_start: hint.end + slack }
    }

    /// For a place that was measured, not hinted: the term must reach its middle half.
    pub fn within(span: Span) -> Self {
        let quarter = span.duration() / 4.0;
        Self { earliest_end: span.start + quarter, latest_start: span.end - quarter }
    }

    pub fn admits(self, span: Span) -> bool {
        span.start <= self.latest_start && span.end >= self.earliest_end
    }
}
