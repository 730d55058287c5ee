mod card;
mod typing;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use saidso_proto::v1;

use crate::output::{Cell, Format, OutputArgs};
use crate::parallel::{ThreadArgs, map_in_order};
use crate::predictor::{self, BATCH, ModelArgs};
use crate::progress;

const EXAMPLES: &str = "\
Examples:
  saidso strength go computer \"hey computer\"
  saidso strength --terms terms.txt --model mine.model --format tsv
  saidso strength zorvik --pronunciation \"Z AO1 R V IH0 K\"
  saidso strength --interactive";

const COLUMNS: [&str; 15] = [
    "term",
    "strength",
    "error_rate",
    "error_rate_low",
    "error_rate_high",
    "miss_rate",
    "false_alarm_rate",
    "reading",
    "pronunciation",
    "pronunciation_source",
    "measured_occurrences",
    "confusions",
    "suggestions",
    "reasons",
    "error",
];
/// What fits across a terminal.
const TABLE_COLUMNS: [usize; 8] = [0, 1, 2, 5, 6, 11, 12, 14];
/// On a terminal, this many terms or fewer are each described in full.
const MOST_CARDS: usize = 8;

/// Predict how reliably terms will be recognised, say why, and suggest stronger ones
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("input").required(true).args(["term", "terms", "interactive"]))]
pub struct Args {
    /// Words, names or phrases
    term: Vec<String>,

    /// A list of terms: one a line, or a table with a `term` column and perhaps a `pronunciation` one
    #[arg(long, value_name = "FILE")]
    terms: Option<PathBuf>,

    /// Rate a term as you type it. From a pipe, answer each line as it comes
    #[arg(long, short, conflicts_with = "output")]
    interactive: bool,

    /// ARPAbet phones for a single TERM, with "|" between words
    #[arg(long, value_name = "PHONES", conflicts_with_all = ["terms", "interactive"])]
    pronunciation: Option<String>,

    /// Leave out the confusions, suggestions and reasons, which is faster
    #[arg(long)]
    scores_only: bool,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let predictor = args.model.open(args.scores_only)?;
    if args.interactive {
        return typing::run(&predictor, args.output.format);
    }
    let mut terms = match &args.terms {
        Some(path) => predictor::read_terms(path)?,
        None => args.term.iter().map(|text| predictor::term(text)).collect(),
    };
    if let Some(pronunciation) = args.pronunciation {
        ensure!(terms.len() == 1, "--pronunciation is for one term; put a phrase in quotation marks");
        terms[0].pronunciation = pronunciation;
    }
    let is_for_reading =
        args.output.format.is_none() && args.output.output.is_none() && io::stdout().is_terminal();
    if is_for_reading && terms.len() <= MOST_CARDS {
        let cards: Vec<String> = predictor.predict(&terms)?.iter().map(card::describe).collect();
        return Ok(io::Write::write_all(&mut io::stdout(), cards.join("\n").as_bytes())?);
    }

    let is_table = is_for_reading || args.output.format == Some(Format::Table);
    let shown: Vec<usize> = if is_table { TABLE_COLUMNS.into() } else { (0..COLUMNS.len()).collect() };
    let mut rows = args.output.rows(&shown.iter().map(|&at| COLUMNS[at]).collect::<Vec<_>>())?;
    let (bar, mut failures) = (progress::bar(terms.len(), "terms"), 0);
    let write = |predictions: Result<Vec<v1::Prediction>>| {
        for prediction in predictions? {
            failures += usize::from(prediction.failure.is_some());
            let mut cells = cells(prediction);
            rows.write(
                &shown.iter().map(|&at| std::mem::replace(&mut cells[at], Cell::Empty)).collect::<Vec<_>>(),
            )?;
            bar.inc(1);
        }
        Ok(())
    };
    map_in_order(
        terms.chunks(BATCH).collect(),
        args.threads.count(),
        |batch| predictor.predict(batch),
        write,
    )?;
    drop(bar);
    rows.finish()?;
    if failures > 0 {
        progress::warn(format!("{failures} of {} terms could not be rated", terms.len()));
    }
    Ok(())
}

fn cells(prediction: v1::Prediction) -> [Cell; COLUMNS.len()] {
    let rate = |rate| Cell::optional_number(rate, 4);
    let if_rated = |cell| if prediction.failure.is_none() { cell } else { Cell::Empty };
    let source = card::source(prediction.pronunciation_source());
    [
        Cell::text(prediction.term),
        if_rated(Cell::Integer(prediction.strength.unwrap_or_default().into())),
        rate(prediction.error_rate),
        rate(prediction.error_rate_low),
        rate(prediction.error_rate_high),
        rate(prediction.miss_rate),
        rate(prediction.false_alarm_rate),
        if_rated(Cell::text(prediction.reading)),
        if_rated(Cell::text(prediction.pronunciation)),
        if_rated(Cell::text(source)),
        if_rated(Cell::Integer(prediction.measured_occurrences.into())),
        Cell::list(prediction.confusions),
        Cell::list(prediction.suggestions.into_iter().map(|suggestion| suggestion.term)),
        Cell::list(prediction.reasons.into_iter().map(|reason| reason.text)),
        prediction.failure.as_ref().map_or(Cell::Empty, |failure| Cell::text(&failure.message)),
    ]
}
