/// A stretch of audio, in seconds from the start of whatever holds it.
///
/// An `f64` resolves single samples for thousands of years of audio.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub fn new(start: f64, end: f64) -> Self {
        Self { start, end }
    }

    pub fn duration(self) -> f64 {
        self.end - self.start
    }

    pub fn midpoint(self) -> f64 {
        self.start.midpoint(self.end)
    }

    pub fn shifted(self, seconds: f64) -> Self {
        Self::new(self.start + seconds, self.end + seconds)
    }

    /// The time between two spans, or zero where they touch or overlap.
    pub fn gap_to(self, other: Self) -> f64 {
        (self.start - other.end).max(other.start - self.end).max(0.0)
    }
}
