//! The nouns that saidso's crates share.

mod hypothesis;
mod span;
mod verdict;

pub use hypothesis::Hypothesis;
pub use span::Span;
pub use verdict::{Decision, Failure, FailureKind, Finding, Verdict};
