use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use saidso_formats::{Excerpt, Term};
use saidso_types::{Decision, Hypothesis, Verdict};

use crate::keyword_list;
use crate::parallel::map_in_order;
use crate::progress::warn;
use crate::recordings::Recordings;
use crate::report::{Origin, ReportArgs};
use crate::verifier::{Fault, Questions, VerifierArgs};

const EXAMPLES: &str = "\
Examples:
  saidso search call.wav --term refund --term \"cancel my subscription\"
  saidso search calls/ --terms terms.txt --output hits.tsv
  saidso search manifest.jsonl --terms kwlist.xml --format kwslist
  arecord -f S16_LE -r 16000 | saidso search - --terms terms.txt --format jsonl";

/// Find terms in audio, where there is no recogniser
///
/// From a pipe, each row is written as soon as it is decided, so the audio may be live.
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
        terms.extend(keyword_list::read(path)?);
    }
    let mut seen = HashSet::new();
    let watch: Vec<_> =
        terms.iter().filter(|term| seen.insert(&term.text)).map(Term::to_hypothesis).collect();
    let recordings = Recordings::read(&args.audio)?;
    let mut report = args.report.open(&terms, args.terms.as_deref(), &args.verifier)?;
    let include_rejected = args.include_rejected || report.needs_rejected_hits();
    let sides: Vec<_> = recordings.files().into_iter().flat_map(by_channel).collect();
    let verifier = args.verifier.open(sides.len())?;
    let bar = &verifier.progress;

    let search = |excerpts: &[&Excerpt], keep: &mut dyn FnMut(usize, Verdict) -> anyhow::Result<()>| {
        let Excerpt { audio, channel, language, .. } = excerpts[0].clone();
        let parts: Option<_> = excerpts.iter().map(|excerpt| recordings.part(excerpt)).collect();
        let questions = Questions {
            language,
            watch: watch.iter().map(|term| Hypothesis { channel, ..term.clone() }).collect(),
            regions: parts.unwrap_or_default(),
            channels_are_sides: true,
            ..Questions::default()
        };
        let answers = verifier.judge(&audio, questions, |term, hit| {
            let is_rejected = hit.outcome.as_ref().is_ok_and(|finding| finding.decision == Decision::Reject);
            if is_rejected && !include_rejected { Ok(()) } else { keep(term, hit) }
        })?;
        anyhow::Ok(answers.fault)
    };

    let is_live = matches!(&sides[..], [only] if !only[0].audio.is_file());
    if is_live {
        report.write_each_row_at_once();
    }
    let mut failed_terms = HashSet::new();
    let mut write = |excerpt: &Excerpt, term: usize, hit: Verdict| {
        // A term that is unusable fails in every recording, but needs only one row.
        if hit.outcome.is_err() && !failed_terms.insert(term) {
            return Ok(());
        }
        bar.suspend(|| {
            report.write(&Origin::of(excerpt), &watch[term], &Verdict { id: String::new(), ..hit })
        })
    };
    let mut failed_recordings = 0;
    let mut note = |fault: Option<Fault>| match fault {
        None => anyhow::Ok(()),
        Some(Fault::Unusable(fault)) if recordings.is_one_file => Err(fault.into()),
        Some(Fault::Unusable(fault) | Fault::Damaged(fault)) => {
            bar.suspend(|| warn(fault));
            failed_recordings += 1;
            Ok(())
        }
    };

    if is_live {
        note(search(&sides[0], &mut |term, hit| write(sides[0][0], term, hit))?)?;
    } else {
        let search_side = |index: usize| {
            let mut hits = Vec::new();
            let fault = search(&sides[index], &mut |term, hit| {
                hits.push((term, hit));
                Ok(())
            });
            hits.sort_by(|(_, a), (_, b)| start(a).total_cmp(&start(b)));
            (sides[index][0], hits, fault)
        };
        map_in_order((0..sides.len()).collect(), verifier.threads, search_side, |(excerpt, hits, fault)| {
            note(fault?)?;
            hits.into_iter().try_for_each(|(term, hit)| write(excerpt, term, hit))
        })?;
    }
    bar.finish_and_clear();
    if failed_recordings > 0 {
        warn(format!("{failed_recordings} of {} recordings could not be searched to their end", sides.len()));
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
