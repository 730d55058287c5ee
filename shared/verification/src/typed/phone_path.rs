//! A term's phones laid over the phone head's frames, by the Viterbi algorithm.

use std::ops::Range;

use saidso_types::Span;
use saidso_whisper::FRAME_RATE;

use super::gate::Gate;
use super::phone_head::{PhoneFrame, SILENCE};
use super::sounds::Sound;

/// The log penalty for passing over half a phone, as fast speech does.
const SKIP: f32 = -2.0;
/// Bounds how far from the hint the search looks.
const LONGEST_SOUND_SECONDS: f64 = 0.3;

/// How well the best path fits. All but the lengths are log ratios or probabilities, at most zero.
#[derive(Clone, Debug)]
pub(super) struct PhonePath {
    /// Against the free phone loop, word edges included.
    pub total: f32,
    pub phones: usize,
    pub frames: usize,
    pub worst_phone: f32,
    /// The lowest and the mean of the phones' fits a frame.
    pub worst_rate: f32,
    pub mean_rate: f32,
    pub clarity: f32,
    pub edges: [f32; 2],
    pub span: Span,
}

/// The head's states for one way of saying a term, with a pause allowed between words.
pub(super) fn states(sounds: &[Sound]) -> Option<Vec<usize>> {
    let of_sound = |sound: &Sound| match sound {
        Sound::Phone(phone) => Some(vec![2 * phone.index(), 2 * phone.index() + 1]),
        Sound::Gap => Some(vec![SILENCE]),
        Sound::Letter(_) => None,
    };
    Some(sounds.iter().map(of_sound).collect::<Option<Vec<_>>>()?.concat())
}

pub(super) fn best_path(ways: &[Vec<usize>], frames: &[PhoneFrame], gate: Gate) -> Option<PhonePath> {
    let paths = ways.iter().filter_map(|states| {
        let trellis = Trellis::new(states, frames, gate);
        let ends = trellis.endings().filter(|&(last, _)| seconds(last + 1) >= gate.earliest_end);
        ends.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(last, total)| trellis.trace(last, total))
    });
    paths.max_by(|a, b| a.total.total_cmp(&b.total))
}

/// Everywhere that a term's total is better than `bar`, best first. Neighbours overlap.
pub(super) fn spans_above(states: &[usize], frames: &[PhoneFrame], bar: f32) -> Vec<(f32, Span)> {
    let trellis = Trellis::new(states, frames, Gate::new(None));
    let good = trellis.endings().filter(|&(_, total)| total > bar);
    good.map(|(last, total)| (total, trellis.trace(last, total).span)).collect()
}

fn seconds(frame: usize) -> f64 {
    frame as f64 / FRAME_RATE
}

struct Trellis<'a> {
    states: &'a [usize],
    frames: &'a [PhoneFrame],
    searched: Range<usize>,
    /// A row for each searched frame, after one for before them. Each row has a column
    /// that is never reached, one for entering the term, and one for each state.
    scores: Vec<f32>,
    /// For each state, the penalty for reaching it from two before.
    skips: Vec<f32>,
}

impl<'a> Trellis<'a> {
    fn new(states: &'a [usize], frames: &'a [PhoneFrame], gate: Gate) -> Self {
        let reach = 0.5 + LONGEST_SOUND_SECONDS * states.len() as f64 / 2.0;
        let frame_at = |time: f64| ((time * FRAME_RATE) as usize).min(frames.len());
        let searched = frame_at(gate.earliest_end - reach)..frame_at(gate.latest_start + reach);
        let after_pause = |index: usize| index > 0 && states[index - 1] == SILENCE;
        let skips: Vec<f32> =
            (0..states.len()).map(|index| if after_pause(index) { 0.0 } else { SKIP }).collect();
        let width = states.len() + 2;
        let mut scores = vec![f32::NEG_INFINITY; (searched.len() + 1) * width];
        for (row, frame) in searched.clone().enumerate() {
            let (before, now) = scores[row * width..][..2 * width].split_at_mut(width);
            if seconds(frame) <= gate.latest_start {
                before[1] = frames[frame].edge;
            }
            let fit = &frames[frame].fit;
            for (((score, from), skip), &state) in
                now[2..].iter_mut().zip(before.windows(3)).zip(&skips).zip(states)
            {
                let higher = |a: f32, b: f32| if a > b { a } else { b };
                *score = higher(higher(from[0] + skip, from[1]), from[2]) + fit[state];
            }
        }
        Self { states, frames, searched, scores, skips }
    }

