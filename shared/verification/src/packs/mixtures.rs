//! Mixture densities: scoring many at once, and fitting one by EM.
//!
//! A component's log density is linear in a frame's values and their squares, so each is
//! stored as one row of weights and a whole window is scored by one matrix product.

use std::f32::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Random;
use super::kernels::{COLUMN_STEP, log_sum_exp, product};

const EM_ITERATIONS: usize = 12;
/// As a share of the variance of all the training frames.
const VARIANCE_FLOOR: f32 = 0.03;
/// Each Gaussian also gets this many frames' worth of its whole mixture, so none collapses.
const SMOOTHING_FRAMES: f32 = 2.0;
/// Of a directional component: the log density gained from a right angle to dead ahead.
const CONCENTRATION: f32 = 20.0;

/// A window's frames as the mixtures read them: one column each, and a last row of ones.
pub struct Inputs {
    pub columns: Array2<f32>,
    /// The columns after these are padding.
    pub frames: usize,
}

/// The kind of density that a mixture is made of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// With a diagonal covariance.
    Gaussian,
    /// Von Mises and Fisher's, which looks at a frame's direction alone. All components
    /// share one concentration, so that a few frames are enough to fit one.
    Directional,
}

impl Shape {
    /// From standardised frames, given as `[frame, value]`.
    pub fn inputs(self, frames: ArrayView2<'_, f32>) -> Inputs {
        let (count, width) = frames.dim();
        let mut columns =
            Array2::zeros((self.input_count(width), count.max(1).next_multiple_of(COLUMN_STEP)));
        columns.slice_mut(s![..width, ..count]).assign(&frames.t());
        columns.slice_mut(s![-1, ..count]).fill(1.0);
        let (mut values, mut rest) = columns.view_mut().split_at(Axis(0), width);
        match self {
            Self::Gaussian => {
                rest.slice_mut(s![..-1, ..]).zip_mut_with(&values, |square, value| *square = value * value)
            }
            Self::Directional => {
                values *= &values.pow2().sum_axis(Axis(0)).mapv(|square| (square + 1e-6).sqrt().recip())
            }
        }
        Inputs { columns, frames: count }
    }

    pub fn input_count(self, width: usize) -> usize {
        match self {
            Self::Gaussian => 2 * width + 1,
            Self::Directional => width + 1,
        }
    }

    /// One row of weights, from the sums of a component's inputs.
    fn component(self, sums: ArrayView1<'_, f32>, mixture_frames: f32) -> Vec<f32> {
        let frames = sums[sums.len() - 1];
        let mut row = match self {
            Self::Gaussian => gaussian(sums),
            Self::Directional => {
                let direction = sums.slice(s![..-1]);
                let scale = CONCENTRATION / (direction.dot(&direction).sqrt() + 1e-6);
                direction.iter().map(|value| value * scale).chain([0.0]).collect()
            }
        };
        row[sums.len() - 1] += (frames / mixture_frames).ln();
        row
    }
}

/// One mixture for each state of a model, all of one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mixtures {
    pub states: usize,
    pub components: usize,
    /// `[state, component, input]`.
    pub weights: Vec<f32>,
}

/// Log densities with a column for each column of the inputs.
pub struct Densities {
    pub components: Array2<f32>,
    pub states: Array2<f32>,
}

impl Mixtures {
    /// Fits each state to its own standardised frames, given as `[frame, value]`.
    pub fn fit(states: &[Array2<f32>], shape: Shape, components: usize, random: &mut Random) -> Self {
        let weights = states.iter().flat_map(|frames| fit_mixture(frames.view(), shape, components, random));
        Self { states: states.len(), components, weights: weights.collect() }
    }

    pub fn densities(&self, inputs: &Inputs) -> Densities {
        let components = product(&self.weights, &inputs.columns);
        Densities { states: log_sum_exp(&components, self.components), components }
    }

    /// The number of inputs.
    pub fn width(&self) -> usize {
        self.weights.len() / (self.states * self.components)
    }

    /// Whether mixtures read from a file are whole, and take `width` inputs.
    pub fn takes(&self, width: usize) -> bool {
        let size = self.states.saturating_mul(self.components).saturating_mul(width);
        size > 0 && size == self.weights.len() && self.weights.iter().all(|weight| weight.is_finite())
    }
}

