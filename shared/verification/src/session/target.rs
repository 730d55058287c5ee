//! Finds the cells that a hypothesis's times point to.

use std::ops::Range;

use saidso_audio::timeline::{Frame, Timeline};
use saidso_types::{Failure, FailureKind, Hypothesis};

use super::Setting;
use super::config::MAX_SECONDS;
use super::grid::{Cell, Grid, LONGEST_HINT_SECONDS};

/// Times are hints, so one that misses the audio by this little still counts.
const HINT_TOLERANCE_SECONDS: f64 = 0.35;

/// What is known about a stream at one moment.
#[derive(Clone, Copy)]
pub(super) struct Stream<'a> {
    pub timeline: &'a Timeline,
    pub grid: Grid,
    pub origin: Frame,
    pub finished: bool,
}

impl<'a> Stream<'a> {
    pub fn new(timeline: &'a Timeline, setting: &Setting, finished: bool) -> Self {
        let grid = setting.grid;
        Self { timeline, grid, origin: grid.frames(setting.config.start_offset), finished }
    }
}

pub(super) enum Step {
    Visit(Cell),
    Wait,
    Done,
}

/// The audio that one hypothesis has yet to visit.
#[derive(Debug)]
pub(super) struct Target {
    pub hint: Option<Range<Frame>>,
    /// Nothing can happen until the stream's clock passes this.
    pub cursor: Frame,
    /// By when the term will have been said, if it is.
    pub heard_by: Frame,
    extent: Extent,
    /// How long the term may take, in frames, where the hint does not say.
    spoken: Frame,
    visited: bool,
}

#[derive(Debug)]
enum Extent {
    /// The one cell that holds the cursor.
    Point,
    /// Every cell that starts before this frame.
    Until(Frame),
    /// Every cell of an utterance whose end is not yet known.
    Utterance,
}

impl Target {
    pub fn new(hypothesis: &Hypothesis, spoken_seconds: f64, stream: Stream<'_>) -> Result<Self, Failure> {
        let grid = stream.grid;
        let hint = match (hypothesis.start.or(hypothesis.end), hypothesis.end.or(hypothesis.start)) {
            (Some(start), Some(end)) => Some(checked_hint(start, end, grid)?),
            _ => None,
        };
        let (cursor, extent) = match &hint {
            None => (stream.timeline.current().start, Extent::Utterance),
            Some(hint) if hint.end - hint.start > grid.frames(LONGEST_HINT_SECONDS) => {
                (hint.start.max(stream.origin), Extent::Until(hint.end))
            }
            Some(hint) => (hint.start.midpoint(hint.end), Extent::Point),
        };
        let spoken = grid.frames(spoken_seconds);
        let heard_by = match &hint {
            None => Frame::MAX,
            // A recogniser that reports a word after the fact has heard all of it.
            Some(hint) if hint.end <= stream.timeline.now() => hint.end,
            Some(hint) => hint.end.max(hint.start + spoken) + grid.frames(HINT_TOLERANCE_SECONDS),
        };
        Ok(Self { hint, cursor, heard_by, extent, spoken, visited: false })
    }

    /// Binds a hypothesis without times to the utterance that has just ended.
    pub fn bind(&mut self, utterance: Range<Frame>) {
        if let Extent::Utterance = self.extent {
            self.extent = Extent::Until(utterance.end);
            if !self.visited {
                self.cursor = utterance.start;
            }
        }
    }

    pub fn step(&mut self, stream: Stream<'_>) -> Result<Step, Failure> {
        let step = match self.extent {
            Extent::Point if self.visited => Step::Done,
            Extent::Point => self.find_point(stream)?,
            Extent::Until(end) => self.sweep(stream, end)?,
            Extent::Utterance => self.sweep(stream, Frame::MAX)?,
        };
        if let Step::Visit(cell) = &step {
            self.visited = true;
            self.cursor = cell.core.end;
        }
        Ok(step)
    }

    fn find_point(&self, stream: Stream<'_>) -> Result<Step, Failure> {
        let Stream { timeline, grid, finished, .. } = stream;
        let (point, hint) = (self.cursor, self.hint.clone().unwrap_or_default());
        if point >= timeline.now() && !finished {
            return Ok(Step::Wait);
        }
        let nearest = timeline
            .utterances()
            .filter(|utterance| !(finished && utterance.open))
            .min_by_key(|utterance| (utterance.start - point).max(point + 1 - utterance.end).max(0))
            .filter(|utterance| {
                let miss = (utterance.start - hint.end).max(hint.start - utterance.end);
                miss <= grid.frames(HINT_TOLERANCE_SECONDS)
            })
            .ok_or_else(|| self.missed(stream))?;
        let term = if hint.is_empty() { point - self.spoken..point + self.spoken } else { hint };
        let term = term.start.max(nearest.start)..term.end;
        let overhang = |core: &Range<Frame>| (core.start - term.start).max(term.end - core.end);
        Ok(grid.cell(nearest, point.min(nearest.end - 1), overhang).map_or(Step::Wait, Step::Visit))
    }

    fn sweep(&self, stream: Stream<'_>, end: Frame) -> Result<Step, Failure> {
        let Stream { timeline, grid, finished, .. } = stream;
        if !self.visited && self.cursor < timeline.horizon() {
            return Err(expired(stream));
        }
        let next_audio = timeline.utterances().find(|utterance| utterance.end > self.cursor);
        let exhausted = match next_audio {
            Some(utterance) => self.cursor.max(utterance.start) >= end || (finished && utterance.open),
            None => self.cursor >= end || finished,
        };
        match (exhausted, self.visited) {
            (true, true) => Ok(Step::Done),
            (true, false) => Err(self.missed(stream)),
            _ => Ok(grid.next_cell(timeline, self.cursor, self.spoken / 2).map_or(Step::Wait, Step::Visit)),
        }
    }

    /// Says why there is no audio at the hint.
    fn missed(&self, stream: Stream<'_>) -> Failure {
        let Some(hint) = &self.hint else {
            return Failure::new(FailureKind::OutOfRange, "there is no audio to judge");
        };
        if (0..stream.timeline.horizon()).contains(&self.cursor) {
            return expired(stream);
        }
        let times = stream.grid.span(hint);
        let audio = stream.grid.span(&(stream.origin..stream.timeline.now()));
        let place = if (audio.start..audio.end).contains(&times.midpoint()) {
            "in a gap in the audio".to_owned()
        } else {
            format!("outside the audio, which runs from {:.2} to {:.2} s", audio.start, audio.end)
        };
        let message = format!("the times {:.2} to {:.2} s lie {place}", times.start, times.end);
        Failure::new(FailureKind::OutOfRange, message)
    }
}

pub(super) fn expired(stream: Stream<'_>) -> Failure {
    let horizon = stream.grid.seconds(stream.timeline.horizon());
    let message = format!("the audio has expired: the stream's history now starts at {horizon:.2} s");
    Failure::new(FailureKind::Expired, message)
}

fn checked_hint(start: f64, end: f64, grid: Grid) -> Result<Range<Frame>, Failure> {
    if !(start.abs() <= MAX_SECONDS && end.abs() <= MAX_SECONDS) {
        return Err(Failure::invalid(format!(
            "the times {start} and {end} are not seconds from the start of the audio"
        )));
    }
    if end < start {
        return Err(Failure::invalid(format!("the end, {end} s, is before the start, {start} s")));
    }
    Ok(grid.frames(start)..grid.frames(end))
}
