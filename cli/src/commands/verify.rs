mod batch;
mod pairing;

use std::path::{Path, PathBuf};

use saidso_formats::{Term, parse_seconds, read_trials, recording_name};
use saidso_types::{Failure, Hypothesis};

use crate::keyword_list;
use crate::recordings::Recordings;
use crate::report::{Origin, ReportArgs};
use crate::verifier::VerifierArgs;

const EXAMPLES: &str = "\
Examples:
  saidso verify call.wav --term refund --start 8.1 --end 8.7
  saidso verify clip.wav --term \"lights on\" --rival \"lights off\"
  saidso verify call.m4a --hypotheses whisper.json --terms terms.txt
  saidso verify calls/ --hypotheses transcripts/ --terms terms.txt --output hits.tsv
  saidso verify data/dev --hypotheses dev.ctm --format ctm
  saidso verify --trials trials.tsv --format tsv
  ffmpeg -i call.amr -f wav - | saidso verify - --term refund";

/// Judge whether terms were really said
///
/// The exit status is 0 when the run completes, whatever the verdicts. Rows that failed have the decision
/// `error`, and are counted on standard error.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(clap::ArgGroup::new("question").required(true).multiple(true)))]
pub struct Args {
    /// Audio files, folders, Kaldi data directories, NeMo or Lhotse manifests, or - for standard input
    #[arg(required_unless_present = "trials")]
    audio: Vec<PathBuf>,

    /// A word or phrase to verify. May be repeated
    #[arg(long, group = "question")]
    term: Vec<String>,

    /// About when the term starts, in seconds or h:mm:ss [default: anywhere]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, conflicts_with = "hypotheses")]
    start: Option<f64>,

    /// About when the term ends
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, conflicts_with = "hypotheses")]
    end: Option<f64>,

    /// Another way to write --term. May be repeated
    #[arg(long, value_name = "TEXT", requires = "term")]
    spelling: Vec<String>,

    /// A term that --term must beat. May be repeated
    #[arg(long, value_name = "TERM", requires = "term")]
    rival: Vec<String>,

    /// A keyword list: one term a line, a table with a `term` column, or a NIST kwlist
    #[arg(long, value_name = "FILE", group = "question")]
    terms: Option<PathBuf>,

    /// A recogniser's output, or a folder of it: CTM, JSON from the Whisper family or Vosk, kwslist or a table.
    /// The listed terms are found in it; without a list, every word is verified
    #[arg(long, value_name = "FILE", group = "question")]
    hypotheses: Option<PathBuf>,

    /// Disregard the channels in --hypotheses, for a recogniser that heard them mixed
    #[arg(long, requires = "hypotheses")]
    any_channel: bool,

    /// A table of clips and hypotheses, with columns `audio`, `term` and optionally `start`, `end` and more
    #[arg(long, value_name = "FILE", group = "question")]
    #[arg(conflicts_with_all = ["audio", "term", "terms", "hypotheses", "start", "end"])]
    trials: Option<PathBuf>,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    verifier: VerifierArgs,
}

/// One row of the output, before it is judged.
struct Claim {
    origin: Origin,
    language: Option<String>,
    hypothesis: Hypothesis,
    /// Why it cannot be judged, if that is known already.
    fault: Option<Failure>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let typed = |text: &String| Term {
        spellings: args.spelling.clone(),
        rivals: args.rival.clone(),
        ..Term::new(text)
    };
    let mut terms: Vec<_> = args.term.iter().map(typed).collect();
    if let Some(path) = &args.terms {
        terms.extend(keyword_list::read(path)?);
    }
    let (claims, is_one_file) = if let Some(path) = &args.trials {
        (from_trials(path)?, false)
    } else {
        let recordings = Recordings::read(&args.audio)?;
        let claims = match &args.hypotheses {
            Some(path) => pairing::claims(&recordings, path, &terms, args.any_channel)?,
            None => from_terms(&recordings, &terms, &args),
        };
        (claims, recordings.is_one_file)
    };
    let mut report = args.report.open(&terms, args.terms.as_deref(), &args.verifier)?;
    batch::judge(&claims, is_one_file, &args.verifier, &mut report)?;
    report.finish()
}

fn from_trials(path: &Path) -> anyhow::Result<Vec<Claim>> {
    let claims = read_trials(path)?.into_iter().map(|trial| Claim {
        origin: Origin { recording: recording_name(&trial.audio), audio: trial.audio, side: None },
        language: trial.language,
        fault: trial.hypothesis.as_ref().err().cloned(),
        hypothesis: trial
            .hypothesis
            .unwrap_or_else(|_| Hypothesis { term: trial.term, ..Hypothesis::default() }),
    });
    Ok(claims.collect())
}

/// Every term, in every excerpt.
fn from_terms(recordings: &Recordings, terms: &[Term], args: &Args) -> Vec<Claim> {
    let pairs = recordings.excerpts.iter().flat_map(|excerpt| terms.iter().map(move |term| (excerpt, term)));
    let claims = pairs.map(|(excerpt, term)| {
        let hypothesis =
            Hypothesis { id: String::new(), start: args.start, end: args.end, ..term.to_hypothesis() };
        pairing::place(hypothesis, excerpt, recordings.part(excerpt), None)
    });
    claims.collect()
}
