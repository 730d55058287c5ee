//! Transcripts, hypotheses, term lists and manifests, as other tools write them and as people save them.
//!
//! Each `read_*` function takes a path, or `-` for standard input, and tells the
//! format from the content. Each `parse_*` function does the same for a [`Document`].

mod atomic;
mod corpus;
mod document;
mod error;
mod hits;
mod hypotheses;
mod json;
mod keyword_search;
mod language;
mod number;
mod table;
mod terms;
mod transcript;
mod trials;

pub use atomic::{AtomicFile, write_atomically};
pub use corpus::{Corpus, Excerpt, files_under, parse_manifest, read_corpus};
pub use document::{Document, read_text, recording_name};
pub use error::FormatError;
pub use hits::{Hit, write_ctm, write_kwslist};
pub use hypotheses::{Claimed, Recognised, parse_hypotheses, read_hypotheses};
pub use keyword_search::{ScoredExcerpt, read_ecf};
pub use number::parse_seconds;
pub use table::{Column, Row, Table, guard_cell};
pub use terms::{Term, doubtful_terms, parse_terms, read_terms};
pub use transcript::{Utterance, Word, parse_transcript, read_transcript};
pub use trials::{Trial, read_labels, read_trials};
