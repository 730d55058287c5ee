/// A recogniser's claim that a term was said, as the caller gave it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hypothesis {
    /// Echoed in the verdict.
    pub id: String,
    pub term: String,
    /// Times are hints, in seconds. One alone marks a point; with neither, the
    /// term may be anywhere in the clip or the current utterance.
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// Counts from 1.
    pub channel: Option<u32>,
    /// The recogniser's own score, on whatever scale it uses.
    pub upstream_score: Option<f64>,
    /// Other ways to write the term.
    pub spellings: Vec<String>,
    /// Terms that this one must beat.
    pub rivals: Vec<String>,
    pub prior: Option<f64>,
    pub threshold: Option<f64>,
}
