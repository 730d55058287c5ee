//! Machines that are fitted together, sharing the work that they have in common.

use saidso_phonetics::SpokenWord;
use serde::{Deserialize, Serialize};

use super::acoustic::AcousticNeighbours;
use super::machines::Selection;
use super::neighbours::PhoneticNeighbours;
use super::{FeatureSet, Machine, Speech, linguistic};
use crate::learners::{Examples, Forest, Linear, Net, NetShape, permutation_importance, select_sequentially};
use crate::{Error, Learner};

const NET: NetShape = NetShape { hidden: 16, epochs: 40, weight_decay: 1.0, logistic: false, seed: 0 };
/// As many as the paper's forest chose.
const IMPORTANT_FEATURES: usize = 56;

#[derive(Serialize, Deserialize)]
pub struct Panel(Vec<Group>);

#[derive(Serialize, Deserialize)]
enum Group {
    Acoustic(AcousticNeighbours, Vec<usize>),
    Phonetic(PhoneticNeighbours, Vec<usize>),
    Features(Vec<usize>, Vec<Regressor>),
}

#[derive(Serialize, Deserialize)]
enum Regressor {
    Linear(Linear),
    Net(Net),
    Forest(Forest),
}

pub fn linguistic_examples(words: &[(&SpokenWord, f32)]) -> Examples {
    let rows: Vec<Vec<f32>> = words.iter().map(|(word, _)| linguistic::features(word)).collect();
    Examples::new(rows.iter().zip(words).map(|(row, &(_, rate))| (row.as_slice(), rate, 1.0)))
}

impl Panel {
    pub fn fit(
        machines: &[Machine],
        words: &[(&SpokenWord, f32)],
        speech: Option<&Speech>,
    ) -> Result<Self, Error> {
        let examples = linguistic_examples(words);
        let group = |machines: &[Machine]| {
            let (mut counts, mut learners) = (Vec::new(), Vec::new());
            for machine in machines {
                match *machine {
                    Machine::Acoustic { neighbours, .. } | Machine::Phonetic { neighbours } => {
                        counts.push(neighbours)
                    }
                    Machine::Features { learner, .. } => learners.push(learner),
                }
            }
            Ok(match machines[0] {
                Machine::Acoustic { segmentation, clusters, .. } => {
                    let speech = speech.ok_or(Error::NoSpeech)?;
                    Group::Acoustic(AcousticNeighbours::new(words, speech, segmentation, clusters)?, counts)
                }
                Machine::Phonetic { .. } => Group::Phonetic(PhoneticNeighbours::new(words), counts),
                Machine::Features { set, .. } => {
                    let columns = select(&examples, set)?;
                    let chosen = examples.columns(&columns);
                    let regressors = learners.into_iter().map(|learner| Regressor::fit(learner, &chosen));
                    Group::Features(columns, regressors.collect::<Result<_, _>>()?)
                }
            })
        };
        machines.chunk_by(Machine::shares_work).map(group).collect::<Result<_, _>>().map(Self)
    }

    /// One rate for each machine.
    pub fn predict(&self, word: &SpokenWord) -> Vec<f32> {
        let features = linguistic::features(word);
        let predict = |group: &Group| match group {
            Group::Acoustic(index, counts) => index.predict(word, counts),
            Group::Phonetic(index, counts) => index.predict(word, counts),
            Group::Features(columns, regressors) => {
                let chosen: Vec<f32> = columns.iter().map(|&column| features[column]).collect();
                regressors.iter().map(|regressor| regressor.predict(&chosen)).collect()
            }
        };
        self.0.iter().flat_map(predict).map(|rate| rate.clamp(0.001, 0.999)).collect()
    }

    /// How many linguistic features each machine uses.
    pub fn feature_counts(&self) -> Vec<usize> {
        let counts = |group: &Group| match group {
            Group::Acoustic(_, counts) | Group::Phonetic(_, counts) => vec![0; counts.len()],
            Group::Features(columns, regressors) => vec![columns.len(); regressors.len()],
        };
        self.0.iter().flat_map(counts).collect()
    }
}

fn select(examples: &Examples, set: FeatureSet) -> Result<Vec<usize>, Error> {
    let mut columns: Vec<usize> = (0..examples.width()).collect();
    match set.0 {
        Selection::All => {}
        Selection::Sequential(wrapper, criterion) => {
            columns = select_sequentially(examples, wrapper, criterion)
        }
        Selection::Importance => {
            let importance = permutation_importance(examples)?;
            columns.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
            columns.truncate(IMPORTANT_FEATURES);
        }
    }
    Ok(columns)
}

impl Regressor {
    fn fit(learner: Learner, examples: &Examples) -> Result<Self, Error> {
        Ok(match learner {
            Learner::Linear => Self::Linear(Linear::fit(examples)?),
            Learner::Net => Self::Net(Net::fit(examples, NET)),
            _ => Self::Forest(Forest::fit(examples)?),
        })
    }

    fn predict(&self, row: &[f32]) -> f32 {
        match self {
            Self::Linear(model) => model.predict(row),
            Self::Net(model) => model.predict(row),
            Self::Forest(model) => model.predict(row),
        }
    }
}
