//! Cross-validation over terms.

use std::collections::HashMap;

use saidso_evaluation::plot::Plot;
use saidso_learning::sigmoid;
use saidso_phonetics::Source;

use super::{ABSENT, Pairs, Report, Table, Value, share};
use crate::advice::{alternatives, is_stronger};
use crate::dataset::{Dataset, Row};
use crate::knowledge::phones::seconds;
use crate::learners::mean;
use crate::phrase_model::any_wrong;
use crate::training::{Outcome, Training};
use crate::{Accuracy, Error, Measurements, Progress, Recipe, Summary, Term};

pub fn cross_validate(
    corpora: &[&Measurements],
    recipe: Recipe,
    progress: Progress,
) -> Result<Report, Error> {
    let Training { model, dataset, profiles, phrases } = &Training::run(corpora, recipe, progress)?;
    let words: Vec<Outcome> =
        dataset.scored_words().map(|row| (row, row.in_corpus(profiles[row.words[0]]))).collect();
    let phrases = dataset.phrases.iter().zip(phrases).filter(|(row, _)| row.is_scored);
    let phrases: Vec<Outcome> = phrases.map(|(row, &rate)| (row, row.in_corpus(rate))).collect();
    let duration = |row: &Row| {
        row.words.iter().map(|&word| seconds(dataset.profiles[word].word.pronunciation.phones())).sum::<f32>()
    };
    let pairs = |rows: &[Outcome], predict: &dyn Fn(&Outcome) -> f32| -> Pairs {
        rows.iter().map(|scored| (predict(scored), scored.0.counts.error_rate())).collect()
    };

    let mut table = Table::new(
        "The same predictions, beside simpler ones",
        &[&["corpus", "terms", "predictor", "count", "MSE", "R", "Spearman"]],
    );
    let (learner, summary) = (&recipe.learner.to_string(), model.summary());
    let known: Vec<Outcome> = words.iter().copied().filter(|word| is_in_lexicon(dataset, word.0)).collect();
    for (corpus, measurements) in corpora.iter().enumerate() {
        let mut add = |terms: &str, rows: &[Outcome], predictor: &str, predict: &dyn Fn(&Outcome) -> f32| {
            let pairs = pairs(
                &rows.iter().copied().filter(|row| row.0.corpus == corpus).collect::<Vec<_>>(),
                predict,
            );
            let mse = if predictor == "duration" { ABSENT } else { pairs.mse() };
            if pairs.0.len() > 2 {
                table.add(
                    &[&measurements.name, &terms, &predictor],
                    [pairs.count(), mse, pairs.r(), pairs.spearman()],
                );
            }
        };
        add("words", &words, learner, &|word| word.1);
        add("lexicon words", &known, learner, &|word| word.1);
        add("words", &words, "duration", &|word| -duration(word.0));
        add("phrases", &phrases, "phrase model", &|phrase| phrase.1);
        add("phrases", &phrases, "mean of words", &|phrase| mean(word_rates(phrase.0, profiles)));
        add("phrases", &phrases, "independent words", &|phrase| {
            sigmoid(any_wrong(word_rates(phrase.0, profiles)))
        });
    }

    let by_duration = Plot::new("Error rate against duration", "Duration (s)", "Measured error rate")
        .scatter("", pairs(&words, &|word| duration(word.0)).0);
    let against_measured =
        Plot::new("Predicted against measured", "Measured error rate", "Predicted error rate")
            .scatter(
                "",
                pairs(&words, &|word| word.1)
                    .0
                    .into_iter()
                    .map(|(predicted, measured)| (measured, predicted)),
            )
            .line("", [(0.0, 0.0), (1.0, 1.0)]);
    Ok(Report {
        tables: vec![summary.table(), table, suggestions(&[words, phrases].concat(), profiles)],
        plots: vec![("duration.svg", by_duration.to_svg()?), ("predicted.svg", against_measured.to_svg()?)],
    })
}

fn word_rates(row: &Row, profiles: &[f32]) -> Vec<f32> {
    row.words.iter().map(|&word| row.in_corpus(profiles[word])).collect()
}

pub(super) fn is_in_lexicon(dataset: &Dataset, word: &Row) -> bool {
    dataset.profile(word).word.source == Source::Lexicon
}

/// Compares each term with the alternatives to it that were measured in the same corpus.
fn suggestions(scored: &[Outcome], profiles: &[f32]) -> Table {
    let by_reading: HashMap<_, _> =
        scored.iter().map(|&(row, rate)| ((row.corpus, row.reading.as_str()), (row, rate))).collect();
    let mut pairs = Vec::new();
    for &(row, rate) in scored {
        let weakest =
            (0..row.words.len()).max_by(|&a, &b| profiles[row.words[a]].total_cmp(&profiles[row.words[b]]));
        for text in
            Term::new(&row.reading).ok().zip(weakest).iter().flat_map(|(term, at)| alternatives(term, *at))
        {
            if let Some(&(other, other_rate)) = by_reading.get(&(row.corpus, text.as_str())) {
                pairs.push((
                    is_stronger(
                        (other_rate, &word_rates(other, profiles)),
                        (rate, &word_rates(row, profiles)),
                    ),
                    row.counts.error_rate(),
                    other.counts.error_rate(),
                ));
            }
        }
    }
    let mut table = Table::new(
        "Measured error rates of suggestions, chosen by held-out predictions",
        &[&["alternatives", "pairs", "term", "alternative", "share better"]],
    );
    for (name, only_suggested) in [("suggested", true), ("any synonym", false)] {
        let pairs: Vec<_> = pairs.iter().filter(|pair| pair.0 || !only_suggested).collect();
        let means = [mean(pairs.iter().map(|pair| pair.1)), mean(pairs.iter().map(|pair| pair.2))];
        let [before, after] = means.map(|mean| Value::Number(mean.into(), 3));
        table.add(
            &[&name],
            [
                Value::Number(pairs.len() as f64, 0),
                before,
                after,
                share(pairs.iter().map(|pair| pair.2 < pair.1)),
            ],
        );
    }
    table
}

impl Summary {
    pub fn table(&self) -> Table {
        let title = format!(
            "Cross-validated accuracy of the {} learner, on terms that it has not seen",
            self.learner
        );
        let mut table = Table::new(&title, &[&["terms", "count", "MSE", "R", "Spearman", "coverage"]]);
        for (name, accuracy) in
            [("words", self.words)].into_iter().chain(self.phrases.map(|it| ("phrases", it)))
        {
            let Accuracy { terms, correlation, rank_correlation, mean_squared_error, interval_coverage } =
                accuracy;
            let shares =
                [correlation, rank_correlation, interval_coverage].map(|value| Value::Number(value, 3));
            table.add(
                &[&name],
                [Value::Number(terms as f64, 0), Value::Number(mean_squared_error, 4)]
                    .into_iter()
                    .chain(shares),
            );
        }
        table
    }
}
