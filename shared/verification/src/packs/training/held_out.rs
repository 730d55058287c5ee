//! Scores clips with models that never saw them, for calibration and for honest error rates.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::{Example, Plan};
use crate::calibration::Logistic;
use crate::gate::Gate;
use crate::packs::method::{Method, Observer};
use crate::packs::recipe::Models;
use crate::packs::vocabulary::Keyword;
use crate::packs::{Random, few_shot};

const FOLDS: usize = 5;
/// No further fold is trained once this many keyword clips are held out.
const ENOUGH_CLIPS: usize = 100;
/// Bounds the trials of a fold, by thinning its clips.
const MOST_TRIALS: usize = 40_000;
/// With this many speakers the pack is taken to be for anyone, and speakers are held out whole.
const MANY_SPEAKERS: usize = 10;
const COHORT_SIZE: usize = 3;
/// How many clips of a keyword choose its cohort.
const COHORT_CLIPS: usize = 30;
/// The penalty on a calibration's slope, over the number of true trials. It keeps a few clips
/// that happen to separate perfectly from promising certainty.
const SLOPE_PENALTY: f64 = 0.02;

pub struct Fold<'a> {
    pub kept: Vec<&'a Example>,
    held: Vec<&'a Example>,
}

/// For each keyword, its score by the default method on each held-out clip, and whether it was said.
pub type HeldOut = Vec<Vec<(f64, bool)>>;

pub fn folds<'a>(examples: &'a [Example], plan: &Plan) -> Vec<Fold<'a>> {
    let speakers: HashSet<_> = examples.iter().filter_map(|example| plan.speaker(example.clip)).collect();
    let mut order: Vec<&Example> = examples.iter().collect();
    order.shuffle(&mut Random::seed_from_u64(plan.seed));
    if speakers.len() >= MANY_SPEAKERS {
        order.sort_by_key(|example| plan.speaker(example.clip));
    }
    let mut classes: BTreeMap<_, Vec<&Example>> = BTreeMap::new();
    order.into_iter().for_each(|example| classes.entry(example.keyword).or_default().push(example));

    let (mut folds, mut held_clips) = (Vec::new(), 0);
    while folds.len() < FOLDS && held_clips < ENOUGH_CLIPS {
        let mut fold = Fold { kept: Vec::new(), held: Vec::new() };
        for class in classes.values() {
            for (place, &example) in class.iter().enumerate() {
                let is_held = place * FOLDS / class.len() == folds.len();
                if is_held { fold.held.push(example) } else { fold.kept.push(example) }
            }
        }
        held_clips += fold.held.iter().filter(|example| example.keyword.is_some()).count();
        let stride = (fold.held.len() * plan.keywords().len()).div_ceil(MOST_TRIALS);
        fold.held = fold.held.into_iter().step_by(stride.max(1)).collect();
        folds.push(fold);
    }
    folds
}

/// Chooses the cohorts too. `fitted` has the models of each fold.
pub fn calibrate(
    folds: &[Fold<'_>],
    fitted: &[Models],
    vocabulary: &mut [Keyword],
) -> ([Logistic; 4], HeldOut) {
    let observers: Vec<_> = fitted.iter().map(Models::observer).collect();
    for keyword in 0..vocabulary.len() {
        vocabulary[keyword].cohort = cohort(&observers[0], &folds[0].kept, keyword, vocabulary.len());
    }
    let mut trials = Vec::new();
    for (fold, observer) in folds.iter().zip(&observers) {
        for &example in &fold.held {
            let mut seen = observer.clone().observe(example.take.frames.view());
            for keyword in 0..vocabulary.len() {
                let best = |method: Method| {
                    Some(method.rank(seen.as_mut(), vocabulary, keyword, Gate::new(None)).first()?.0)
                };
                trials.push((example, keyword, Method::ALL.map(best)));
            }
        }
    }

    let calibrations = Method::ALL.map(|method| {
        let rows = trials.iter().filter_map(|&(example, keyword, measures)| {
            Some((vec![measures[method as usize]?], example.keyword == Some(keyword)))
        });
        let (rows, labels): (Vec<_>, Vec<_>) = rows.unzip();
        Logistic::fit(
            &rows,
            &labels,
            SLOPE_PENALTY / labels.iter().filter(|&&said| said).count().max(1) as f64,
        )
    });
    let mut held_out = vec![Vec::new(); vocabulary.len()];
    for (example, keyword, measures) in trials {
        let measure = measures[Method::Im as usize];
        let mut score =
            measure.map_or(f64::NEG_INFINITY, |measure| calibrations[Method::Im as usize].score(&[measure]));
        if vocabulary[keyword].is_spelled {
            score = few_shot::combine(score, example.spelled[keyword]);
        }
        held_out[keyword].push((score, example.keyword == Some(keyword)));
    }
    (calibrations, held_out)
}

/// The other keywords whose models like this one's clips best.
fn cohort(
    observer: &Arc<dyn Observer>,
    examples: &[&Example],
    keyword: usize,
    keywords: usize,
) -> Vec<usize> {
    let mut likelihoods = vec![0.0; keywords];
    for example in examples.iter().filter(|example| example.keyword == Some(keyword)).take(COHORT_CLIPS) {
        let mut seen = observer.clone().observe(example.take.frames.view());
        let Some(place) = seen.places(keyword).into_iter().next() else { continue };
        for (rival, sum) in likelihoods.iter_mut().enumerate() {
            *sum += seen.log_likelihood(rival, &place) / place.len() as f64;
        }
    }
    let mut rivals: Vec<usize> = (0..keywords).filter(|&rival| rival != keyword).collect();
    rivals.sort_by(|&a, &b| likelihoods[b].total_cmp(&likelihoods[a]));
    rivals.truncate(COHORT_SIZE);
    rivals
}
