//! Which machines there are.

use std::fmt;
use std::str::FromStr;

use super::neighbours::ALL_NEIGHBOURS;
use crate::Learner;
use crate::learners::{Criterion, Wrapper};

/// A row of the paper's Table 2: how the features are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureSet(pub(super) Selection);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Selection {
    #[default]
    All,
    Sequential(Wrapper, Criterion),
    Importance,
}

const FEATURE_SETS: [(&str, Selection); 8] = [
    ("all", Selection::All),
    ("sfs-linear-r", Selection::Sequential(Wrapper::Linear, Criterion::Correlation)),
    ("sfs-linear-mse", Selection::Sequential(Wrapper::Linear, Criterion::SquaredError)),
    ("sfs-net-r", Selection::Sequential(Wrapper::Net, Criterion::Correlation)),
    ("sfs-net-mse", Selection::Sequential(Wrapper::Net, Criterion::SquaredError)),
    ("sfs-tree-r", Selection::Sequential(Wrapper::Tree, Criterion::Correlation)),
    ("sfs-tree-mse", Selection::Sequential(Wrapper::Tree, Criterion::SquaredError)),
    ("importance", Selection::Importance),
];

impl FeatureSet {
    pub fn names() -> impl Iterator<Item = &'static str> {
        FEATURE_SETS.into_iter().map(|(name, _)| name)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        FEATURE_SETS.into_iter().map(|(_, selection)| Self(selection))
    }

    /// The learner that Table 2 reports the set with.
    pub(crate) fn own_learner(self) -> Learner {
        match self.0 {
            Selection::All | Selection::Sequential(Wrapper::Linear, _) => Learner::Linear,
            Selection::Sequential(Wrapper::Net, _) => Learner::Net,
            Selection::Sequential(Wrapper::Tree, _) | Selection::Importance => Learner::Forest,
        }
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(FEATURE_SETS.iter().find(|(_, selection)| *selection == self.0).ok_or(fmt::Error)?.0)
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
            _ => vec![Machine::Features { set: self.features.unwrap_or_default(), learner }],
        }
    }
}
