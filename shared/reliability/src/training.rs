//! Fits a model. Its intervals, its trust in evidence and its stated accuracy all come from held-out folds.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use saidso_evaluation::{mean_squared_error, pearson, spearman};
use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, Row};
use crate::paper::Ensemble;
use crate::phrase_model::{Phrase, PhraseModel};
use crate::scales::{Intervals, Strengths};
use crate::word_model::{Boosted, MissShare, WordModel};
use crate::{
    Accuracy, Domain, Error, Measurements, Model, PaperOptions, Progress, Speech, Summary, evidence,
};

/// Scored phrases, without which the built-in model's way with phrases is better than one learnt here.
const FEWEST_PHRASES: usize = 100;

/// All but the first are the paper's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Learner {
    #[default]
    Boosted,
    Linear,
    Net,
    Forest,
    Phonetic,
    Acoustic,
    Ensemble,
}

impl Learner {
    pub const ALL: [Self; 7] = [
        Self::Boosted,
        Self::Linear,
        Self::Net,
        Self::Forest,
        Self::Phonetic,
        Self::Acoustic,
        Self::Ensemble,
    ];
    pub const NAMES: [&str; 7] = ["boosted", "linear", "net", "forest", "phonetic", "acoustic", "ensemble"];
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for Learner {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|learner| learner.to_string() == name)
            .ok_or(format!("there is no learner {name:?}"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Recipe<'a> {
    pub learner: Learner,
    pub paper: PaperOptions,
    pub domain: Option<&'a Domain>,
    pub speech: Option<&'a Speech>,
}

pub fn train(corpora: &[&Measurements], recipe: Recipe, progress: Progress) -> Result<Model, Error> {
    Ok(Training::run(corpora, recipe, progress)?.model)
}

/// A model, and what it was made from.
pub struct Training {
    pub model: Model,
    pub dataset: Dataset,
    /// The cross-validated rate of each profile.
    pub profiles: Vec<f32>,
    /// That of each phrase, if there were enough.
    pub phrases: Vec<f32>,
}

impl Training {
    pub fn run(corpora: &[&Measurements], recipe: Recipe, progress: Progress) -> Result<Self, Error> {
        let dataset = Dataset::new(corpora, recipe.domain)?;
        let (word_model, profiles) = fit_words(&dataset, recipe, progress)?;
        let words: Vec<f32> = dataset.words.iter().map(|row| profiles[row.words[0]]).collect();
        let (phrase_model, phrases) = fit_phrases(&dataset, &profiles, recipe.domain, progress)?;

        let mut evidence = evidence::gather(&dataset.words, &words);
        evidence.append(&mut evidence::gather(&dataset.phrases, &phrases));
        let word_outcomes = outcomes(&dataset.words, &words);
        let phrase_outcomes =
            Some(outcomes(&dataset.phrases, &phrases)).filter(|all| all.len() >= FEWEST_PHRASES);
        let model = Model {
            version: String::new(),
            summary: Summary {
                learner: recipe.learner,
                training_terms: dataset.words.len() + dataset.phrases.len(),
                skipped_terms: dataset.skipped,
                words: accuracy(&word_outcomes),
                phrases: phrase_outcomes.as_deref().map(accuracy),
            },
            domain: recipe.domain.cloned(),
            has_meanings: dataset.has_meanings,
            words: word_model,
            phrases: phrase_model,
            miss_share: MissShare::fit(&dataset),
            evidence,
            strengths: Strengths::fit(words),
            word_intervals: intervals(word_outcomes.iter()),
            phrase_intervals: intervals(phrase_outcomes.as_ref().unwrap_or(&word_outcomes).iter()),
        };
        Ok(Self { model, dataset, profiles, phrases })
    }
}

fn fit_words(dataset: &Dataset, recipe: Recipe, progress: Progress) -> Result<(WordModel, Vec<f32>), Error> {
    if recipe.learner != Learner::Boosted {
        let machines = recipe.paper.machines(recipe.learner, recipe.speech.is_some());
        let (ensemble, held_out) = Ensemble::fit(dataset, &machines, recipe.speech, progress)?;
        return Ok((WordModel::Paper(ensemble), held_out));
    }
    let models = dataset
        .each_fold("learning words", progress, |fold| Ok(Boosted::fit(dataset, |row| row.fold != fold)))?;
    let held_out =
        dataset.profiles.iter().zip(&dataset.folds).map(|(profile, fold)| models[fold].predict(profile));
    Ok((WordModel::Boosted(Boosted::fit(dataset, |_| true)), held_out.collect()))
}

fn fit_phrases(
    dataset: &Dataset,
    rates: &[f32],
    domain: Option<&Domain>,
    progress: Progress,
) -> Result<(PhraseModel, Vec<f32>), Error> {
    let phrase = |row: &Row| {
        let words: Vec<_> =
            row.words.iter().map(|&word| (&dataset.profiles[word].word, rates[word])).collect();
        Phrase::new(&words, domain)
    };
    let phrases: Vec<Phrase> = dataset.phrases.iter().map(phrase).collect();
    let all = dataset.phrases.iter().zip(&phrases);
    let can_train = |fold| {
        dataset.phrases.iter().filter(|row| row.is_scored && row.fold != fold).count() >= FEWEST_PHRASES
    };
    if !dataset.fold_numbers().into_iter().all(can_train) {
        let model = Model::built_in().phrases.clone();
        let held_out = phrases.iter().map(|phrase| model.predict(phrase)).collect();
        return Ok((model, held_out));
    }
    let without = |fold| Ok(PhraseModel::fit(all.clone().filter(|(row, _)| row.fold != fold)));
    let models = dataset.each_fold("learning phrases", progress, without)?;
    Ok((PhraseModel::fit(all.clone()), all.map(|(row, phrase)| models[&row.fold].predict(phrase)).collect()))
}

/// A scored row, and its held-out prediction.
pub type Outcome<'a> = (&'a Row, f32);

fn outcomes<'a>(rows: &'a [Row], held_out: &[f32]) -> Vec<Outcome<'a>> {
    rows.iter().zip(held_out.iter().copied()).filter(|(row, _)| row.is_scored).collect()
}

