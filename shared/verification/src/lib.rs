//! Decides whether a term was really said.

mod scorer;

pub use scorer::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, Window};
