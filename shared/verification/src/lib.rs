//! Decides whether a term was really said.

pub mod calibration;
mod decision;
mod gate;
pub mod packs;
mod scorer;
mod session;
mod typed;

pub use saidso_whisper::on_two_threads;
pub use scorer::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, Window};
pub use session::{
    Completion, Job, LONGEST_WAIT_SECONDS, Progress, Session, SessionConfig, SessionLimits, WindowCache,
    verify_clip,
};
pub use typed::{Calibration, DEFAULT_MODEL, LabelledList, TypedError, TypedScorer};
