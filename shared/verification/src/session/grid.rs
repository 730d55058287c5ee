//! Cuts utterances into windows.
//!
//! Each utterance is divided into cells from its start. A cell's window is the
//! cell with some context on each side. Nothing here depends on how the audio
//! was chunked or on what else is being verified, and a stream that resumes at
//! the start of a cell gets the same grid as the stream that it replaces.

use std::ops::Range;

use saidso_audio::timeline::{Frame, Timeline, Utterance};
use saidso_types::Span;

const CELL_SECONDS: f64 = 6.0;
/// Context comes in whole steps, so that phrases of like length share a window.
const CONTEXT_STEP_SECONDS: f64 = 1.25;
const MAX_CONTEXT_STEPS: f64 = 4.0;
/// The least context that a term keeps on each side.
const MARGIN_SECONDS: f64 = 0.5;

/// The most audio that must follow the midpoint of a hint of up to 1.5 s before it is judged.
pub const LONGEST_WAIT_SECONDS: f64 = CELL_SECONDS + CONTEXT_STEP_SECONDS;
pub(super) const LONGEST_WINDOW_SECONDS: f64 = CELL_SECONDS + 2.0 * MAX_CONTEXT_STEPS * CONTEXT_STEP_SECONDS;
/// The longest hint that is sure to fit in one window.
pub(super) const LONGEST_HINT_SECONDS: f64 =
    2.0 * (MAX_CONTEXT_STEPS * CONTEXT_STEP_SECONDS - MARGIN_SECONDS);

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub utterance: Utterance,
    /// The frames that this cell answers for.
    pub core: Range<Frame>,
    pub window: Range<Frame>,
}

impl Cell {
    pub fn ends_utterance(&self) -> bool {
        !self.utterance.open && self.core.end == self.utterance.end
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub sample_rate: u32,
}

impl Grid {
    pub fn frames(self, seconds: f64) -> Frame {
        (seconds * f64::from(self.sample_rate)).round() as Frame
    }

    pub fn seconds(self, frames: Frame) -> f64 {
        frames as f64 / f64::from(self.sample_rate)
    }

    pub fn span(self, frames: &Range<Frame>) -> Span {
        Span::new(self.seconds(frames.start), self.seconds(frames.end))
    }

    /// The start of the cell that holds `position`.
    pub fn floor(self, utterance: Utterance, position: Frame) -> Frame {
        let cell = self.frames(CELL_SECONDS);
        utterance.start + (position - utterance.start).max(0) / cell * cell
    }

    /// The cell that holds `position`, once all of its window has arrived.
    /// `overhang` says how far, in frames, a term may stick out of a given core.
    pub fn cell(
        self,
        utterance: Utterance,
        position: Frame,
        overhang: impl FnOnce(&Range<Frame>) -> Frame,
    ) -> Option<Cell> {
        let (length, step) = (self.frames(CELL_SECONDS), self.frames(CONTEXT_STEP_SECONDS));
        let mut start = self.floor(utterance, position);
        // A remainder that the cell before already sees as context belongs to that cell.
        let is_remainder = |from: Frame| !utterance.open && utterance.end < from + step;
        if start > utterance.start && is_remainder(start) {
            start -= length;
        }
        let core = start..if is_remainder(start + length) { utterance.end } else { start + length };

        let needed = (self.seconds(overhang(&core)) + MARGIN_SECONDS) / CONTEXT_STEP_SECONDS;
        let context = step * needed.ceil().clamp(1.0, MAX_CONTEXT_STEPS) as Frame;
        if utterance.open && utterance.end < core.end + context {
            return None;
        }
        let window = (core.start - context).max(utterance.start)..(core.end + context).min(utterance.end);
        Some(Cell { utterance, core, window })
    }

    /// The first cell that ends after `cursor`, once its window has arrived.
    pub fn next_cell(self, timeline: &Timeline, cursor: Frame, overhang: Frame) -> Option<Cell> {
        let utterance = timeline.utterances().find(|utterance| utterance.end > cursor)?;
        self.cell(utterance, cursor, |_| overhang)
    }
}
