mod measure;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use saidso_evaluation::{calibration_error, equal_error_rate, normalised_cross_entropy, plot};
use saidso_formats::{Trial, read_labels, read_trials, write_atomically};
use saidso_learning::{log_odds, sigmoid};

use crate::output::{Cell, OutputArgs};
use crate::parallel::ThreadArgs;
use crate::scorer::ScorerArgs;

const EXAMPLES: &str = "\
Examples:
  saidso evaluate verification trials.tsv --pack commands.pack
  saidso evaluate verification trials.tsv --model whisper-base --plot det.svg";
/// A list with more terms than this gets no row for each.
const MOST_TERM_ROWS: usize = 200;

/// Measure a model or a pack on a labelled trial list
///
/// There is a column for each method, on the closed set (the audio in which some listed term is said) and, if
/// there is other audio, on the open set (all of it). Error rates are in percent.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A table with columns `audio`, `term`, `label` (1 or 0) and optionally `start`, `end` and more
    trials: PathBuf,

    /// The language of the audio, where the list names none
    #[arg(long, default_value = "en", value_name = "CODE")]
    language: String,

    /// Draw misses against false accepts, a DET plot, in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    scorer: ScorerArgs,
}

/// One method on one set of trials.
struct Column<'a> {
    name: String,
    scored: Vec<(f64, bool)>,
    by_term: HashMap<&'a str, Vec<(f64, bool)>>,
    milliseconds: Option<f64>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (trials, labels) = (read_trials(&args.trials)?, read_labels(&args.trials)?);
    ensure!(
        labels.contains(&true) && labels.contains(&false),
        "the list needs trials with the label 1 and with the label 0"
    );
    let (methods, scorers): (Vec<_>, Vec<_>) = args.scorer.open_each_method()?.into_iter().unzip();
    let scores = measure::scores(&scorers, &trials, &args.language, args.threads.count())?;
    let times = measure::milliseconds(&scorers, &trials, &args.language);

    let mut columns = Vec::new();
    for (set, members) in sets(&trials, &labels) {
        for ((method, scores), &milliseconds) in methods.iter().zip(&scores).zip(&times) {
            let mut column = Column {
                name: format!("{set}_{}", method.name()),
                scored: Vec::new(),
                by_term: HashMap::new(),
                milliseconds,
            };
            for &index in &members {
                column.scored.push((scores[index], labels[index]));
                column.by_term.entry(&trials[index].term).or_default().push((scores[index], labels[index]));
            }
            columns.push(column);
        }
    }
    if let Some(path) = &args.plot {
        let widest = &columns[columns.len() - methods.len()..];
        let curves: Vec<_> = methods
            .iter()
            .zip(widest)
            .map(|(method, column)| (method.name().to_owned(), column.scored.clone()))
            .collect();
        let svg = plot::det(&args.trials.file_name().unwrap_or_default().to_string_lossy(), &curves)?;
        write_atomically(path, svg.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    write_table(&trials, &columns, &args.output)
}

/// The places of the trials in the closed set, if it has both labels, and in the open set, if that is larger.
fn sets(trials: &[Trial], labels: &[bool]) -> Vec<(&'static str, Vec<usize>)> {
    let place = |index: usize| {
        let hint = trials[index]
            .hypothesis
            .as_ref()
            .ok()
            .map(|claim| [claim.start, claim.end].map(|time| time.map(f64::to_bits)));
        (&trials[index].audio, hint)
    };
    let with_a_term: HashSet<_> = (0..trials.len()).filter(|&index| labels[index]).map(place).collect();
    let closed: Vec<usize> = (0..trials.len()).filter(|&index| with_a_term.contains(&place(index))).collect();
    let open = (closed.len() < trials.len()).then(|| ("open", (0..trials.len()).collect()));
    closed.iter().any(|&index| !labels[index]).then_some(("closed", closed)).into_iter().chain(open).collect()
}

fn write_table(trials: &[Trial], columns: &[Column<'_>], output: &OutputArgs) -> anyhow::Result<()> {
    let names: Vec<&str> =
        ["term", "measure"].into_iter().chain(columns.iter().map(|column| column.name.as_str())).collect();
    let mut rows = output.rows(&names)?;
    let mut write =
        |term: Option<&str>, measure: &str, decimals: usize, value: &dyn Fn(&Column<'_>) -> Option<f64>| {
            let values = columns.iter().map(|column| Cell::optional_number(value(column), decimals));
            rows.write(
                &[term.map_or(Cell::Empty, Cell::text), Cell::text(measure)]
                    .into_iter()
                    .chain(values)
                    .collect::<Vec<_>>(),
            )
        };
    let percent = |rate: Option<f64>| rate.map(|rate| 100.0 * rate);
    let of_term = |column: &Column<'_>, term: &str| percent(equal_error_rate(column.by_term.get(term)?));

    let mut seen = HashSet::new();
    let terms: Vec<&str> =
        trials.iter().map(|trial| trial.term.as_str()).filter(|&term| seen.insert(term)).collect();
    if terms.len() <= MOST_TERM_ROWS {
        for &term in terms.iter().filter(|term| columns.iter().any(|column| of_term(column, term).is_some()))
        {
            write(Some(term), "eer", 2, &|column| of_term(column, term))?;
        }
        write(None, "mean_eer", 2, &|column| {
            let rates: Vec<f64> = terms.iter().filter_map(|term| of_term(column, term)).collect();
            Some(rates.iter().sum::<f64>() / rates.len() as f64)
        })?;
    }
    write(None, "pooled_eer", 2, &|column| percent(equal_error_rate(&column.scored)))?;
    write(None, "calibration_error", 2, &|column| {
        percent(calibration_error(&posteriors(&column.scored, 0.5)))
    })?;
    write(None, "nce", 3, &|column| {
        let share =
            column.scored.iter().filter(|(_, said)| *said).count() as f64 / column.scored.len() as f64;
        normalised_cross_entropy(&posteriors(&column.scored, share))
    })?;
    write(None, "milliseconds", 3, &|column| column.milliseconds)?;
    rows.finish()
}

fn posteriors(scored: &[(f64, bool)], prior: f64) -> Vec<(f64, bool)> {
    scored.iter().map(|&(score, said)| (sigmoid(score + log_odds(prior)), said)).collect()
}
