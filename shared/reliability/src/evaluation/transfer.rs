//! Whole models on new speech: other calls, and other corpora.

use super::{ABSENT, Pairs, Table, share};
use crate::dataset::RAREST_SCORED;
use crate::knowledge::phones::seconds;
use crate::{Error, Measured, Measurements, Model, Progress, Rating, Recipe, Term, Transcripts, train};

const KINDS: [&str; 2] = ["words", "phrases"];

/// What a model, here or on a server, says of a term.
#[derive(Clone, Copy)]
pub struct Forecast {
    pub error_rate: f32,
    pub interval: (f32, f32),
}

impl From<&Rating> for Forecast {
    fn from(rating: &Rating) -> Self {
        Self { error_rate: rating.error_rate, interval: rating.interval }
    }
}

impl Forecast {
    fn covers(self, measured: &Measured) -> bool {
        (self.interval.0..=self.interval.1).contains(&measured.counts.error_rate())
    }
}

/// The terms of a corpus that occur often enough to judge by, and can be pronounced.
pub fn scored_terms(corpus: &Measurements) -> Vec<(&Measured, Term)> {
    let common = corpus.terms.iter().filter(|measured| measured.counts.occurrences >= RAREST_SCORED);
    common.filter_map(|measured| Some((measured, Term::new(&measured.term).ok()?))).collect()
}

fn kind(term: &Term) -> &'static str {
    KINDS[usize::from(term.words().len() > 1)]
}

/// Scores each corpus's forecasts, which are for its [`scored_terms`].
pub fn judge(title: &str, corpora: &[(&Measurements, Vec<Forecast>)]) -> Table {
    let columns =
        ["corpus", "terms", "count", "MSE", "R", "Spearman", "duration R", "duration Spearman", "coverage"];
    let mut table = Table::new(title, &[&columns]);
    for (corpus, forecasts) in corpora {
        let terms = scored_terms(corpus);
        for wanted in KINDS {
            let rows = || terms.iter().zip(forecasts).filter(|((_, term), _)| kind(term) == wanted);
            let model: Pairs = rows()
                .map(|((measured, _), forecast)| (forecast.error_rate, measured.counts.error_rate()))
                .collect();
            let duration: Pairs = rows()
                .map(|((measured, term), _)| (-seconds(&term.phones()), measured.counts.error_rate()))
                .collect();
            let coverage = share(rows().map(|((measured, _), forecast)| forecast.covers(measured)));
            if model.0.len() > 2 {
                let numbers = [
                    model.count(),
                    model.mse(),
                    model.r(),
                    model.spearman(),
                    duration.r(),
                    duration.spearman(),
                    coverage,
                ];
                table.add(&[&corpus.name, &wanted], numbers);
            }
        }
    }
    table
}

/// Judges each corpus by a model of the others. With two, that model is of one corpus, as a user's own is.
pub fn leave_out_corpora(
    corpora: &[&Measurements],
    recipe: Recipe,
    progress: Progress,
) -> Result<Table, Error> {
    let judged = (0..corpora.len()).map(|left_out| {
        let model = train(&[&corpora[..left_out], &corpora[left_out + 1..]].concat(), recipe, progress)?;
        let forecasts =
            scored_terms(corpora[left_out]).into_iter().map(|(_, term)| Forecast::from(&model.rate(&term)));
        Ok((corpora[left_out], forecasts.collect()))
    });
    Ok(judge("Each corpus, left out of training", &judged.collect::<Result<Vec<_>, Error>>()?))
}

/// Trains on alternate recordings, and judges on the rest the terms that were measured in both.
pub fn hold_out_calls(transcripts: &Transcripts, recipe: Recipe, progress: Progress) -> Result<Table, Error> {
    let [seen, unseen] = transcripts.measure_halves();
    let model: Model = train(&[&seen], recipe, progress)?;
    let rated = scored_terms(&unseen).into_iter().filter_map(|(measured, term)| {
        let evidence = model.evidence.get(&term.reading())?.error_rate;
        Some((kind(&term), measured, evidence, model.rate(&term)))
    });
    let rated: Vec<_> = rated.collect();
    let mut table = Table::new(
        "Held-out recordings, on terms that were measured in the others",
        &[&["terms", "predictor", "count", "MSE", "R", "Spearman", "coverage"]],
    );
    for wanted in KINDS.into_iter().filter(|&wanted| rated.iter().any(|row| row.0 == wanted)) {
        let rows = || rated.iter().filter(|row| row.0 == wanted);
        for (at, name) in ["spelling", "evidence", "blend"].into_iter().enumerate() {
            let pair = |(_, measured, evidence, rating): &(_, &Measured, f32, Rating)| {
                ([rating.from_spelling, *evidence, rating.error_rate][at], measured.counts.error_rate())
            };
            let pairs: Pairs = rows().map(pair).collect();
            let coverage =
                share(rows().map(|(_, measured, _, rating)| Forecast::from(rating).covers(measured)));
            let coverage = if name == "blend" { coverage } else { ABSENT };
            table.add(&[&wanted, &name], [pairs.count(), pairs.mse(), pairs.r(), pairs.spearman(), coverage]);
        }
    }
    Ok(table)
}
