//! Regression trees, and a grower that finds their splits from histograms.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

const BINS: usize = 48;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Node {
    Leaf(f32),
    /// Rows up to `threshold` go to node `left`, and the rest to the node after it.
    Split {
        feature: u16,
        threshold: f32,
        left: u32,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tree(pub Vec<Node>);

impl Tree {
    pub fn predict(&self, row: &[f32]) -> f32 {
        let mut at = 0;
        loop {
            match self.0[at] {
                Node::Leaf(value) => return value,
                Node::Split { feature, threshold, left } => {
                    at = left as usize + usize::from(row[usize::from(feature)] > threshold);
                }
            }
        }
    }
}

/// A row's pull on its leaf: the negative gradient of the loss, and its curvature.
#[derive(Clone, Copy, Default)]
pub struct Pull {
    pub force: f32,
    pub mass: f32,
}

impl Pull {
    fn plus(self, other: Self) -> Self {
        Self { force: self.force + other.force, mass: self.mass + other.mass }
    }
}

#[derive(Clone, Copy)]
pub struct TreeShape {
    pub depth: usize,
    pub least_leaf_mass: f32,
    /// Mass with no force, added to every leaf to shrink it towards zero.
    pub ballast: f32,
    /// Multiplies every leaf.
    pub rate: f32,
}

struct BinnedColumn {
    /// The highest value of each bin but the last.
    thresholds: Vec<f32>,
    bins: Vec<u8>,
}

/// Features cut into quantile bins once, for growing many trees.
pub struct Grower(Vec<BinnedColumn>);

impl Grower {
    pub fn new(features: ArrayView2<f32>) -> Self {
        let bin = |column: ndarray::ArrayView1<f32>| {
            let mut sorted = column.to_vec();
            sorted.sort_by(f32::total_cmp);
            let mut thresholds: Vec<f32> = (1..BINS).map(|bin| sorted[bin * sorted.len() / BINS]).collect();
            thresholds.dedup();
            let bins = column.iter().map(|value| thresholds.partition_point(|t| t < value) as u8).collect();
            BinnedColumn { thresholds, bins }
        };
        Self(features.columns().into_iter().map(bin).collect())
    }

    /// Grows a tree on `rows`, splitting only on `columns`. `pulls` has an entry for every row.
    pub fn grow(&self, rows: Vec<u32>, columns: &[usize], pulls: &[Pull], shape: TreeShape) -> Tree {
        let mut nodes = vec![Node::Leaf(0.0)];
        let mut open = vec![(0, rows, shape.depth)];
        while let Some((at, rows, depth_left)) = open.pop() {
            let gathered: Vec<Pull> = rows.iter().map(|&row| pulls[row as usize]).collect();
            let total = gathered.iter().fold(Pull::default(), |sum, &pull| sum.plus(pull));
            let splits = columns.iter().filter(|_| depth_left > 0).filter_map(|&feature| {
                let (gain, bin) = self.0[feature].best_split(&rows, &gathered, total, shape)?;
                Some((gain, feature, bin))
            });
            nodes[at] = match splits.max_by(|a, b| a.0.total_cmp(&b.0)) {
                None => Node::Leaf(shape.rate * total.force / (total.mass + shape.ballast)),
                Some((_, feature, bin)) => {
                    let column = &self.0[feature];
                    let (low, high) =
                        rows.iter().partition(|&&row| usize::from(column.bins[row as usize]) <= bin);
                    let left = nodes.len();
                    nodes.extend([Node::Leaf(0.0); 2]);
                    open.extend([(left, low, depth_left - 1), (left + 1, high, depth_left - 1)]);
                    Node::Split {
                        feature: feature as u16,
                        threshold: column.thresholds[bin],
                        left: left as u32,
                    }
                }
            };
        }
        Tree(nodes)
    }
}

impl BinnedColumn {
    /// The gain and last left bin of the best split, if any split helps.
    fn best_split(
        &self,
        rows: &[u32],
        pulls: &[Pull],
        total: Pull,
        shape: TreeShape,
    ) -> Option<(f32, usize)> {
        let mut histogram = [Pull::default(); BINS];
        for (&row, &pull) in rows.iter().zip(pulls) {
            let bin = &mut histogram[usize::from(self.bins[row as usize])];
            *bin = bin.plus(pull);
        }
        let fit = |side: Pull| side.force * side.force / (side.mass + shape.ballast);
        let mut left = Pull::default();
        let mut best = (fit(total), None);
        for (bin, &pull) in histogram.iter().enumerate().take(self.thresholds.len()) {
            left = left.plus(pull);
            let right = Pull { force: total.force - left.force, mass: total.mass - left.mass };
            if left.mass.min(right.mass) >= shape.least_leaf_mass && fit(left) + fit(right) > best.0 {
                best = (fit(left) + fit(right), Some(bin));
            }
        }
        Some((best.0, best.1?))
    }
}
