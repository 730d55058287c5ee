//! Gradient-boosted trees on the log odds of a rate (Friedman 2001).

use rand::RngExt;
use rand::seq::index::sample;
use saidso_learning::sigmoid;
use serde::{Deserialize, Serialize};

use super::tree::{Grower, Pull, Tree, TreeShape};
use super::{Examples, seeded};

const ROW_SHARE: f64 = 0.6;
const COLUMN_SHARE: f32 = 0.2;
const LEAST_LEAF_MASS: f32 = 0.5;
const BALLAST: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct BoosterShape {
    pub trees: usize,
    pub depth: usize,
    pub rate: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Booster {
    bias: f32,
    trees: Vec<Tree>,
}

impl Booster {
    pub fn fit(examples: &Examples, shape: BoosterShape) -> Self {
        let mut booster = Self { bias: examples.mean_log_odds(), trees: Vec::new() };
        let mut scores: Vec<f32> = examples.offsets.iter().map(|offset| offset + booster.bias).collect();
        let grower = Grower::new(examples.features.view());
        let tree_shape = TreeShape {
            depth: shape.depth,
            least_leaf_mass: LEAST_LEAF_MASS,
            ballast: BALLAST,
            rate: shape.rate,
        };
        let column_count = (examples.width() as f32 * COLUMN_SHARE).ceil() as usize;
        let mut rng = seeded(0);
        for _ in 0..shape.trees {
            let pull = |((&score, &target), &weight): ((&f32, &f32), &f32)| {
                let p = sigmoid(score);
                Pull { force: weight * (target - p), mass: weight * p * (1.0 - p) }
            };
            let pulls: Vec<Pull> =
                scores.iter().zip(&examples.targets).zip(&examples.weights).map(pull).collect();
            let rows = (0..examples.len() as u32).filter(|_| rng.random_bool(ROW_SHARE)).collect();
            let columns = sample(&mut rng, examples.width(), column_count).into_vec();
            let tree = grower.grow(rows, &columns, &pulls, tree_shape);
            for (row, score) in scores.iter_mut().enumerate() {
                *score += tree.predict(examples.row(row));
            }
            booster.trees.push(tree);
        }
        booster
    }

    /// Log odds, to which the row's offset is to be added.
    pub fn predict(&self, row: &[f32]) -> f32 {
        self.bias + self.trees.iter().map(|tree| tree.predict(row)).sum::<f32>()
    }
}
