//! Measured terms, with their features and folds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use saidso_learning::sigmoid;

use crate::features::Profile;
use crate::knowledge::usage;
use crate::learners::{logit, weighted_mean};
use crate::measure::stable_hash;
use crate::{Counts, Domain, Error, Measurements, Progress, Term};

const FOLDS: u32 = 10;
const FEWEST_WORDS: usize = 50;
/// Of words, and of phrases, in one corpus. More add time and little accuracy.
const MOST_ROWS: usize = 15_000;
/// Rarer words are trained on only if that leaves fewer than `ENOUGH_WORDS`.
const RAREST_TRAINED: f64 = 3.0;
const ENOUGH_WORDS: usize = 1000;
/// The rates of rarer terms are too noisy to judge by.
pub const RAREST_SCORED: f64 = 10.0;
/// The occurrences at which a row has half the greatest weight.
const HALF_WEIGHT: f32 = 15.0;

/// A term as measured in one corpus.
pub struct Row {
    pub reading: String,
    /// Indexes of [`Dataset::profiles`].
    pub words: Vec<usize>,
    pub counts: Counts,
    pub heard_as: Vec<String>,
    pub corpus: usize,
    /// How far the log odds of an error in its corpus lie above those of all the corpora.
    pub shift: f32,
    pub fold: u32,
    pub is_scored: bool,
}

impl Row {
    pub fn occurrences(&self) -> f32 {
        self.counts.occurrences as f32
    }

    pub fn weight(&self) -> f32 {
        self.occurrences() / (self.occurrences() + HALF_WEIGHT)
    }

    /// A predicted rate, moved to the level of this row's corpus.
    pub fn in_corpus(&self, rate: f32) -> f32 {
        sigmoid(logit(rate) + self.shift)
    }

    /// The measured rate, moved to the level of all the corpora.
    pub fn levelled_rate(&self) -> f32 {
        (self.counts.error_rate() * (-self.shift).exp()).min(1.0)
    }
}

pub struct Dataset {
    /// Every word of every row, once.
    pub profiles: Vec<Profile>,
    /// The fold of each profile.
    pub folds: Vec<u32>,
    pub words: Vec<Row>,
    pub phrases: Vec<Row>,
    pub has_meanings: bool,
    /// Terms that cannot be pronounced as English.
    pub skipped: usize,
}

impl Dataset {
    pub fn new(corpora: &[&Measurements], domain: Option<&Domain>) -> Result<Self, Error> {
        // What one corpus teaches about subjects does not carry over to another.
        let has_meanings = corpora.len() == 1;
        let mut dataset = Self {
            profiles: vec![],
            folds: vec![],
            words: vec![],
            phrases: vec![],
            has_meanings,
            skipped: 0,
        };
        let mut places = HashMap::new();
        for (corpus, measurements) in corpora.iter().enumerate() {
            let (words, phrases) =
                dataset.entries(measurements).into_iter().partition(|entry| entry.term.words().len() == 1);
            let words = choose(words, ENOUGH_WORDS);
            if words.len() < FEWEST_WORDS {
                return Err(Error::TooFewWords { found: words.len(), needed: FEWEST_WORDS });
            }
            if words.iter().all(|entry| entry.counts.errors() == 0.0) {
                return Err(Error::NoErrors(measurements.name.clone()));
            }
            let rarest_scored = words[FEWEST_WORDS - 1].counts.occurrences.min(RAREST_SCORED);
            for entry in words.into_iter().chain(choose(phrases, 0)) {
                let mut place = |word: &saidso_phonetics::SpokenWord| {
                    *places.entry((word.text.clone(), word.pronunciation.clone())).or_insert_with(|| {
                        dataset.profiles.push(Profile::new(word, domain, has_meanings));
                        dataset.folds.push(entry.fold.unwrap_or_else(|| stable_hash(&word.text) % FOLDS));
                        dataset.profiles.len() - 1
                    })
                };
                let words: Vec<usize> = entry.term.words().iter().map(&mut place).collect();
                let row = Row {
                    reading: entry.term.reading(),
                    fold: dataset.fold_of(&words),
                    words,
                    is_scored: entry.counts.occurrences >= rarest_scored,
                    counts: entry.counts,
                    heard_as: entry.heard_as,
                    corpus,
                    shift: 0.0,
                };
                if row.words.len() == 1 { &mut dataset.words } else { &mut dataset.phrases }.push(row);
            }
        }
        dataset.ensure_folds_can_train();
        dataset.level(corpora.len());
        Ok(dataset)
    }

