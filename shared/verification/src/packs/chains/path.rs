//! The Viterbi search for one word.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::FrameScores;
use crate::packs::kernels::{values, values_mut};
use crate::packs::method::Place;

/// The most frames that a state lasts. The limit keeps a held note from passing for a word.
pub const LONGEST_STAY: usize = 8;
/// Before training moves them: the cost of skipping a state, and of a stay unlike the usual one.
const SKIP_PENALTY: f32 = 6.0;
const FIRMNESS: f32 = 2.0;
/// Keeps one wild frame from swamping the precision of the running sums.
const LEAST_LOG_POSTERIOR: f32 = -50.0;
const UNREACHABLE: f32 = -1e30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chain {
    /// Its states are consecutive among the mixtures.
    pub first_state: usize,
    /// For each state, the score of staying for each number of frames, from none up.
    pub stays: Vec<[f32; LONGEST_STAY + 1]>,
}

/// The best path through a chain that ends at each frame boundary.
pub struct Paths {
    scores: Vec<f32>,
    /// `[state, end]`: how long the best path that leaves the state there stayed in it.
    stays: Array2<f32>,
}

impl Chain {
    /// A chain whose states last about `usual_stay` frames, and earn `reward` for each.
    pub fn new(first_state: usize, states: usize, usual_stay: f32, reward: f32) -> Self {
        let stay = |frames: f32| reward * frames - FIRMNESS * (frames / usual_stay).ln().powi(2);
        let scores =
            std::array::from_fn(|frames| if frames == 0 { -SKIP_PENALTY } else { stay(frames as f32) });
        Self { first_state, stays: vec![scores; states] }
    }

    pub fn paths(&self, scores: &FrameScores) -> Paths {
        let ends = scores.frames + 1;
        let mut stays = Array2::zeros((self.stays.len(), ends));
        let mut best = vec![0.0; ends];
        // Running sums of the state's log posterior make any stay cost one subtraction.
        let mut total = vec![0.0; ends];
        let mut entry = vec![0.0; ends];
        let rows =
            values(&scores.densities.states).chunks_exact(scores.background.len()).skip(self.first_state);
        let states = self.stays.iter().zip(rows).zip(values_mut(&mut stays).chunks_exact_mut(ends));
        for ((stay_scores, densities), chosen) in states {
            let mut sum = 0.0;
            for ((total, density), background) in
                total[1..].iter_mut().zip(densities).zip(values(&scores.background))
            {
                sum += (density - background).max(LEAST_LOG_POSTERIOR);
                *total = sum;
            }
            for ((entry, best), total) in entry.iter_mut().zip(&mut best).zip(&total) {
                (*entry, *best) = (*best - total, UNREACHABLE);
            }
            for (stay, stay_score) in stay_scores.iter().enumerate().take(ends) {
                for ((best, chosen), entry) in best[stay..].iter_mut().zip(&mut chosen[stay..]).zip(&entry) {
                    let score = entry + stay_score;
                    let better = f32::from(score > *best);
                    *chosen = chosen.max(better * stay as f32);
                    *best = if score > *best { score } else { *best };
                }
            }
            best.iter_mut().zip(&total).for_each(|(best, total)| *best += total);
        }
        Paths { scores: best, stays }
    }

    pub fn is_whole(&self, states: usize) -> bool {
        self.first_state.saturating_add(self.stays.len()) <= states
            && self.stays.as_flattened().iter().all(|score| score.is_finite())
    }
}

impl Paths {
    /// The frames of each state, last state first, on the best path to `end`.
    pub fn parts(&self, mut end: usize) -> impl Iterator<Item = (usize, Place)> {
        (0..self.stays.nrows()).rev().map(move |state| {
            let part = end - self.stays[[state, end]] as usize..end;
            end = part.start;
            (state, part)
        })
    }

    /// The paths that collide with no better one, and their scores, best first.
    pub fn peaks(&self) -> Vec<(Place, f32)> {
        let score = |end: usize| self.scores.get(end).copied().unwrap_or(UNREACHABLE);
        let is_peak = |&end: &usize| score(end) >= score(end - 1) && score(end) > score(end + 1);
        let mut ends: Vec<usize> = (1..self.scores.len()).filter(is_peak).collect();
        ends.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let mut peaks: Vec<(Place, f32)> = Vec::new();
        for end in ends {
            let place = self.parts(end).last().map_or(end, |(_, first)| first.start)..end;
            if !place.is_empty() && !peaks.iter().any(|(better, _)| collide(better, &place)) {
                peaks.push((place, score(end)));
            }
        }
        peaks
    }
}

/// Whether two places share half of the shorter, so that they cannot both be words.
pub fn collide(first: &Place, second: &Place) -> bool {
    let shared = first.end.min(second.end).saturating_sub(first.start.max(second.start));
    2 * shared >= first.len().min(second.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::mixtures::Densities;

    #[test]
    fn finds_the_states_in_order_and_only_in_order() {
        let said = [9, 9, 0, 0, 0, 1, 2, 2, 9, 9, 9, 2, 2, 1, 0, 0, 9];
        let states =
            Array2::from_shape_fn((3, 17), |(state, frame)| if said[frame] == state { 0.0 } else { -9.0 });
        let densities = Densities { components: states.clone(), states };
        let scores = FrameScores { densities, background: Array2::zeros((1, 17)), frames: 17 };
        let paths = Chain::new(0, 3, 2.0, 3.0).paths(&scores);

        let peaks = paths.peaks();
        assert_eq!(peaks[0].0, 2..8);
        assert!(peaks[0].1 > 15.0 && peaks[1].1 < 0.0, "{peaks:?}");
        assert_eq!(paths.parts(8).collect::<Vec<_>>(), [(2, 6..8), (1, 5..6), (0, 2..5)]);
    }
}
