//! Turns a scorer's measurements into a log-likelihood ratio.
//!
//! The model is logistic regression, with an optional hidden layer beside the linear
//! term. The two classes weigh the same in training, so the logit holds no prior.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use saidso_learning::{Adam, Standardiser, sigmoid, standardise_clipped};
use serde::{Deserialize, Serialize};

const STEPS: i32 = 1200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    mean: Vec<f64>,
    scale: Vec<f64>,
    /// The first unit is the linear term.
    units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Unit {
    /// One for each measurement, then the bias.
    weights: Vec<f64>,
    gain: f64,
}

/// A labelled row, and its share of the loss.
#[derive(Clone, Debug)]
pub struct Example {
    pub measurements: Vec<f64>,
    pub said: bool,
    pub weight: f64,
}

impl Example {
    /// Weighted so that each class that is present makes up a half.
    pub fn balanced(rows: &[Vec<f64>], labels: &[bool]) -> Vec<Self> {
        let said = labels.iter().filter(|&&label| label).count();
        let weight = |label: bool| 0.5 / (if label { said } else { labels.len() - said }) as f64;
        let examples = rows.iter().zip(labels);
        examples.map(|(row, &said)| Self { measurements: row.clone(), said, weight: weight(said) }).collect()
    }
}

impl Logistic {
    /// Plain logistic regression. `l2` penalises the weights of the standardised measurements.
    pub fn fit(rows: &[Vec<f64>], labels: &[bool], l2: f64) -> Self {
        Self::fit_network(&Example::balanced(rows, labels), 0, l2)
    }

    /// The same with `hidden` tanh units. The result is repeatable.
    pub fn fit_network(examples: &[Example], hidden: usize, l2: f64) -> Self {
        let width = examples.first().map_or(0, |example| example.measurements.len());
        let table = Array2::from_shape_fn((examples.len(), width), |(row, i)| examples[row].measurements[i]);
        let Standardiser { mean, scale } = Standardiser::fit([table.view()], width);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut units = vec![Unit { weights: vec![0.0; width + 1], gain: 1.0 }];
        units.extend((0..hidden).map(|_| Unit {
            weights: (0..=width).map(|_| random.random_range(-0.3..0.3)).collect(),
            gain: 0.0,
        }));
        let start = Self { mean, scale, units };
        start.descend(
            examples,
            &Array2::zeros(start.parameters().dim()),
            l2,
            if hidden == 0 { 0.2 } else { 0.04 },
        )
    }

    /// Moves towards new examples, with `l2` holding each weight near its present value.
    pub fn refit(&self, examples: &[Example], l2: f64) -> Self {
        self.descend(examples, &self.parameters(), l2, 0.02)
    }

    /// The natural-log likelihood ratio of one row.
    pub fn score(&self, measurements: &[f64]) -> f64 {
        let inputs: Vec<f64> = self.inputs(measurements).collect();
        let outputs = self.units.iter().enumerate().map(|(index, unit)| {
            let sum = ArrayView1::from(&unit.weights).dot(&ArrayView1::from(&inputs));
            unit.gain * if index == 0 { sum } else { sum.tanh() }
        });
        outputs.sum()
    }

    /// Whether a model read from a file takes rows of this width.
    pub fn takes(&self, width: usize) -> bool {
        let whole = |unit: &Unit| unit.weights.len() == width + 1;
        [self.mean.len(), self.scale.len()] == [width; 2]
            && !self.units.is_empty()
            && self.units.iter().all(whole)
    }

    fn inputs(&self, measurements: &[f64]) -> impl Iterator<Item = f64> {
        standardise_clipped(measurements, &self.mean, &self.scale).chain([1.0])
    }

    /// A row for each unit: its weights, bias and gain.
    fn parameters(&self) -> Array2<f32> {
        let shape = (self.units.len(), self.mean.len() + 2);
        Array2::from_shape_fn(shape, |(unit, i)| {
            *self.units[unit].weights.get(i).unwrap_or(&self.units[unit].gain) as f32
        })
    }

