//! Breiman's random forest, grown by smartcore and kept as our own trees.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::tree::{Node, Tree};
use super::{Examples, mean, seeded};
use crate::Error;

const TREES: usize = 60;
/// The defaults of MATLAB's TreeBagger, which the paper used: five rows a leaf, a third of the features
/// at each split.
const LEAST_LEAF_ROWS: usize = 5;
const FEATURE_DIVISOR: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Forest(Vec<Tree>);

/// The parts of smartcore's forest that we keep. Serde is its only way to show them.
#[derive(Deserialize)]
struct Grown {
    trees: Vec<GrownTree>,
    /// For each tree, whether each row was in its bag.
    samples: Vec<Vec<bool>>,
}

#[derive(Deserialize)]
struct GrownTree {
    nodes: Vec<GrownNode>,
}

#[derive(Deserialize)]
struct GrownNode {
    output: f32,
    split_feature: u16,
    split_value: Option<f32>,
    true_child: Option<u32>,
}

impl From<GrownTree> for Tree {
    fn from(tree: GrownTree) -> Self {
        let convert = |node: GrownNode| match node.split_value.zip(node.true_child) {
            Some((threshold, left)) => Node::Split { feature: node.split_feature, threshold, left },
            None => Node::Leaf(node.output),
        };
        Self(tree.nodes.into_iter().map(convert).collect())
    }
}

type Regressor = RandomForestRegressor<f32, f32, DenseMatrix<f32>, Vec<f32>>;

fn grow(examples: &Examples) -> Result<Regressor, Error> {
    let by_column = examples.features.t().iter().copied().collect();
    let features = DenseMatrix::new(examples.len(), examples.width(), by_column, true)?;
    let parameters = RandomForestRegressorParameters::default()
        .with_n_trees(TREES)
        .with_min_samples_leaf(LEAST_LEAF_ROWS)
        .with_m(examples.width().div_ceil(FEATURE_DIVISOR))
        .with_keep_samples(true);
    Ok(RandomForestRegressor::fit(&features, &examples.targets, parameters)?)
}

fn extract(regressor: &Regressor) -> Result<Grown, Error> {
    #[derive(Deserialize)]
    struct Wrapper {
        forest_regressor: Grown,
    }
    let wrapper = serde_json::to_vec(regressor).and_then(|json| serde_json::from_slice::<Wrapper>(&json));
    wrapper.map(|wrapper| wrapper.forest_regressor).map_err(|error| Error::Learning(error.to_string()))
}

impl Forest {
    pub fn fit(examples: &Examples) -> Result<Self, Error> {
        Ok(Self(extract(&grow(examples)?)?.trees.into_iter().map(Tree::from).collect()))
    }

    pub fn predict(&self, row: &[f32]) -> f32 {
        mean(self.0.iter().map(|tree| tree.predict(row)))
    }
}

/// For each feature, how much a tree's squared error on the rows left out of its bag rises when that
/// feature is shuffled among them, averaged over a forest's trees.
pub fn permutation_importance(examples: &Examples) -> Result<Vec<f32>, Error> {
    let grown = extract(&grow(examples)?)?;
    let mut importance = vec![0.0; examples.width()];
    let mut rng = seeded(0);
    for (tree, in_bag) in grown.trees.into_iter().map(Tree::from).zip(grown.samples) {
        let left_out: Vec<usize> = (0..examples.len()).filter(|&row| !in_bag[row]).collect();
        let mut held_out = examples.rows(&left_out);
        let error = |rows: &Examples| {
            mean((0..rows.len()).map(|row| (tree.predict(rows.row(row)) - rows.targets[row]).powi(2)))
        };
        let intact = error(&held_out);
        for (feature, total) in importance.iter_mut().enumerate() {
            let original = held_out.features.column(feature).to_owned();
            let mut shuffled = original.to_vec();
            shuffled.shuffle(&mut rng);
            held_out.features.column_mut(feature).assign(&ndarray::aview1(&shuffled));
            *total += (error(&held_out) - intact) / TREES as f32;
            held_out.features.column_mut(feature).assign(&original);
        }
    }
    Ok(importance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::curved_examples;

    #[test]
    fn our_trees_predict_as_smartcore_does() {
        let (training, test) = (curved_examples(1), curved_examples(2));
        let rows: Vec<&[f32]> = (0..test.len()).map(|row| test.row(row)).collect();
        let expected = grow(&training).unwrap().predict(&DenseMatrix::from_2d_array(&rows).unwrap()).unwrap();
        let forest = Forest::fit(&training).unwrap();
        assert!(
            rows.iter().zip(expected).all(|(row, expected)| (forest.predict(row) - expected).abs() < 1e-5)
        );
    }
}
