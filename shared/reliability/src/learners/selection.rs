//! Sequential forward selection of features (Aha and Bankert 1996).
//!
//! Each step adds the feature that most improves a learner on a third of the rows, set aside for the
//! purpose. Steps build on the learner of the step before, and the slower learners try only a shortlist.

use ndarray::{Array1, Array2, s};
use saidso_evaluation::{mean_squared_error, pearson};

use super::tree::{Grower, Pull, TreeShape};
use super::{Examples, Net, NetShape};

const MOST_FEATURES: usize = 60;
const SHORTLIST: usize = 24;
const NET: NetShape = NetShape { hidden: 8, epochs: 4, weight_decay: 0.01, logistic: false, seed: 0 };
const TREE: TreeShape = TreeShape { depth: 8, least_leaf_mass: 20.0, ballast: 0.0, rate: 1.0 };

/// The learner that judges each candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapper {
    Linear,
    Net,
    Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    Correlation,
    SquaredError,
}

/// A learner that takes one feature at a time.
trait Stepwise: Sized {
    /// This learner with `feature` added, and its predictions for the validation rows.
    fn with(&self, feature: usize) -> (Self, Vec<f32>);
}

/// The chosen columns, in the order of their choosing; at least one.
pub fn select_sequentially(examples: &Examples, wrapper: Wrapper, criterion: Criterion) -> Vec<usize> {
    let (validation, training): (Vec<usize>, Vec<usize>) = (0..examples.len()).partition(|row| row % 3 == 0);
    let merit = |predictions: &[f32]| {
        let pair = |(&p, &row): (&f32, &usize)| (f64::from(p), f64::from(examples.targets[row]));
        let pairs: Vec<_> = predictions.iter().zip(&validation).map(pair).collect();
        match criterion {
            Criterion::Correlation => pearson(&pairs),
            Criterion::SquaredError => -mean_squared_error(&pairs),
        }
    };
    let reordered = examples.rows(&[training.as_slice(), &validation].concat());
    let scaled = reordered.standardiser().apply_clipped(reordered.features.view());
    let linear = Orthogonal::new(&scaled, &reordered.targets[..training.len()]);
    let by_least_squares = climb(linear, examples.width(), merit);
    if wrapper == Wrapper::Linear {
        return by_least_squares;
    }

    let shortlist = shortlist(examples, &by_least_squares);
    let narrowed = examples.columns(&shortlist);
    let (training, validation) = (&narrowed.rows(&training), &narrowed.rows(&validation));
    let chosen = if wrapper == Wrapper::Net {
        climb(
            WarmNet { net: Net::untrained(training, NET), chosen: Vec::new(), training, validation },
            shortlist.len(),
            merit,
        )
    } else {
        let grower = &Grower::new(training.features.view());
        climb(SingleTree { grower, chosen: Vec::new(), training, validation }, shortlist.len(), merit)
    };
    chosen.into_iter().map(|at| shortlist[at]).collect()
}

/// What least squares chose first, then the features that best follow the target on their own.
fn shortlist(examples: &Examples, by_least_squares: &[usize]) -> Vec<usize> {
    let strength = |feature: usize| {
        let column = examples.features.column(feature);
        pearson(
            &column.iter().zip(&examples.targets).map(|(&x, &y)| (x.into(), y.into())).collect::<Vec<_>>(),
        )
        .abs()
    };
    let mut list: Vec<usize> = by_least_squares.iter().copied().take(SHORTLIST / 2).collect();
    let mut others: Vec<_> =
        (0..examples.width()).filter(|f| !list.contains(f)).map(|f| (strength(f), f)).collect();
    others.sort_by(|a, b| b.0.total_cmp(&a.0));
    list.extend(others.iter().map(|other| other.1).take(SHORTLIST - list.len()));
    list
}

fn climb(mut learner: impl Stepwise, width: usize, merit: impl Fn(&[f32]) -> f64) -> Vec<usize> {
    let (mut chosen, mut reached) = (Vec::new(), f64::NEG_INFINITY);
    while chosen.len() < MOST_FEATURES {
        let trials = (0..width).filter(|feature| !chosen.contains(feature)).map(|feature| {
            let (next, predictions) = learner.with(feature);
            (merit(&predictions), feature, next)
        });
        let Some(best) = trials.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > reached) else {
            break;
        };
        (reached, learner) = (best.0, best.2);
        chosen.push(best.1);
    }
    chosen
}

/// Least squares by Gram-Schmidt, so that a candidate costs one projection and no matrix inverse.
/// Columns hold the training rows and then the validation rows; only the former enter inner products.
#[derive(Clone)]
struct Orthogonal<'a> {
    features: &'a Array2<f32>,
    targets: &'a [f32],
    basis: Vec<std::rc::Rc<Array1<f32>>>,
    fitted: Array1<f32>,
}

impl<'a> Orthogonal<'a> {
    fn new(features: &'a Array2<f32>, targets: &'a [f32]) -> Self {
        let constant = Array1::from_elem(features.nrows(), 1.0);
        Self { features, targets, basis: Vec::new(), fitted: Array1::zeros(features.nrows()) }
            .extended(constant)
    }

    fn extended(mut self, mut column: Array1<f32>) -> Self {
        let training = s![..self.targets.len()];
        for unit in &self.basis {
            let overlap = unit.slice(training).dot(&column.slice(training));
            column.scaled_add(-overlap, unit);
        }
        let length = column.slice(training).dot(&column.slice(training)).sqrt();
        // What is left of a column that the others already span is rounding error.
        if length > 0.1 {
            column /= length;
            self.fitted.scaled_add(column.slice(training).dot(&ndarray::aview1(self.targets)), &column);
            self.basis.push(column.into());
        }
        self
    }
}

impl Stepwise for Orthogonal<'_> {
    fn with(&self, feature: usize) -> (Self, Vec<f32>) {
        let next = self.clone().extended(self.features.column(feature).to_owned());
        let predictions = next.fitted.slice(s![self.targets.len()..]).to_vec();
        (next, predictions)
    }
}

/// A net over the whole shortlist that sees zeros in place of the features not yet chosen.
struct WarmNet<'a> {
    net: Net,
    chosen: Vec<usize>,
    training: &'a Examples,
    validation: &'a Examples,
}

impl Stepwise for WarmNet<'_> {
    fn with(&self, feature: usize) -> (Self, Vec<f32>) {
        let chosen = [self.chosen.as_slice(), &[feature]].concat();
        let mask = Array1::from_shape_fn(self.training.width(), |column| f32::from(chosen.contains(&column)));
        let masked =
            |examples: &Examples| self.net.standardiser().apply_clipped(examples.features.view()) * &mask;
        let mut net = self.net.clone();
        net.train(masked(self.training).view(), self.training, NET);
        let predictions = net.forward(masked(self.validation).view()).1.to_vec();
        (Self { net, chosen, ..*self }, predictions)
    }
}

struct SingleTree<'a> {
    grower: &'a Grower,
    chosen: Vec<usize>,
    training: &'a Examples,
    validation: &'a Examples,
}

impl Stepwise for SingleTree<'_> {
    fn with(&self, feature: usize) -> (Self, Vec<f32>) {
        let chosen = [self.chosen.as_slice(), &[feature]].concat();
        let pulls: Vec<Pull> = self.training.targets.iter().map(|&force| Pull { force, mass: 1.0 }).collect();
        let tree = self.grower.grow((0..self.training.len() as u32).collect(), &chosen, &pulls, TREE);
        let predictions =
            (0..self.validation.len()).map(|row| tree.predict(self.validation.row(row))).collect();
        (Self { chosen, ..*self }, predictions)
    }
}