/// Rows of weights by EM from means at random frames.
fn fit_mixture(
    frames: ArrayView2<'_, f32>,
    shape: Shape,
    components: usize,
    random: &mut Random,
) -> Vec<f32> {
    let (count, width) = frames.dim();
    let inputs = shape.inputs(frames);
    let ones = inputs.columns.nrows() - 1;
    // One frame's worth of the standard normal gives a state with no frames a density too.
    let standard = Array1::from_shape_fn(ones + 1, |input| f32::from(input >= width));
    let whole = (inputs.columns.sum_axis(Axis(1)) + standard) / (count + 1) as f32;

    let mut weights = Vec::new();
    for _ in 0..components {
        let seed = inputs.columns.column(random.random_range(0..count.max(1)));
        weights.extend(shape.component((&seed + &whole).view(), 2.0 * components as f32));
    }
    for _ in 0..if components == 1 { 1 } else { EM_ITERATIONS } {
        let mut shares = product(&weights, &inputs.columns);
        shares -= &log_sum_exp(&shares, components);
        shares.mapv_inplace(|log_share| if log_share > -12.0 { log_share.exp() } else { 0.0 });
        let sums = shares.dot(&inputs.columns.t()) + &whole * SMOOTHING_FRAMES;
        let total = sums.column(ones).sum();
        weights = sums.rows().into_iter().flat_map(|sums| shape.component(sums, total)).collect();
    }
    weights
}

/// The weights of a Gaussian, from sums of values, squares and frames.
fn gaussian(sums: ArrayView1<'_, f32>) -> Vec<f32> {
    let width = sums.len() / 2;
    let frames = sums[2 * width];
    let mut row = vec![0.0; sums.len()];
    for value in 0..width {
        let mean = sums[value] / frames;
        let variance = (sums[width + value] / frames - mean * mean).max(VARIANCE_FLOOR);
        row[value] = mean / variance;
        row[width + value] = -0.5 / variance;
        row[2 * width] -= 0.5 * (mean * mean / variance + (TAU * variance).ln());
    }
    row
}

/// Adds rows to a `[frame, value]` matrix.
pub fn append(frames: &mut Array2<f32>, more: ArrayView2<'_, f32>) {
    frames.append(Axis(0), more).expect("all frames have one width");
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn em_recovers_two_clusters_and_scoring_gives_their_density() {
        // Three quarters of the frames at -2 ± 0.5, and one quarter at 2 ± 0.5.
        let value = |frame: usize| [-2.5, -1.5, -2.5, -1.5, -2.5, -1.5, 1.5, 2.5][frame % 8];
        let frames = Array2::from_shape_fn((8000, 1), |(frame, _)| value(frame));
        // EM stalls when both components start in one cluster, so the likeliest of several starts is taken.
        let (inputs, states) = (Shape::Gaussian.inputs(frames.view()), [frames.clone()]);
        let fit = |seed| Mixtures::fit(&states, Shape::Gaussian, 2, &mut Random::seed_from_u64(seed));
        let likelihood = |mixtures: &Mixtures| mixtures.densities(&inputs).states.sum();
        let mixtures = (0..8).map(fit).max_by(|a, b| likelihood(a).total_cmp(&likelihood(b))).unwrap();

        let points = ndarray::arr2(&[[-2.0], [-1.5], [2.0], [2.4]]);
        let densities = mixtures.densities(&Shape::Gaussian.inputs(points.view())).states;
        for (point, ours) in points.iter().zip(densities.row(0)) {
            let normal = |mean: f32| (-2.0 * (point - mean).powi(2)).exp() / (TAU * 0.25).sqrt();
            let exact = (0.75 * normal(-2.0) + 0.25 * normal(2.0)).ln();
            assert!((ours - exact).abs() < 0.05, "at {point}: {ours} against {exact}");
        }
    }

    #[test]
    fn the_variance_floor_bounds_the_density_of_identical_frames_or_none() {
        let states = [Array2::ones((5000, 1)), Array2::ones((0, 1))];
        let mixtures = Mixtures::fit(&states, Shape::Gaussian, 3, &mut Random::seed_from_u64(1));
        let densities = mixtures.densities(&Shape::Gaussian.inputs(states[0].view())).states;
        assert!((densities[[0, 0]] + 0.5 * (TAU * VARIANCE_FLOOR).ln()).abs() < 0.01, "{densities}");
        assert!(densities[[1, 0]].is_finite());
    }
}
