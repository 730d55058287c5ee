//! A word's error rate, from its spelling.

use saidso_learning::sigmoid;
use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, Row};
use crate::features::Profile;
use crate::knowledge::meanings;
use crate::learners::{Booster, BoosterShape, Examples, Net, NetShape, mean};
use crate::paper::Ensemble;

const TREES: BoosterShape = BoosterShape { trees: 400, depth: 5, rate: 0.035 };
const NET: NetShape = NetShape { hidden: 32, epochs: 20, weight_decay: 1.0, logistic: true, seed: 0 };
const NETS: u64 = 3;
/// Trees take one feature at a time, and find only noise in the later dimensions of a meaning.
const MEANING_FOR_TREES: usize = 32;
const MISS_SHARE_TREES: BoosterShape = BoosterShape { trees: 80, depth: 4, rate: 0.1 };

#[derive(Serialize, Deserialize)]
pub enum WordModel {
    Boosted(Boosted),
    Paper(Ensemble),
}

impl WordModel {
    pub fn predict(&self, profile: &Profile) -> f32 {
        match self {
            Self::Boosted(model) => model.predict(profile),
            Self::Paper(model) => model.predict(&profile.word),
        }
    }
}

/// Boosted trees and a few small nets, which err in different ways.
#[derive(Serialize, Deserialize)]
pub struct Boosted {
    trees: Booster,
    nets: Vec<Net>,
}

impl Boosted {
    pub fn fit(dataset: &Dataset, wanted: impl Fn(&Row) -> bool) -> Self {
        let rows = || dataset.words.iter().filter(|row| wanted(row));
        let example =
            |row: &Row| (dataset.profile(row).features.as_slice(), row.counts.error_rate(), row.weight());
        let examples = Examples::new(rows().map(example)).with_offsets(rows().map(|row| row.shift));
        let unused = if dataset.has_meanings { meanings::DIMENSIONS - MEANING_FOR_TREES } else { 0 };
        Self {
            trees: Booster::fit(
                &examples.columns(&(0..examples.width() - unused).collect::<Vec<_>>()),
                TREES,
            ),
            nets: (0..NETS).map(|seed| Net::fit(&examples, NetShape { seed, ..NET })).collect(),
        }
    }

    pub fn predict(&self, profile: &Profile) -> f32 {
        let nets = mean(self.nets.iter().map(|net| net.predict(&profile.features)));
        sigmoid(self.trees.predict(&profile.features)).midpoint(sigmoid(nets))
    }
}

/// The share of a word's errors that are misses, not false alarms.
#[derive(Serialize, Deserialize)]
pub struct MissShare(Booster);

impl MissShare {
    pub fn fit(dataset: &Dataset) -> Self {
        let example = |row: &Row| {
            let errors = row.counts.errors();
            (
                dataset.profile(row).features.as_slice(),
                (row.counts.misses / errors) as f32,
                (errors / (errors + 2.0)) as f32,
            )
        };
        let with_errors = dataset.words.iter().filter(|row| row.counts.errors() > 0.0);
        Self(Booster::fit(&Examples::new(with_errors.map(example)), MISS_SHARE_TREES))
    }

    pub fn predict(&self, profile: &Profile) -> f32 {
        sigmoid(self.0.predict(&profile.features))
    }
}
