//! Where in a window someone speaks, and the times of tokens that follow from it.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::FRAME_RATE;

use super::phone_head::PhoneFrame;

/// A longer silence splits the frames that time warping gave a token.
const PAUSE_FRAMES: usize = 12;
/// Twice as fast as most people speak.
const FEWEST_FRAMES_A_LETTER: f32 = 1.5;

pub(super) struct Speech {
    /// The frames that hold speech, or all of them where that is not known.
    spoken: Vec<usize>,
    frame_count: usize,
    is_known: bool,
}

impl Speech {
    /// `phones` is empty if the model has no phone head.
    pub fn new(frame_count: usize, phones: &[PhoneFrame]) -> Self {
        let is_spoken = |frame: &usize| phones.get(*frame).is_none_or(|frame| frame.is_speech);
        Self {
            spoken: (0..frame_count).filter(is_spoken).collect(),
            frame_count,
            is_known: !phones.is_empty(),
        }
    }

    pub fn frame_count(&self) -> usize {
        self.frame_count
    }

    /// The seconds of speech from a frame on, if that is known.
    pub fn seconds_from(&self, frame: usize) -> Option<f64> {
        self.is_known.then(|| seconds(self.within(frame..self.frame_count).len()))
    }

    /// The seconds of speech between two times, if that is known.
    pub fn seconds_between(&self, start: f64, end: f64) -> Option<f64> {
        let frame = |time: f64| (time * FRAME_RATE) as usize;
        self.is_known.then(|| seconds(self.within(frame(start)..frame(end)).len()))
    }

    /// The time of each token, from the frames at which time warping starts them and at which the last ends.
    pub fn spans(&self, mut starts: Vec<usize>, end: usize, texts: &[&[u8]]) -> Vec<Span> {
        // Warping often crowds the last words into the final frames, so each takes room from those before it.
        starts.push(end);
        for (index, text) in texts.iter().enumerate().rev() {
            let letters = text.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).count();
            let (before, next) = (self.within(0..starts[index + 1]), starts[index + 1]);
            let room = (letters as f32 * FEWEST_FRAMES_A_LETTER) as usize;
            let latest = before.get(before.len().saturating_sub(room)).copied().unwrap_or(next);
            starts[index] = starts[index].min(latest);
        }
        starts.windows(2).map(|pair| self.longest_burst(pair[0]..pair[1])).collect()
    }

    /// Time warping gives every frame to some token, pauses too.
    fn longest_burst(&self, frames: Range<usize>) -> Span {
        let bursts = self.within(frames.clone()).chunk_by(|a, b| b - a <= PAUSE_FRAMES);
        let frames = bursts
            .max_by_key(|burst| burst.len())
            .map_or(frames, |burst| burst[0]..burst[burst.len() - 1] + 1);
        Span::new(seconds(frames.start), seconds(frames.end))
    }

    fn within(&self, frames: Range<usize>) -> &[usize] {
        let place = |frame: usize| self.spoken.partition_point(|&spoken| spoken < frame);
        &self.spoken[place(frames.start)..place(frames.end.max(frames.start))]
    }
}

pub(super) fn seconds(frames: usize) -> f64 {
    frames as f64 / FRAME_RATE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_crowded_into_the_final_silence_moves_back_into_the_speech() {
        let speech = Speech { spoken: (10..60).collect(), frame_count: 100, is_known: true };
        let spans = speech.spans(vec![0, 98, 99], 100, &[b" so", b" good", b""]);
        assert_eq!(spans[..2], [Span::new(0.2, 1.08), Span::new(1.08, 1.2)]);
    }
}
