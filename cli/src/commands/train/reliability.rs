use std::path::{Path, PathBuf};

use anyhow::Result;
use saidso_reliability::{Measurements, train};

use crate::output::{Cell, Rows, Sink};
use crate::progress;
use crate::reliability::{DataArgs, LearningArgs, print, with_progress};

const EXAMPLES: &str = "\
Examples:
  saidso train reliability --reference ref.stm --recognised whisper.ctm --output mine.model
  saidso train reliability --reference out.jsonl --recognised out.jsonl --output mine.model
  saidso train reliability --table terms.tsv --domain-text calls.txt --output mine.model";

/// Learn which terms your own recogniser gets wrong, for `strength`, `audit` and the predictor
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Also write each term's counts, as --table reads them
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,

    #[command(flatten)]
    data: DataArgs,

    #[command(flatten)]
    learning: LearningArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut file = Sink::open(Some(&args.output))?;
    let learning = args.learning.prepare(false)?;
    let data = args.data.read()?;
    print(data.word_error_rates())?;
    if let Some(path) = &args.counts {
        write_counts(path, &data.measurements)?;
    }
    let model = with_progress(|progress| train(&data.corpora(), learning.recipe(), progress))?;
    std::io::Write::write_all(&mut file, &model.to_bytes()?)?;
    file.finish()?;

    let summary = model.summary();
    if summary.skipped_terms > 0 {
        progress::warn(format!(
            "{} terms cannot be pronounced as English, and are left out",
            summary.skipped_terms
        ));
    }
    print(summary.table())?;
    eprintln!("wrote {}, trained on {} terms", args.output.display(), summary.training_terms);
    Ok(())
}

fn write_counts(path: &Path, corpora: &[Measurements]) -> Result<()> {
    let columns = ["term", "occurrences", "misses", "false_alarms", "error_rate", "heard_as", "corpus"];
    let mut rows = Rows::new(None, Some(path), &columns)?;
    for corpus in corpora {
        for measured in &corpus.terms {
            let counts = measured.counts;
            rows.write(&[
                Cell::text(&measured.term),
                Cell::number(counts.occurrences, 0),
                Cell::number(counts.misses, 3),
                Cell::number(counts.false_alarms, 3),
                Cell::number(counts.error_rate().into(), 4),
                Cell::list(&measured.heard_as),
                Cell::text(&corpus.name),
            ])?;
        }
    }
    rows.finish()
}
