//! The recent audio of a stream, on the stream's own clock.

mod tape;

use std::collections::VecDeque;
use std::ops::Range;

pub use tape::Excerpt;
use tape::Tape;

/// A place on a stream's clock, in frames at the stream's sample rate.
pub type Frame = i64;

/// Utterances of a few samples each would otherwise outweigh their audio.
const MAX_UTTERANCES: usize = 1024;

/// An unbroken stretch of audio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utterance {
    pub start: Frame,
    pub end: Frame,
    /// More audio may yet be added to it.
    pub open: bool,
    /// Where it starts on the tape, which leaves out the gaps.
    on_tape: Frame,
}

/// A series of utterances, of which the last is open and may be empty.
#[derive(Debug)]
pub struct Timeline {
    tape: Tape,
    ended: VecDeque<Utterance>,
    current: Utterance,
    horizon: Frame,
}

impl Timeline {
    pub fn new(channels: usize, start: Frame) -> Self {
        Self {
            tape: Tape::new(channels),
            ended: VecDeque::new(),
            current: Utterance { start, end: start, open: true, on_tape: 0 },
            horizon: start,
        }
    }

    /// Where the next frame will go.
    pub fn now(&self) -> Frame {
        self.current.end
    }

    /// The earliest frame that is still kept.
    pub fn horizon(&self) -> Frame {
        self.horizon
    }

    pub fn current(&self) -> Utterance {
        self.current
    }

    pub fn last_ended(&self) -> Option<Utterance> {
        self.ended.back().copied()
    }

    /// The utterances of which something is still kept, oldest first.
    pub fn utterances(&self) -> impl Iterator<Item = Utterance> {
        self.ended.iter().copied().chain([self.current])
    }

    /// Adds interleaved samples. A partial frame counts once the rest has come.
    pub fn push(&mut self, samples: &[f32]) {
        self.tape.push(samples);
        self.current.end = self.current.start + self.tape.frames() - self.current.on_tape;
    }

    /// Ends the current utterance, and starts the next `gap` frames later.
    pub fn end_utterance(&mut self, gap: Frame) {
        if self.current.end > self.current.start {
            self.ended.push_back(Utterance { open: false, ..self.current });
        }
        let start = self.current.end + gap;
        self.current = Utterance { start, end: start, open: true, on_tape: self.tape.frames() };
    }

    /// Part of an utterance, unless some of it has been forgotten.
    pub fn excerpt(&self, utterance: Utterance, frames: Range<Frame>) -> Option<Excerpt> {
        let shift = utterance.on_tape - utterance.start;
        (frames.start >= self.horizon).then(|| self.tape.excerpt(frames.start + shift..frames.end + shift))
    }

    /// Forgets all but the last `frames` of audio. Gaps do not count, so a long hold forgets nothing.
    pub fn keep_last(&mut self, frames: Frame) {
        let floor = self.tape.frames() - frames;
        while let Some(&oldest) = self.ended.front()
            && (oldest.on_tape + oldest.end - oldest.start <= floor || self.ended.len() > MAX_UTTERANCES)
        {
            self.ended.pop_front();
            self.horizon = self.ended.front().unwrap_or(&self.current).start;
        }
        let oldest = self.ended.front().unwrap_or(&self.current);
        if floor > oldest.on_tape {
            self.horizon = oldest.start + floor - oldest.on_tape;
        }
        self.tape.release_before(floor.max(oldest.on_tape));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(values: Range<i16>) -> Vec<f32> {
        values.map(|value| f32::from(value) / 32768.0).collect()
    }

    #[test]
    fn excerpts_follow_the_clock_across_a_gap() {
        let mut timeline = Timeline::new(1, 100);
        timeline.push(&ramp(0..10_000));
        timeline.end_utterance(1_000_000);
        timeline.push(&ramp(10_000..30_000));
        let excerpt = timeline.excerpt(timeline.current(), 1_010_105..1_025_100).unwrap();
        assert_eq!(excerpt.channel(0), ramp(10_005..25_000));
    }

    #[test]
    fn channels_stay_apart_when_a_frame_is_split() {
        let mut timeline = Timeline::new(3, 0);
        ramp(0..30_000).chunks(1001).for_each(|chunk| timeline.push(chunk));
        let excerpt = timeline.excerpt(timeline.current(), 0..10_000).unwrap();
        assert_eq!(excerpt.channel(2), ramp(2..30_000).into_iter().step_by(3).collect::<Vec<_>>());
        assert!(!excerpt.channels_match(0, 1));
    }

    #[test]
    fn forgetting_spares_excerpts_already_taken() {
        let mut timeline = Timeline::new(1, 0);
        timeline.push(&ramp(0..30_000));
        let early = timeline.excerpt(timeline.current(), 0..10).unwrap();
        timeline.keep_last(1_000);
        assert_eq!(timeline.horizon(), 29_000);
        assert!(timeline.excerpt(timeline.current(), 28_999..30_000).is_none());
        assert_eq!(early.channel(0), ramp(0..10));
    }

    #[test]
    fn a_flood_of_tiny_utterances_is_bounded() {
        let mut timeline = Timeline::new(1, 0);
        for _ in 0..10 * MAX_UTTERANCES {
            timeline.push(&[0.0]);
            timeline.end_utterance(0);
            timeline.keep_last(1_000_000);
        }
        assert_eq!(timeline.utterances().count(), MAX_UTTERANCES + 1);
    }
}
