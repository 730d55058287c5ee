//! Decides whether a term was really said.

mod decision;
mod scorer;
mod session;

pub use scorer::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, Window};
pub use session::{
    Completion, Job, LONGEST_WAIT_SECONDS, Progress, Session, SessionConfig, SessionLimits, WindowCache,
    verify_clip,
};