    /// Full-batch Adam on the cross-entropy plus the squared distance from `anchor`.
    fn descend(&self, examples: &[Example], anchor: &Array2<f32>, l2: f64, rate: f32) -> Self {
        let bias = self.mean.len();
        let inputs =
            examples.iter().flat_map(|example| self.inputs(&example.measurements)).map(|value| value as f32);
        let inputs = Array2::from_shape_vec((examples.len(), bias + 1), inputs.collect())
            .expect("rows have one width");
        let mut parameters = self.parameters();
        let mut adam = Adam::new(parameters.len());
        for step in 1..=STEPS {
            let mut pull = (&parameters - anchor) * l2 as f32;
            pull[[0, bias]] = 0.0;
            let mut gradient = loss_gradient(&parameters, &inputs, examples) + pull;
            gradient[[0, bias + 1]] = 0.0;
            adam.descend(&mut parameters, gradient, rate * (1.0 - step as f32 / STEPS as f32));
        }
        let units = parameters.rows().into_iter().map(|row| {
            let mut weights: Vec<f64> =
                row.iter().map(|&value| (f64::from(value) * 1e5).round() / 1e5).collect();
            Unit { gain: weights.remove(bias + 1), weights }
        });
        Self { units: units.collect(), ..self.clone() }
    }
}

fn loss_gradient(parameters: &Array2<f32>, inputs: &Array2<f32>, examples: &[Example]) -> Array2<f32> {
    let (weights, gains): (ArrayView2<f32>, ArrayView1<f32>) =
        (parameters.slice(s![.., ..-1]), parameters.slice(s![.., -1]));
    let mut outputs = weights.dot(&inputs.t());
    outputs.slice_mut(s![1.., ..]).mapv_inplace(f32::tanh);
    let total: f64 = examples.iter().map(|example| example.weight).sum();
    let errors = outputs.t().dot(&gains).into_iter().zip(examples).map(|(score, example)| {
        ((sigmoid(f64::from(score)) - f64::from(example.said)) * example.weight / total) as f32
    });
    let errors: Array1<f32> = errors.collect();

    let mut gradient = Array2::zeros(parameters.dim());
    gradient.slice_mut(s![.., -1]).assign(&outputs.dot(&errors));
    for (unit, mut row) in outputs.rows_mut().into_iter().enumerate() {
        let slope = |output: f32| if unit == 0 { 1.0 } else { 1.0 - output * output };
        row.zip_mut_with(&errors, |output, error| *output = error * gains[unit] * slope(*output));
    }
    gradient.slice_mut(s![.., ..-1]).assign(&outputs.dot(inputs));
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_a_known_likelihood_ratio_whatever_the_share_of_each_class() {
        // Said: 1 nine times in ten. Not said: 1 once in five. The ratios are 4.5 and 1/8.
        let counts = [(1.0, true, 9), (0.0, true, 1), (1.0, false, 40), (0.0, false, 160)];
        let (rows, labels): (Vec<_>, Vec<_>) =
            counts.iter().flat_map(|&(value, said, count)| vec![(vec![value], said); count]).unzip();
        let model = Logistic::fit(&rows, &labels, 0.0);
        assert!((model.score(&[1.0]) - 4.5_f64.ln()).abs() < 0.01, "{model:?}");
        assert!((model.score(&[0.0]) + 8.0_f64.ln()).abs() < 0.01, "{model:?}");
    }

    #[test]
    fn hidden_units_learn_what_a_line_cannot_and_a_firm_anchor_keeps_it() {
        let rows = [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]].map(Vec::from);
        let model = Logistic::fit_network(&Example::balanced(&rows, &[false, false, true, true]), 4, 1e-4);
        let decisions = |model: &Logistic| rows.each_ref().map(|row| model.score(row) > 0.0);
        assert_eq!(decisions(&model), [false, false, true, true]);

        let contrary = Example::balanced(&rows, &[false, true, true, false]);
        assert_eq!(decisions(&model.refit(&contrary, 100.0)), [false, false, true, true]);
        assert_eq!(decisions(&model.refit(&contrary, 1e-4)), [false, true, true, false]);
    }
}
