use std::path::PathBuf;

use anyhow::{Context, Result};
use saidso_predictor_svc::DEFAULT_MIN_STRENGTH;
use saidso_proto::v1;

use crate::output::{Cell, OutputArgs};
use crate::predictor::{self, ModelArgs};

const EXAMPLES: &str = "\
Examples:
  saidso audit --terms terms.txt
  saidso audit --terms terms.csv --min-strength 20 --model mine.model --output problems.tsv";

const COLUMNS: [&str; 7] = ["term", "problem", "other", "strength", "error_rate", "suggestions", "reason"];

/// Name the weak terms of a keyword list, and the pairs that will be mistaken for each other
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The list: one term a line, or a table with a `term` column and perhaps a `pronunciation` one
    #[arg(long, value_name = "FILE")]
    terms: PathBuf,

    /// Terms below this strength are weak
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MIN_STRENGTH, value_parser = clap::value_parser!(u32).range(0..=100))]
    min_strength: u32,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let terms = predictor::read_terms(&args.terms)?;
    let mut rows = args.output.rows(&COLUMNS)?;
    let audit = args.model.open(false)?.audit(&terms, args.min_strength)?;
    let text = |index: u32| {
        terms
            .get(index as usize)
            .map(|term| Cell::text(&term.text))
            .context("the server named a term that was not sent")
    };

    let mut problems = Vec::new();
    let (mut weak, mut failed) = (0, 0);
    for v1::WeakTerm { term_index, prediction } in audit.weak_terms {
        let prediction = prediction.unwrap_or_default();
        let (problem, count, reason) = match prediction.failure {
            Some(failure) => ("error", &mut failed, Some(failure.message)),
            None => (
                "weak",
                &mut weak,
                prediction.reasons.into_iter().find(|reason| !reason.helps).map(|reason| reason.text),
            ),
        };
        *count += 1;
        let cells = [
            text(term_index)?,
            Cell::text(problem),
            Cell::Empty,
            prediction.strength.map_or(Cell::Empty, |strength| Cell::Integer(strength.into())),
            Cell::optional_number(prediction.error_rate, 4),
            Cell::list(prediction.suggestions.into_iter().map(|suggestion| suggestion.term)),
            reason.map_or(Cell::Empty, Cell::Text),
        ];
        problems.push((term_index, cells));
    }
    for collision in &audit.collisions {
        let cells = [
            text(collision.first_index)?,
            Cell::text(collision.kind().as_str_name().trim_start_matches("COLLISION_KIND_").to_lowercase()),
            text(collision.second_index)?,
            Cell::Empty,
            Cell::Empty,
            Cell::List(Vec::new()),
            Cell::text(&collision.reason),
        ];
        problems.push((collision.first_index, cells));
    }
    problems.sort_by_key(|problem| problem.0);
    problems.iter().try_for_each(|(_, cells)| rows.write(cells))?;
    rows.finish()?;
    eprintln!(
        "{} terms: {weak} weak, {failed} not rated; colliding pairs: {}",
        terms.len(),
        audit.collisions.len()
    );
    Ok(())
}