/// A caller's recogniser may be like that of any corpus, so the intervals span their differences.
fn intervals<'a>(outcomes: impl Iterator<Item = &'a Outcome<'a>>) -> Intervals {
    Intervals::fit(outcomes.map(|&(row, rate)| (rate, row.counts.error_rate())).collect())
}

fn accuracy(outcomes: &[Outcome]) -> Accuracy {
    let folds: BTreeSet<u32> = outcomes.iter().map(|(row, _)| row.fold).collect();
    let covered_in = |&fold: &u32| {
        let intervals = intervals(outcomes.iter().filter(|(row, _)| row.fold != fold || folds.len() == 1));
        let is_covered = |&&(row, rate): &&Outcome| {
            let (low, high) = intervals.around(rate, 1.0);
            (low..=high).contains(&row.counts.error_rate())
        };
        outcomes.iter().filter(|(row, _)| row.fold == fold).filter(is_covered).count()
    };
    // Pooling the corpora would give credit for knowing which has the better recogniser.
    let within_corpora = |measure: fn(&[(f64, f64)]) -> f64| {
        let pair = |&(row, rate): &Outcome| (row.in_corpus(rate).into(), row.counts.error_rate().into());
        let corpora = outcomes.chunk_by(|a, b| a.0.corpus == b.0.corpus);
        let sum: f64 =
            corpora.map(|rows| rows.len() as f64 * measure(&rows.iter().map(pair).collect::<Vec<_>>())).sum();
        sum / outcomes.len() as f64
    };
    Accuracy {
        terms: outcomes.len(),
        correlation: within_corpora(pearson),
        rank_correlation: within_corpora(spearman),
        mean_squared_error: within_corpora(mean_squared_error),
        interval_coverage: folds.iter().map(covered_in).sum::<usize>() as f64 / outcomes.len() as f64,
    }
}
