//! A network with one hidden layer of sigmoid units, trained by back-propagation with AdamW.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, aview1};
use rand::RngExt;
use rand::seq::SliceRandom;
use saidso_learning::{Adam, Standardiser, sigmoid};
use serde::{Deserialize, Serialize};

use super::{Examples, seeded};

const BATCH: usize = 64;
const PEAK_RATE: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct NetShape {
    pub hidden: usize,
    pub epochs: usize,
    pub weight_decay: f32,
    /// A logistic output with cross-entropy loss, in place of the paper's linear one with squared error.
    pub logistic: bool,
    pub seed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Net {
    standardiser: Standardiser,
    hidden: usize,
    logistic: bool,
    /// One row of `hidden` values for each input, then the hidden biases, the output weights, and a row
    /// whose first value is the output's bias.
    parameters: Vec<f32>,
}

/// A sigmoid from -1 to 1 that needs no exponential.
fn activate(x: f32) -> f32 {
    x / (1.0 + x * x).sqrt()
}

impl Net {
    pub fn fit(examples: &Examples, shape: NetShape) -> Self {
        let mut net = Self::untrained(examples, shape);
        net.train(net.standardiser.apply_clipped(examples.features.view()).view(), examples, shape);
        net
    }

    pub(super) fn untrained(examples: &Examples, shape: NetShape) -> Self {
        let mut rng = seeded(shape.seed);
        let inputs = examples.width();
        let mut draw = |count: usize, limit: f32| -> Vec<f32> {
            (0..count).map(|_| rng.random_range(-limit..limit)).collect()
        };
        let mut parameters = [
            draw(inputs * shape.hidden, 0.5 / (inputs as f32).sqrt()),
            draw(shape.hidden, 1.0),
            draw(shape.hidden, 0.05),
            vec![0.0; shape.hidden],
        ]
        .concat();
        parameters[(inputs + 2) * shape.hidden] =
            if shape.logistic { examples.mean_log_odds() } else { examples.mean_target() };
        let standardiser = examples.standardiser();
        Self { standardiser, hidden: shape.hidden, logistic: shape.logistic, parameters }
    }

    pub(super) fn standardiser(&self) -> &Standardiser {
        &self.standardiser
    }

    /// Continues training on `inputs`, the scaled features of `examples`.
    pub(super) fn train(&mut self, inputs: ArrayView2<f32>, examples: &Examples, shape: NetShape) {
        let mut rng = seeded(shape.seed);
        let mut order: Vec<usize> = (0..examples.len()).collect();
        let mut adam = Adam::new(self.parameters.len());
        let decayed = inputs.ncols() * self.hidden;
        let steps = (shape.epochs * order.len().div_ceil(BATCH)) as f32;
        let mut step = 0;
        for _ in 0..shape.epochs {
            order.shuffle(&mut rng);
            for batch in order.chunks(BATCH) {
                let gradient = self.gradient(inputs.select(Axis(0), batch).view(), batch, examples);
                let rate = PEAK_RATE * (1.0 - step as f32 / steps);
                step += 1;
                self.parameters[..decayed]
                    .iter_mut()
                    .for_each(|weight| *weight *= 1.0 - rate * shape.weight_decay);
                adam.descend(&mut self.parameters, gradient, rate);
            }
        }
    }

    /// The weights into the hidden layer, its biases, the weights out of it, and the output's bias.
    fn layers(&self) -> (&[f32], &[f32], &[f32], f32) {
        let (weights, rest) = self.parameters.split_at(self.parameters.len() - 3 * self.hidden);
        (weights, &rest[..self.hidden], &rest[self.hidden..2 * self.hidden], rest[2 * self.hidden])
    }

    /// The hidden activations and the outputs for rows of scaled inputs.
    pub(super) fn forward(&self, inputs: ArrayView2<f32>) -> (Array2<f32>, Array1<f32>) {
        let (weights, biases, output_weights, output_bias) = self.layers();
        let weights =
            ArrayView2::from_shape((inputs.ncols(), self.hidden), weights).expect("one row an input");
        let hidden = (inputs.dot(&weights) + aview1(biases)).mapv_into(activate);
        let outputs = hidden.dot(&aview1(output_weights)) + output_bias;
        (hidden, outputs)
    }

    fn gradient(&self, inputs: ArrayView2<f32>, rows: &[usize], examples: &Examples) -> Vec<f32> {
        let (hidden, mut errors) = self.forward(inputs);
        for (error, &row) in errors.iter_mut().zip(rows) {
            let output = if self.logistic { sigmoid(*error + examples.offsets[row]) } else { *error };
            *error = (output - examples.targets[row]) * examples.weights[row] / BATCH as f32;
        }
        let output_gradient = errors.dot(&hidden);
        let output_weights = self.layers().2;
        let mut blame = hidden;
        let assign_blame = |(mut units, &error): (ArrayViewMut1<f32>, &f32)| {
            for (unit, weight) in units.iter_mut().zip(output_weights) {
                let flatness = 1.0 - *unit * *unit;
                *unit = error * weight * flatness * flatness.max(0.0).sqrt();
            }
        };
        blame.rows_mut().into_iter().zip(&errors).for_each(assign_blame);
        let mut gradient: Vec<f32> = inputs.t().dot(&blame).iter().copied().collect();
        gradient.extend(blame.sum_axis(Axis(0)).iter().chain(&output_gradient).chain(&[errors.sum()]));
        gradient.resize(self.parameters.len(), 0.0);
        gradient
    }

    /// A rate, or log odds if the net is logistic.
    pub fn predict(&self, row: &[f32]) -> f32 {
        let (weights, biases, output_weights, output_bias) = self.layers();
        let mut sums = biases.to_vec();
        for (input, weights) in self.standardiser.clipped_row(row).zip(weights.chunks_exact(self.hidden)) {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += input * weight);
        }
        output_bias + sums.iter().zip(output_weights).map(|(&sum, w)| activate(sum) * w).sum::<f32>()
    }
}
