//! Which machines there are.

use std::fmt;
use std::str::FromStr;

use super::neighbours::ALL_NEIGHBOURS;
use crate::Learner;
use crate::learners::{Criterion, Wrapper};

/// The rows of the paper's Table 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureSet(usize);

pub(super) enum Selection {
    All,
    Sequential(Wrapper, Criterion),
    Importance,
}

impl FeatureSet {
    pub const NAMES: [&str; 8] = [
        "all",
        "sfs-linear-r",
        "sfs-linear-mse",
        "sfs-net-r",
        "sfs-net-mse",
        "sfs-tree-r",
        "sfs-tree-mse",
        "importance",
    ];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::NAMES.len()).map(Self)
    }

    /// The learner that Table 2 reports the set with.
    pub(crate) fn own_learner(self) -> Learner {
        match self.selection() {
            Selection::All | Selection::Sequential(Wrapper::Linear, _) => Learner::Linear,
            Selection::Sequential(Wrapper::Net, _) => Learner::Net,
            Selection::Sequential(Wrapper::Tree, _) | Selection::Importance => Learner::Forest,
        }
    }

    pub(super) fn selection(self) -> Selection {
        match self.0 {
            0 => Selection::All,
            at @ 1..=6 => Selection::Sequential(
                [Wrapper::Linear, Wrapper::Net, Wrapper::Tree][(at - 1) / 2],
                [Criterion::Correlation, Criterion::SquaredError][(at - 1) % 2],
            ),
            _ => Selection::Importance,
        }
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[self.0])
    }
}

impl FromStr for FeatureSet {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|set| set.to_string() == name).ok_or(format!("there is no feature set {name:?}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// The segmentation counts from 1.
    Acoustic {
        segmentation: usize,
        clusters: usize,
        neighbours: usize,
    },
    Phonetic {
        neighbours: usize,
    },
    Features {
        set: FeatureSet,
        learner: Learner,
    },
}

impl Machine {
    pub const FAMILIES: [&str; 3] = ["acoustic", "phonetic", "feature"];
    pub const REGRESSORS: [Learner; 3] = [Learner::Linear, Learner::Net, Learner::Forest];

    /// An index of [`Machine::FAMILIES`].
    pub fn family(self) -> usize {
        match self {
            Self::Acoustic { .. } => 0,
            Self::Phonetic { .. } => 1,
            Self::Features { .. } => 2,
        }
    }

    /// Whether two machines can share their distances or their selection of features.
    pub(super) fn shares_work(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Acoustic { segmentation, clusters, .. }, Self::Acoustic { neighbours, .. }) => {
                *other == Self::Acoustic { segmentation, clusters, neighbours }
            }
            (Self::Phonetic { .. }, Self::Phonetic { .. }) => true,
            (Self::Features { set, .. }, Self::Features { set: other, .. }) => set == other,
            _ => false,
        }
    }

    /// The rows of Tables 3, 4 and 5, and the third segmentation, which the paper describes but leaves out.
    pub fn all(with_speech: bool) -> Vec<Self> {
        const MANY: &[usize] = &[1, 3, 5, 30, ALL_NEIGHBOURS];
        const FEW: &[usize] = &[5, 30, ALL_NEIGHBOURS];
        let grid = [
            (1, 1, MANY),
            (1, 2, MANY),
            (1, 3, FEW),
            (1, 4, FEW),
            (1, 12, FEW),
            (2, 2, FEW),
            (2, 15, FEW),
            (3, 2, FEW),
        ];
        let acoustic =
            grid.into_iter().filter(|_| with_speech).flat_map(|(segmentation, clusters, counts)| {
                counts.iter().map(move |&neighbours| Self::Acoustic { segmentation, clusters, neighbours })
            });
        let phonetic =
            [1, 3, 5, 30, 50, 100, 300, ALL_NEIGHBOURS].map(|neighbours| Self::Phonetic { neighbours });
        let features =
            FeatureSet::all().flat_map(|set| Self::REGRESSORS.map(|learner| Self::Features { set, learner }));
        acoustic.chain(phonetic).chain(features).collect()
    }
}

/// The settings of a single one of the paper's learners.
#[derive(Clone, Copy, Debug, Default)]
pub struct PaperOptions {
    /// For the linear, net and forest learners; all the features by default.
    pub features: Option<FeatureSet>,
    /// For the phonetic and acoustic learners; 30 by default, and 0 for all.
    pub neighbours: Option<usize>,
    /// For the acoustic learner: 1 (the default), 2 or 3.
    pub segmentation: Option<usize>,
    /// For the acoustic learner; 2 by default.
    pub clusters: Option<usize>,
}

impl PaperOptions {
    pub(crate) fn machines(self, learner: Learner, with_speech: bool) -> Vec<Machine> {
        let neighbours = self.neighbours.map_or(30, |count| if count == 0 { ALL_NEIGHBOURS } else { count });
        let (segmentation, clusters) =
            (self.segmentation.unwrap_or(1).clamp(1, 3), self.clusters.unwrap_or(2).max(1));
        match learner {
            Learner::Ensemble => Machine::all(with_speech),
            Learner::Phonetic => vec![Machine::Phonetic { neighbours }],
            Learner::Acoustic => vec![Machine::Acoustic { segmentation, clusters, neighbours }],
            _ => vec![Machine::Features { set: self.features.unwrap_or(FeatureSet(0)), learner }],
        }
    }
}
