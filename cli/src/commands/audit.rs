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
    let v1::AuditTermsResponse { weak_terms, mut collisions, .. } =
        args.model.open(false)?.audit(&terms, args.min_strength)?;
    let text = |index: u32| {
        let term = terms.get(index as usize).context("the server named a term that was not sent")?;
        anyhow::Ok(Cell::text(&term.text))
    };
    let has_failed = |term: &&v1::WeakTerm| term.prediction.as_ref().is_some_and(|it| it.failure.is_some());
    let failed = weak_terms.iter().filter(has_failed).count();
    let (weak, pairs) = (weak_terms.len() - failed, collisions.len());

    // Rows follow the list: each term's own problem, then its pairs with later terms.
    collisions.sort_by_key(|collision| collision.first_index);
    let (mut weak_terms, mut collisions) =
        (weak_terms.into_iter().peekable(), collisions.into_iter().peekable());
    for index in 0..terms.len() as u32 {
        if let Some(term) = weak_terms.next_if(|term| term.term_index == index) {
            rows.write(&weakness(text(index)?, term.prediction.unwrap_or_default()))?;
        }
        while let Some(collision) = collisions.next_if(|collision| collision.first_index == index) {
            rows.write(&pair(text(index)?, text(collision.second_index)?, collision))?;
        }
    }
    rows.finish()?;
    eprintln!("{} terms: {weak} weak, {failed} not rated; colliding pairs: {pairs}", terms.len());
    Ok(())
}

fn weakness(term: Cell, prediction: v1::Prediction) -> [Cell; COLUMNS.len()] {
    let cause = prediction.reasons.into_iter().find(|reason| !reason.helps).map(|reason| reason.text);
    let (problem, reason) =
        prediction.failure.map_or(("weak", cause), |failure| ("error", Some(failure.message)));
    [
        term,
        Cell::text(problem),
        Cell::Empty,
        prediction.strength.map_or(Cell::Empty, |strength| Cell::Integer(strength.into())),
        Cell::optional_number(prediction.error_rate, 4),
        Cell::list(prediction.suggestions.into_iter().map(|suggestion| suggestion.term)),
        reason.map_or(Cell::Empty, Cell::Text),
    ]
}

fn pair(first: Cell, second: Cell, collision: v1::Collision) -> [Cell; COLUMNS.len()] {
    let kind = collision.kind().as_str_name().trim_start_matches("COLLISION_KIND_").to_lowercase();
    [
        first,
        Cell::Text(kind),
        second,
        Cell::Empty,
        Cell::Empty,
        Cell::List(Vec::new()),
        Cell::Text(collision.reason),
    ]
}
