use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::ensure;
use saidso_formats::{Excerpt, Term, read_terms};
use saidso_types::{Decision, Hypothesis, Verdict};

use crate::parallel::map_in_order;
use crate::progress::{self, warn};
use crate::recordings::Recordings;
use crate::report::{Origin, ReportArgs};
use crate::verifier::{Questions, VerifierArgs};

const EXAMPLES: &str = "\
Examples:
  saidso search call.wav --term refund --term \"cancel my subscription\"
  saidso search calls/ --terms terms.txt --output hits.tsv
  saidso search manifest.jsonl --terms kwlist.xml --format kwslist";

/// Find terms in audio, where there is no recogniser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(clap::ArgGroup::new("list").required(true).multiple(true)))]
pub struct Args {
    /// Audio files, folders, Kaldi data directories, NeMo or Lhotse manifests, or - for standard input
    #[arg(required = true)]
    audio: Vec<PathBuf>,

    /// A keyword list: one term a line, a table with a `term` column, or a NIST kwlist
    #[arg(long, value_name = "FILE", group = "list")]
    terms: Option<PathBuf>,

    /// A word or phrase to find. May be repeated
    #[arg(long, group = "list")]
    term: Vec<String>,

    /// Also list the near misses, for `saidso evaluate search`. A kwslist always has them
    #[arg(long)]
    include_rejected: bool,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    verifier: VerifierArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut terms: Vec<_> = args.term.iter().map(|text| Term::new(text)).collect();
    if let Some(path) = &args.terms {
        terms.extend(read_terms(path)?);
    }
    let mut seen = HashSet::new();
    let watch: Vec<_> =
        terms.iter().filter(|term| seen.insert(&term.text)).map(Term::to_hypothesis).collect();
    let recordings = Recordings::read(&args.audio)?;
    let mut report = args.report.open(&terms, args.terms.as_deref(), &args.verifier)?;
    let include_rejected = args.include_rejected || report.needs_rejected_hits();
    let verifier = args.verifier.open()?;

    let sides: Vec<_> = recordings.files().into_iter().flat_map(by_channel).collect();
    let threads = args.verifier.threads.count();
    let (side_count, bar) = (sides.len(), progress::bar(sides.len(), "recordings"));
    let search = |excerpts: Vec<&Excerpt>| {
        let Excerpt { audio, recording, channel, language, .. } = excerpts[0].clone();
        let questions = Questions {
            language,
            watch: watch.iter().map(|term| Hypothesis { channel, ..term.clone() }).collect(),
            regions: excerpts
                .iter()
                .map(|excerpt| recordings.part(excerpt))
                .collect::<Option<_>>()
                .unwrap_or_default(),
            channels_are_sides: true,
            ..Questions::default()
        };
        let answers = verifier.judge(&audio, questions, threads / side_count, &bar);
        bar.inc(1);
        (Origin { audio, recording, side: channel.map(|channel| (channel, channel.to_string())) }, answers)
    };

    let (mut failed_terms, mut failed_recordings) = (HashSet::new(), 0);
    map_in_order(sides, threads, search, |(origin, answers)| {
        let mut answers = answers?;
        if let Some(fault) = answers.fault {
            ensure!(!(recordings.is_one_file && answers.hits.is_empty()), fault);
            bar.suspend(|| warn(fault));
            failed_recordings += 1;
        }
        answers.hits.sort_by(|a, b| start(&a.1).total_cmp(&start(&b.1)));
        for (term, verdict) in answers.hits {
            let is_wanted = match &verdict.outcome {
                Ok(finding) => include_rejected || finding.decision == Decision::Accept,
                Err(_) => failed_terms.insert(term),
            };
            if is_wanted {
                bar.suspend(|| {
                    report.write(&origin, &watch[term], &Verdict { id: String::new(), ..verdict })
                })?;
            }
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    if failed_recordings > 0 {
        warn(format!("{failed_recordings} of {side_count} recordings could not be searched to their end"));
    }
    report.finish()
}

fn by_channel(file: Vec<&Excerpt>) -> Vec<Vec<&Excerpt>> {
    let channels: BTreeSet<_> = file.iter().map(|excerpt| excerpt.channel).collect();
    let on = |channel| file.iter().copied().filter(|excerpt| excerpt.channel == channel).collect();
    channels.into_iter().map(on).collect()
}

fn start(hit: &Verdict) -> f64 {
    hit.outcome.as_ref().ok().and_then(|finding| finding.span).unwrap_or_default().start
}
