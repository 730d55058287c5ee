//! The paper's Tables 2 to 7 and Figure 5, on the user's data.

use std::collections::BTreeMap;

use saidso_evaluation::plot::bars;

use super::folds::is_in_lexicon;
use super::{ABSENT, Pairs, Report, Table, Value};
use crate::dataset::{Dataset, Row};
use crate::learners::{mean, permutation_importance};
use crate::paper::{ALL_NEIGHBOURS, Machine, Trial, linguistic, linguistic_examples, mix};
use crate::{Error, Learner, Measurements, Progress, Speech};

const SCORES: &[&str] = &["train MSE", "train R", "MSE", "R", "Spearman", "lexicon R"];
const PLOTTED_FEATURES: usize = 20;

struct Study {
    dataset: Dataset,
    machines: Vec<Machine>,
    trial: Trial,
}

/// Without speech there are no acoustic machines, and no Table 3.
pub fn reproduce_paper(
    corpora: &[&Measurements],
    speech: Option<&Speech>,
    progress: Progress,
) -> Result<Report, Error> {
    let (dataset, machines) = (Dataset::new(corpora, None)?, Machine::all(speech.is_some()));
    let scored: Vec<usize> = dataset.scored_words().map(|row| row.words[0]).collect();
    let trial = Trial::run(&dataset, &machines, speech, &scored, progress)?;
    let study = Study { dataset, machines, trial };
    let mut tables = Vec::from(study.machine_tables());
    tables.extend([study.combination(), study.correlations()]);
    tables.retain(|table| !table.rows.is_empty());
    Ok(Report { tables, plots: vec![("importance.svg", study.importance()?)] })
}

impl Study {
    /// The columns of [`SCORES`], for a predictor that chooses from or mixes the machines' rates.
    fn scores(&self, predict: impl Fn(&Row, &[f32]) -> f32) -> [Value; 6] {
        let pairs = |rates: &BTreeMap<usize, Vec<f32>>, lexicon_only: bool| -> Pairs {
            let rows =
                self.dataset.scored_words().filter(|row| !lexicon_only || is_in_lexicon(&self.dataset, row));
            rows.map(|row| (predict(row, &rates[&row.words[0]]), row.levelled_rate())).collect()
        };
        let (seen, held_out) = (pairs(&self.trial.seen, false), pairs(&self.trial.held_out, false));
        [
            seen.mse(),
            seen.r(),
            held_out.mse(),
            held_out.r(),
            held_out.spearman(),
            pairs(&self.trial.held_out, true).r(),
        ]
    }

    fn machine_tables(&self) -> [Table; 4] {
        let mut selection = Table::new(
            "Table 2: feature selection, with the learner that selected",
            &[&["features", "count"], SCORES],
        );
        let mut acoustic = Table::new("Table 3: acoustic neighbours", &[&["set", "K", "k"], SCORES]);
        let mut phonetic = Table::new("Table 4: phonetic neighbours", &[&["k"], SCORES]);
        let mut learners =
            Table::new("Table 5: learners and feature sets", &[&["features", "learner", "count"], SCORES]);
        let name = |count: usize| if count == ALL_NEIGHBOURS { "all".into() } else { count.to_string() };
        for (at, &machine) in self.machines.iter().enumerate() {
            let scores = self.scores(|_, rates| rates[at]);
            match machine {
                Machine::Acoustic { segmentation, clusters, neighbours } => {
                    acoustic.add(&[&segmentation, &clusters, &name(neighbours)], scores);
                }
                Machine::Phonetic { neighbours } => phonetic.add(&[&name(neighbours)], scores),
                Machine::Features { set, learner } => {
                    let numbers =
                        [Value::Number(self.trial.feature_counts[at].into(), 0)].into_iter().chain(scores);
                    if learner == set.own_learner() {
                        selection.add(&[&set], numbers.clone());
                    }
                    learners.add(&[&set, &learner], numbers);
                }
            }
        }
        [selection, acoustic, phonetic, learners]
    }

    fn members(&self, wanted: impl Fn(Machine) -> bool) -> Vec<usize> {
        (0..self.machines.len()).filter(|&at| wanted(self.machines[at])).collect()
    }

    fn combination(&self) -> Table {
        let mut table = Table::new(
            "Table 6: the particle swarm's combination, and each family's weight",
            &[&["machines"], SCORES, &Machine::FAMILIES],
        );
        let is_linear = |machine| matches!(machine, Machine::Features { learner: Learner::Linear, .. });
        for (name, members) in
            [("all", self.members(|_| true)), ("all but linear", self.members(|machine| !is_linear(machine)))]
        {
            let weights = self.trial.weights_by_fold(&self.dataset, &members);
            let family_weight = |family: usize| {
                let members = self.members(|machine| machine.family() == family);
                let weight =
                    mean(weights.values().map(|weights| members.iter().map(|&at| weights[at]).sum()));
                if members.is_empty() { ABSENT } else { Value::Number(weight.into(), 3) }
            };
            let scores = self.scores(|row, rates| mix(&weights[&row.fold], rates));
            table.add(&[&name], scores.into_iter().chain((0..Machine::FAMILIES.len()).map(family_weight)));
        }
        table
    }

    fn correlations(&self) -> Table {
        let families = [0, 1, 2].map(|family| {
            let members = self.members(|machine| machine.family() == family);
            let rates = self.trial.held_out.values().filter(|_| !members.is_empty());
            rates.map(|rates| mean(members.iter().map(|&at| rates[at]))).collect::<Vec<f32>>()
        });
        let mut table = Table::new(
            "Table 7: R between the families' mean predictions",
            &[&["family"], &Machine::FAMILIES],
        );
        for (name, rates) in Machine::FAMILIES.iter().zip(&families).filter(|(_, rates)| !rates.is_empty()) {
            let against = |other: &Vec<f32>| {
                if other.is_empty() {
                    ABSENT
                } else {
                    rates.iter().copied().zip(other.iter().copied()).collect::<Pairs>().r()
                }
            };
            table.add(&[name], families.iter().map(against));
        }
        table
    }

    fn importance(&self) -> Result<String, Error> {
        let words: Vec<_> = self
            .dataset
            .scored_words()
            .map(|row| (&self.dataset.profile(row).word, row.levelled_rate()))
            .collect();
        let importance = permutation_importance(&linguistic_examples(&words))?;
        let mut ranked: Vec<(String, f64)> =
            linguistic::names().map(String::from).zip(importance.into_iter().map(f64::from)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(bars("Feature importance", "Rise in out-of-bag MSE when permuted", &ranked[..PLOTTED_FEATURES])?)
    }
}