    /// The terms of a corpus, with those that are said the same added up.
    fn entries(&mut self, measurements: &Measurements) -> Vec<Entry> {
        let mut entries: BTreeMap<String, Entry> = BTreeMap::new();
        for measured in measurements.terms.iter().filter(|measured| measured.counts.occurrences > 0.0) {
            let Ok(term) = Term::new(&measured.term) else {
                self.skipped += 1;
                continue;
            };
            let (heard_as, fold) = (measured.heard_as.clone(), measured.fold);
            let entry = entries.entry(term.reading());
            entry.or_insert(Entry { term, counts: Counts::default(), heard_as, fold }).counts +=
                measured.counts;
        }
        entries.into_values().collect()
    }

    /// A phrase is held out with its rarest word, so that nothing that it overlaps gives it away.
    fn fold_of(&self, words: &[usize]) -> u32 {
        let frequency = |&&word: &&usize| usage::of(&self.profiles[word].word.text).log_frequency;
        words.iter().min_by(|a, b| frequency(a).total_cmp(&frequency(b))).map_or(0, |&word| self.folds[word])
    }

    /// A table's folds are replaced if one holds most of its words, as in a table cut from a single fold.
    fn ensure_folds_can_train(&mut self) {
        let share = |fold: u32| self.scored_words().filter(|row| row.fold == fold).count();
        if self.fold_numbers().into_iter().all(|fold| 4 * share(fold) <= 3 * self.scored_words().count()) {
            return;
        }
        self.folds = self.profiles.iter().map(|profile| stable_hash(&profile.word.text) % FOLDS).collect();
        let folds: Vec<u32> =
            self.words.iter().chain(&self.phrases).map(|row| self.fold_of(&row.words)).collect();
        self.words.iter_mut().chain(&mut self.phrases).zip(folds).for_each(|(row, fold)| row.fold = fold);
    }

    fn level(&mut self, corpora: usize) {
        let level = |wanted: &dyn Fn(&&Row) -> bool| {
            logit(weighted_mean(
                self.words.iter().filter(wanted).map(|row| (row.counts.error_rate(), row.weight())),
            ))
        };
        let shifts: Vec<f32> =
            (0..corpora).map(|corpus| level(&|row| row.corpus == corpus) - level(&|_| true)).collect();
        self.words.iter_mut().chain(&mut self.phrases).for_each(|row| row.shift = shifts[row.corpus]);
    }

    pub fn profile(&self, word: &Row) -> &Profile {
        &self.profiles[word.words[0]]
    }

    pub fn scored_words(&self) -> impl Iterator<Item = &Row> + Clone {
        self.words.iter().filter(|row| row.is_scored)
    }

    pub fn fold_numbers(&self) -> Vec<u32> {
        self.folds.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Runs `work` for each fold, in parallel.
    pub fn each_fold<T: Send>(
        &self,
        stage: &str,
        progress: Progress,
        work: impl Fn(u32) -> Result<T, Error> + Sync,
    ) -> Result<BTreeMap<u32, T>, Error> {
        let (folds, done) = (self.fold_numbers(), AtomicUsize::new(0));
        progress(stage, 0, folds.len());
        let run = |&fold: &u32| {
            let result = work(fold)?;
            progress(stage, done.fetch_add(1, Ordering::Relaxed) + 1, folds.len());
            Ok((fold, result))
        };
        folds.par_iter().map(run).collect()
    }
}

struct Entry {
    term: Term,
    counts: Counts,
    heard_as: Vec<String>,
    fold: Option<u32>,
}

/// The entries to train on, commonest first. Past the limit, rarer ones are likelier to be left out.
fn choose(mut entries: Vec<Entry>, enough: usize) -> Vec<Entry> {
    let is_common = |entry: &Entry| entry.counts.occurrences >= RAREST_TRAINED;
    if entries.iter().filter(|entry| is_common(entry)).count() >= enough {
        entries.retain(is_common);
    }
    entries.sort_by_cached_key(|entry| {
        (f64::from(stable_hash(&entry.term.pronunciation())) / entry.counts.occurrences) as u64
    });
    entries.truncate(MOST_ROWS);
    entries.sort_by(|a, b| b.counts.occurrences.total_cmp(&a.counts.occurrences));
    entries
}
