//! Section 5: a weighted mean of machines, with weights that are fitted to held-out predictions only.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2};
use saidso_phonetics::SpokenWord;
use serde::{Deserialize, Serialize};

use super::panel::Panel;
use super::{Machine, Speech};
use crate::dataset::{Dataset, Row};
use crate::learners::swarm_weights;
use crate::{Error, Progress};

#[derive(Serialize, Deserialize)]
pub struct Ensemble {
    panel: Panel,
    weights: Vec<f32>,
}

impl Ensemble {
    /// Also gives the cross-validated rate of each profile.
    pub fn fit(
        dataset: &Dataset,
        machines: &[Machine],
        speech: Option<&Speech>,
        progress: Progress,
    ) -> Result<(Self, Vec<f32>), Error> {
        let trial = Trial::run(
            dataset,
            machines,
            speech,
            &(0..dataset.profiles.len()).collect::<Vec<_>>(),
            progress,
        )?;
        let everyone: Vec<usize> = (0..machines.len()).collect();
        let by_fold = trial.weights_by_fold(dataset, &everyone);
        let held_out = trial.held_out.iter().map(|(&word, rates)| mix(&by_fold[&dataset.folds[word]], rates));

        let weighted = machines.iter().zip(trial.weights(dataset.scored_words(), &everyone));
        let (kept, weights): (Vec<Machine>, _) =
            weighted.filter(|(_, weight)| *weight > 0.0).map(|(a, b)| (*a, b)).unzip();
        let panel = Panel::fit(&kept, &labelled(dataset, |_| true), speech)?;
        Ok((Self { panel, weights }, held_out.collect()))
    }

    pub fn predict(&self, word: &SpokenWord) -> f32 {
        mix(&self.weights, &self.panel.predict(word))
    }
}

pub fn mix(weights: &[f32], rates: &[f32]) -> f32 {
    weights.iter().zip(rates).map(|(weight, rate)| weight * rate).sum()
}

/// The paper's learners take no weights, so they are given only the words that were measured well.
fn labelled(dataset: &Dataset, wanted: impl Fn(&Row) -> bool) -> Vec<(&SpokenWord, f32)> {
    let rows = dataset.scored_words().filter(|row| wanted(row));
    rows.map(|row| (&dataset.profile(row).word, row.levelled_rate())).collect()
}

/// Every machine's predictions in cross-validation, by profile.
pub struct Trial {
    pub held_out: BTreeMap<usize, Vec<f32>>,
    /// From the panel of another fold, which was trained on the word.
    pub seen: BTreeMap<usize, Vec<f32>>,
    /// The mean over the folds, for each machine.
    pub feature_counts: Vec<f32>,
}

impl Trial {
    pub fn run(
        dataset: &Dataset,
        machines: &[Machine],
        speech: Option<&Speech>,
        profiles: &[usize],
        progress: Progress,
    ) -> Result<Self, Error> {
        let folds = dataset.fold_numbers();
        let results = dataset.each_fold("learning the paper's machines", progress, |fold| {
            let panel = Panel::fit(machines, &labelled(dataset, |row| row.fold != fold), speech)?;
            let predict = |fold: u32| -> Vec<_> {
                let words = profiles.iter().filter(|&&word| dataset.folds[word] == fold);
                words.map(|&word| (word, panel.predict(&dataset.profiles[word].word))).collect()
            };
            let next = folds.iter().copied().find(|&other| other > fold).unwrap_or(folds[0]);
            Ok((predict(fold), predict(next), panel.feature_counts()))
        })?;
        let mut trial = Self {
            held_out: BTreeMap::new(),
            seen: BTreeMap::new(),
            feature_counts: vec![0.0; machines.len()],
        };
        for (held_out, seen, counts) in results.into_values() {
            trial.held_out.extend(held_out);
            trial.seen.extend(seen);
            trial
                .feature_counts
                .iter_mut()
                .zip(counts)
                .for_each(|(mean, count)| *mean += count as f32 / folds.len() as f32);
        }
        Ok(trial)
    }

    /// For each fold, the weights that the other folds give. Machines that are not `members` get none.
    pub fn weights_by_fold(&self, dataset: &Dataset, members: &[usize]) -> BTreeMap<u32, Vec<f32>> {
        let without =
            |fold| (fold, self.weights(dataset.scored_words().filter(|row| row.fold != fold), members));
        dataset.fold_numbers().into_iter().map(without).collect()
    }

    fn weights<'a>(&self, rows: impl Iterator<Item = &'a Row>, members: &[usize]) -> Vec<f32> {
        let (rates, targets): (Vec<_>, Vec<f32>) =
            rows.map(|row| (&self.held_out[&row.words[0]], row.levelled_rate())).unzip();
        let predictions =
            Array2::from_shape_fn((rates.len(), members.len()), |(row, at)| rates[row][members[at]]);
        let mut weights = vec![0.0; self.feature_counts.len()];
        for (&member, weight) in
            members.iter().zip(swarm_weights(predictions.view(), Array1::from(targets).view()))
        {
            weights[member] = weight;
        }
        weights
    }
}