    /// The scores up to and including the frame before `frame`.
    fn before(&self, frame: usize) -> &[f32] {
        let width = self.states.len() + 2;
        &self.scores[(frame - self.searched.start) * width..][..width]
    }

    fn edge_after(&self, frame: usize) -> f32 {
        self.frames.get(frame + 1).map_or(0.0, |next| next.edge)
    }

    /// Each frame at which the term can end, with the total if it does.
    fn endings(&self) -> impl Iterator<Item = (usize, f32)> {
        let total = |last: usize| self.before(last + 1)[self.states.len() + 1] + self.edge_after(last);
        self.searched.clone().map(move |last| (last, total(last))).filter(|(_, total)| total.is_finite())
    }

    fn trace(&self, last: usize, total: f32) -> PhonePath {
        let (mut visits, mut frame, mut index) = (Vec::new(), last, self.states.len() - 1);
        loop {
            visits.push((self.states[index], &self.frames[frame]));
            let from = &self.before(frame)[index..];
            let moves = [(2, from[0] + self.skips[index]), (1, from[1]), (0, from[2])];
            let (back, _) = moves
                .into_iter()
                .reduce(|best, other| if other.1 > best.1 { other } else { best })
                .unwrap_or_default();
            let Some(earlier) = index.checked_sub(back) else { break };
            (index, frame) = (earlier, frame - 1);
        }
        visits.retain(|(state, _)| *state != SILENCE);
        let phones: Vec<(f32, f32)> = visits
            .chunk_by(|a, b| a.0 / 2 == b.0 / 2)
            .map(|run| (run.iter().map(|(state, frame)| frame.fit[*state]).sum(), run.len() as f32))
            .collect();
        let rates = phones.iter().map(|(fit, frames)| fit / frames);
        PhonePath {
            total,
            phones: phones.len(),
            frames: visits.len(),
            worst_phone: phones.iter().map(|(fit, _)| *fit).fold(0.0, f32::min),
            worst_rate: rates.clone().fold(0.0, f32::min),
            mean_rate: rates.sum::<f32>() / phones.len() as f32,
            clarity: visits.iter().map(|(_, frame)| frame.clarity).sum::<f32>() / visits.len() as f32,
            edges: [self.frames[frame].edge, self.edge_after(last)],
            span: Span::new(seconds(frame), seconds(last + 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frames that each fit one state and cost 3 in any other.
    fn frames(states: &[usize]) -> Vec<PhoneFrame> {
        let fit = |said: usize| std::array::from_fn(|state| if state == said { 0.0 } else { -3.0 });
        states
            .iter()
            .map(|&said| PhoneFrame { fit: fit(said), clarity: 0.0, edge: -0.5, is_speech: true })
            .collect()
    }

    #[test]
    fn finds_the_term_across_a_pause_and_prices_a_wrong_phone() {
        let frames = frames(&[9, 9, 0, 1, SILENCE, SILENCE, 2, 3, 4, 5, 9]);
        let said = best_path(&[vec![0, 1, SILENCE, 2, 3, 4, 5]], &frames, Gate::new(None)).unwrap();
        assert_eq!((said.total, said.span, said.phones), (-1.0, Span::new(0.04, 0.2), 3));

        let wrong = best_path(&[vec![0, 1, SILENCE, 6, 7, 4, 5]], &frames, Gate::new(None)).unwrap();
        assert_eq!((wrong.total, wrong.worst_phone), (-7.0, -6.0));
    }
}
