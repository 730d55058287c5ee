//! From an error rate to a strength and an interval.

use serde::{Deserialize, Serialize};

const STRENGTH_STEPS: usize = 50;
/// A choice, not a measurement: a little under half, so that a wake phrase outranks its main word.
const PHRASE_SHARE: f32 = 0.45;
/// The share of measured rates that fall below the interval, and the share that fall above it.
const TAIL: f32 = 0.1;
const MOST_BINS: usize = 12;
const SMALLEST_BIN: usize = 60;

/// Straight lines through points that rise in x, and level beyond them.
#[derive(Serialize, Deserialize)]
struct Curve(Vec<(f32, f32)>);

impl Curve {
    fn at(&self, x: f32) -> f32 {
        let next = self.0.partition_point(|point| point.0 <= x);
        let (left, right) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        if right.0 > left.0 {
            left.1 + (right.1 - left.1) * (x - left.0) / (right.0 - left.0)
        } else {
            left.1
        }
    }
}

fn quantile(sorted: &[f32], share: f32) -> f32 {
    sorted[((sorted.len() as f32 * share) as usize).min(sorted.len() - 1)]
}

/// The percentage of the training words that have a higher predicted error rate.
#[derive(Serialize, Deserialize)]
pub struct Strengths(Curve);

impl Strengths {
    pub fn fit(mut rates: Vec<f32>) -> Self {
        rates.sort_by(f32::total_cmp);
        let shares = (1..STRENGTH_STEPS).map(|step| step as f32 / STRENGTH_STEPS as f32);
        let inner = shares.map(|share| (quantile(&rates, share), 100.0 * (1.0 - share)));
        Self(Curve([(0.0, 100.0)].into_iter().chain(inner).chain([(1.0, 0.0)]).collect()))
    }

    /// A phrase stands with words that have about half its error rate: it is far less often heard by
    /// chance.
    pub fn of(&self, rate: f32, is_phrase: bool) -> u32 {
        let rate = if is_phrase { 1.0 - (1.0 - rate).powf(PHRASE_SHARE) } else { rate };
        self.0.at(rate).round() as u32
    }
}

/// How far below and above a prediction the measured rates of held-out terms lay.
#[derive(Serialize, Deserialize)]
pub struct Intervals {
    below: Curve,
    above: Curve,
}

impl Intervals {
    /// Takes at least one (predicted, measured) pair.
    pub fn fit(mut pairs: Vec<(f32, f32)>) -> Self {
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let bins = (pairs.len() / SMALLEST_BIN).clamp(1, MOST_BINS);
        let ends = |bin: &[(f32, f32)]| {
            let mut residuals: Vec<f32> =
                bin.iter().map(|(predicted, measured)| measured - predicted).collect();
            residuals.sort_by(f32::total_cmp);
            let middle = bin[bin.len() / 2].0;
            (
                (middle, quantile(&residuals, TAIL).min(0.0)),
                (middle, quantile(&residuals, 1.0 - TAIL).max(0.0)),
            )
        };
        let (below, above) = pairs.chunks(pairs.len().div_ceil(bins)).map(ends).unzip();
        Self { below: Curve(below), above: Curve(above) }
    }

    /// `width` is 1 for a term known only by its spelling.
    pub fn around(&self, rate: f32, width: f32) -> (f32, f32) {
        ((rate + width * self.below.at(rate)).max(0.0), (rate + width * self.above.at(rate)).min(1.0))
    }
}
