mod reader;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use saidso_audio::Decoder;
use saidso_evaluation::search::{Counts, SearchScores};
use saidso_formats::{
    Excerpt, Recognised, ScoredExcerpt, Term, parse_seconds, read_ecf, read_hypotheses, read_transcript,
};

use self::reader::HitReader;
use crate::keyword_list;
use crate::output::{Cell, OutputArgs};
use crate::recordings::Recordings;

const EXAMPLES: &str = "\
Examples:
  saidso search calls/ --terms terms.txt --include-rejected --output hits.tsv
  saidso evaluate search hits.tsv --reference truth.ctm --terms terms.txt --audio calls/
  saidso evaluate search hits.tsv recogniser.ctm --reference truth.ctm --terms terms.txt --duration 2:30:00
  saidso evaluate search kwslist.xml --reference dev.rttm --terms kwlist.xml --ecf dev.ecf.xml --by-term";

/// Score keyword searches against a timed transcript: ATWV, MTWV and misses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(clap::ArgGroup::new("length").required(true)))]
pub struct Args {
    /// Each system's hits: a table or a kwslist, or a transcript to be searched as text
    #[arg(required = true)]
    hits: Vec<PathBuf>,

    /// What was really said, with a time for each word, such as a CTM or RTTM file
    #[arg(long, value_name = "FILE")]
    reference: PathBuf,

    /// The keyword list that was searched for
    #[arg(long, value_name = "FILE")]
    terms: PathBuf,

    /// The audio that was searched, for its length: files, folders or manifests
    #[arg(long, value_name = "PATH", num_args = 1.., group = "length")]
    audio: Vec<PathBuf>,

    /// The length of all the audio, in seconds or h:mm:ss
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, group = "length")]
    duration: Option<f64>,

    /// A NIST experiment control file, for the length of the audio. Only its excerpts are scored
    #[arg(long, value_name = "FILE", group = "length")]
    ecf: Option<PathBuf>,

    /// Give the miss rate at each of these many false alarms an hour, counted over the whole list
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "10,100")]
    false_alarms_per_hour: Vec<u32>,

    /// Write a row for each term
    #[arg(long, conflicts_with = "false_alarms_per_hour")]
    by_term: bool,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let terms = keyword_list::read(&args.terms)?;
    let reference = read_transcript(&args.reference)?;
    let is_timed = reference.iter().flat_map(|utterance| &utterance.words).all(|word| word.span.is_some());
    ensure!(is_timed, "{} needs a time for each word, as in a CTM or RTTM file", args.reference.display());
    let ecf = args.ecf.as_ref().map(read_ecf).transpose()?;
    let mut reader = HitReader::new(&terms, &reference, ecf.as_deref());
    let occurrences = reader.detections(Recognised::Words(reference), &args.reference)?;
    let occurrences: Vec<_> = occurrences.into_iter().map(|said| said.place).collect();
    let within = if ecf.is_some() { " within the excerpts of --ecf" } else { "" };
    ensure!(!occurrences.is_empty(), "none of the terms occurs in {}{within}", args.reference.display());

    let seconds = audio_seconds(&args, ecf.as_deref())?;
    let mut systems = Vec::new();
    for path in &args.hits {
        let detections = reader.detections(read_hypotheses(path, &terms)?, path)?;
        let scores = SearchScores::new(terms.len(), &occurrences, &detections, seconds);
        let fits = scores.counts().iter().all(|counts| (counts.occurrences as f64) < seconds.round());
        ensure!(fits, "{seconds:.1} s of audio is too little to hold the reference's words");
        systems.push((Cell::text(path.to_string_lossy()), scores));
    }
    if args.by_term { write_terms(&systems, &terms, &args.output) } else { write_summary(&systems, &args) }
}

fn audio_seconds(args: &Args, ecf: Option<&[ScoredExcerpt]>) -> anyhow::Result<f64> {
    let length = |excerpt: &Excerpt| match excerpt.duration {
        Some(duration) => Ok(duration),
        None => Decoder::open(&excerpt.audio)
            .and_then(Decoder::into_seconds)
            .map(|seconds| seconds - excerpt.offset)
            .with_context(|| excerpt.audio.display().to_string()),
    };
    match (args.duration, ecf) {
        (Some(seconds), _) => Ok(seconds),
        (_, Some(ecf)) => Ok(ecf.iter().map(|excerpt| excerpt.seconds).sum()),
        _ => Recordings::read(&args.audio)?.excerpts.iter().map(length).sum(),
    }
}

fn count_cells(counts: &[Counts]) -> [Cell; 3] {
    let total = |count: fn(&Counts) -> usize| Cell::Integer(counts.iter().map(count).sum::<usize>() as i64);
    [total(|term| term.occurrences), total(|term| term.found), total(|term| term.false_alarms)]
}

fn write_summary(systems: &[(Cell, SearchScores)], args: &Args) -> anyhow::Result<()> {
    let rates = &args.false_alarms_per_hour;
    let miss_columns: Vec<_> = rates.iter().map(|rate| format!("miss_at_{rate}_per_hour")).collect();
    let mut columns = vec!["hits", "atwv", "mtwv", "mtwv_score", "occurrences", "found", "false_alarms"];
    columns.extend(miss_columns.iter().map(String::as_str));
    let mut rows = args.output.rows(&columns)?;
    for (name, scores) in systems {
        let (maximum, threshold) = scores.maximum_value();
        let values = [Some(scores.actual_value()), Some(maximum), threshold];
        let mut cells = vec![name.clone()];
        cells.extend(values.map(|value| Cell::optional_number(value, 4)));
        cells.extend(count_cells(scores.counts()));
        cells.extend(rates.iter().map(|&rate| Cell::number(scores.miss_rate_at(rate.into()), 4)));
        rows.write(&cells)?;
    }
    rows.finish()
}

fn write_terms(systems: &[(Cell, SearchScores)], terms: &[Term], output: &OutputArgs) -> anyhow::Result<()> {
    let mut rows = output.rows(&["term", "hits", "twv", "occurrences", "found", "false_alarms"])?;
    for (index, term) in terms.iter().enumerate() {
        for (name, scores) in systems {
            let value = Cell::optional_number(scores.term_value(index), 4);
            let counts = count_cells(&scores.counts()[index..=index]);
            rows.write(&[[Cell::text(&term.text), name.clone(), value], counts].concat())?;
        }
    }
    rows.finish()
}
