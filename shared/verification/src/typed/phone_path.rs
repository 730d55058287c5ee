//! A term's phones laid over the phone head's frames, by the Viterbi algorithm.

use std::ops::Range;

use saidso_phonetics::Phone;
use saidso_types::Span;
use saidso_whisper::FRAME_RATE;

use super::phone_head::{PhoneFrame, SILENCE};
use super::sounds::Sound;
use super::speech::seconds;
use crate::gate::Gate;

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
    /// The lowest and the mean of the phones' best frames.
    pub worst_peak: f32,
    pub mean_peak: f32,
    /// The best frames of the first and the last phone.
    pub outer_peaks: [f32; 2],
    pub worst_vowel: f32,
    pub clarity: f32,
    pub edges: [f32; 2],
    pub span: Span,
}

impl PhonePath {
    /// Stands in for a term that is too long to fit where it is hinted.
    pub const NO_ROOM: Self = Self {
        total: -60.0,
        phones: 4,
        frames: 4,
        worst_phone: -30.0,
        worst_rate: -8.0,
        mean_rate: -6.0,
        worst_peak: -8.0,
        mean_peak: -6.0,
        outer_peaks: [-6.0; 2],
        worst_vowel: -30.0,
        clarity: -1.0,
        edges: [-8.0; 2],
        span: Span { start: 0.0, end: 0.0 },
    };
}

/// The head's states for one way of saying a term, with a pause allowed between words.
pub(super) fn states(sounds: &[Sound]) -> Option<Vec<usize>> {
    let of_sound = |sound: &Sound| match sound {
        Sound::Phone(phone) | Sound::GuessedVowel(phone) => {
            Some(vec![2 * phone.index(), 2 * phone.index() + 1])
        }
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
        let phones: Vec<PhoneFit> =
            visits.chunk_by(|a, b| a.0 / 2 == b.0 / 2).rev().map(PhoneFit::of).collect();
        let worst = |of: fn(&PhoneFit) -> f32| phones.iter().map(of).fold(0.0, f32::min);
        let mean = |of: fn(&PhoneFit) -> f32| phones.iter().map(of).sum::<f32>() / phones.len() as f32;
        PhonePath {
            total,
            phones: phones.len(),
            frames: visits.len(),
            worst_phone: worst(|phone| phone.total),
            worst_rate: worst(|phone| phone.rate),
            mean_rate: mean(|phone| phone.rate),
            worst_peak: worst(|phone| phone.peak),
            mean_peak: mean(|phone| phone.peak),
            outer_peaks: [phones[0].peak, phones[phones.len() - 1].peak],
            worst_vowel: worst(|phone| if phone.is_vowel { phone.total } else { 0.0 }),
            clarity: visits.iter().map(|(_, frame)| frame.clarity).sum::<f32>() / visits.len() as f32,
            edges: [self.frames[frame].edge, self.edge_after(last)],
            span: Span::new(seconds(frame), seconds(last + 1)),
        }
    }
}

/// How one phone fits the frames that a path gave it.
struct PhoneFit {
    total: f32,
    rate: f32,
    peak: f32,
    is_vowel: bool,
}

impl PhoneFit {
    fn of(visits: &[(usize, &PhoneFrame)]) -> Self {
        let fits = visits.iter().map(|(state, frame)| frame.fit[*state]);
        let total = fits.clone().sum();
        let is_vowel = Phone::all().nth(visits[0].0 / 2).is_some_and(Phone::is_vowel);
        Self { total, rate: total / visits.len() as f32, peak: fits.fold(f32::MIN, f32::max), is_vowel }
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
