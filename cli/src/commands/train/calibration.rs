use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use saidso_audio::{SAMPLE_RATE, read_clip};
use saidso_evaluation::{calibration_error, equal_error_rate};
use saidso_formats::{AtomicFile, read_labels, read_trials};
use saidso_learning::sigmoid;
use saidso_types::Hypothesis;
use saidso_verification::{
    Calibration, DEFAULT_MODEL, LabelledList, SessionConfig, TypedScorer, verify_clip,
};

use crate::output::{Cell, Format, Rows};
use crate::parallel::{ThreadArgs, map_in_order};
use crate::progress::{self, warn};
use crate::scorer::open_typed;

const FOLDS: usize = 3;
const FEWEST_OF_A_LABEL: usize = 10;
const FEWEST_FOR_FRESH: usize = 500;

const EXAMPLES: &str = "\
Examples:
  saidso train calibration trials.tsv --output calls.json
  saidso verify call.wav --term refund --calibration calls.json";

/// Fit the probabilities of typed terms to your own labelled trials
///
/// Prints each list's error rates before and after. Those after come from recordings that were held out.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Tables with the columns audio, term and label (1 or 0), and optionally start, end, channel and language
    #[arg(required = true)]
    trials: Vec<PathBuf>,

    /// Where to write the calibration
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// whisper-tiny, whisper-base, whisper-small or a folder
    #[arg(long, env = "SAIDSO_MODEL", default_value = DEFAULT_MODEL, value_name = "NAME")]
    model: String,

    /// The language of trials that name none
    #[arg(long, default_value = "en", value_name = "CODE")]
    language: String,

    /// Start from nothing, not from the built-in calibration. This takes thousands of varied trials
    #[arg(long)]
    fresh: bool,

    /// How to print the error rates [default: a table on a terminal, else TSV]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    threads: ThreadArgs,
}

struct Measured {
    measurements: Vec<f32>,
    said: bool,
    /// The same for all trials on one recording.
    fold: usize,
}

/// The trials, with their labels, that share a recording, a channel and a language.
type Clips = BTreeMap<(PathBuf, Option<u32>, String), Vec<(Hypothesis, bool)>>;

pub fn run(args: Args) -> anyhow::Result<()> {
    let clips =
        args.trials.iter().map(|path| read_clips(path, &args.language)).collect::<Result<Vec<_>, _>>()?;
    require_both_labels(clips.iter().flat_map(Clips::values).flatten().map(|(_, said)| *said), &args)?;
    let unwritable = || format!("cannot write {}", args.output.display());
    let mut file = AtomicFile::create(&args.output).with_context(unwritable)?;

    let scorer = open_typed(&args.model, None)?;
    let mut folds = BTreeMap::new();
    for (audio, ..) in clips.iter().flat_map(Clips::keys) {
        let next = folds.len() % FOLDS;
        folds.entry(audio.file_stem().unwrap_or_default().to_owned()).or_insert(next);
    }
    let fold_of = |audio: &Path| folds[audio.file_stem().unwrap_or_default()];
    let lists = clips.into_iter().map(|clips| measure(&scorer, clips, fold_of, args.threads.count()));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    require_both_labels(lists.iter().flatten().map(|trial| trial.said), &args)?;

    let fit = |held_out: Option<usize>| {
        let labelled = |list: &Vec<Measured>| -> LabelledList {
            let kept = list.iter().filter(|trial| Some(trial.fold) != held_out);
            kept.map(|trial| (trial.measurements.clone(), trial.said)).collect()
        };
        let (model, lists) = (scorer.whisper().fingerprint(), Vec::from_iter(lists.iter().map(labelled)));
        if args.fresh { Calibration::fit(model, &lists) } else { scorer.calibration().refit(model, &lists) }
    };
    file.write_all(fit(None).to_json().as_bytes()).and_then(|()| file.commit()).with_context(unwritable)?;

    let held_out: Vec<Calibration> = (0..FOLDS).map(|fold| fit(Some(fold))).collect();
    let columns = ["list", "trials", "eer_before", "eer_after", "ece_before", "ece_after"];
    let mut rows = Rows::new(args.format, None, &columns)?;
    for (path, list) in args.trials.iter().zip(&lists) {
        let [eer_before, ece_before] = error_rates(list, |_| scorer.calibration());
        let [eer_after, ece_after] = error_rates(list, |fold| &held_out[fold]);
        let (name, count) = (Cell::text(path.to_string_lossy()), Cell::Integer(list.len() as i64));
        rows.write(&[name, count, eer_before, eer_after, ece_before, ece_after])?;
    }
    rows.finish()
}

fn read_clips(path: &Path, default_language: &str) -> anyhow::Result<Clips> {
    let mut clips = Clips::new();
    for (trial, said) in read_trials(path)?.into_iter().zip(read_labels(path)?) {
        let mut hypothesis = trial.hypothesis?;
        let language = trial.language.unwrap_or_else(|| default_language.to_owned());
        clips.entry((trial.audio, hypothesis.channel.take(), language)).or_default().push((hypothesis, said));
    }
    Ok(clips)
}

fn require_both_labels(labels: impl Iterator<Item = bool>, args: &Args) -> anyhow::Result<()> {
    let (said, not_said): (Vec<bool>, Vec<bool>) = labels.partition(|&said| said);
    let (said, not_said) = (said.len(), not_said.len());
    let fewest = if args.fresh { FEWEST_FOR_FRESH } else { FEWEST_OF_A_LABEL };
    ensure!(
        said.min(not_said) >= fewest,
        "this needs {fewest} usable trials of each label, but {said} are labelled 1 and {not_said} are labelled 0"
    );
    Ok(())
}

/// Names each trial that cannot be measured, and leaves it out. So too, quietly, those on silence.
fn measure(
    scorer: &Arc<TypedScorer>,
    clips: Clips,
    fold_of: impl Fn(&Path) -> usize,
    threads: usize,
) -> anyhow::Result<Vec<Measured>> {
    let bar = progress::bar(clips.len(), "recordings");
    let measure_clip = |((audio, channel, language), trials): <Clips as IntoIterator>::Item| {
        let config = SessionConfig { language, ..SessionConfig::new(SAMPLE_RATE, 1) };
        let hypotheses = trials.iter().map(|(hypothesis, _)| hypothesis.clone());
        let clip = read_clip(&audio, channel).map_err(anyhow::Error::from);
        let verdicts =
            clip.and_then(|clip| Ok(verify_clip(scorer.clone(), config, &clip.samples, hypotheses)?));
        (verdicts, audio, trials)
    };
    let mut list = Vec::new();
    map_in_order(clips.into_iter().collect(), threads, measure_clip, |(verdicts, audio, trials)| {
        let leave_out =
            |cause: String| bar.suspend(|| warn(format!("left out {}: {cause}", audio.display())));
        let verdicts = verdicts.inspect_err(|error| leave_out(error.to_string())).unwrap_or_default();
        for (verdict, (hypothesis, said)) in verdicts.into_iter().zip(trials) {
            match verdict.outcome.map(|finding| finding.measurements) {
                Ok(measurements) if measurements.is_empty() => {}
                Ok(measurements) => list.push(Measured { measurements, said, fold: fold_of(&audio) }),
                Err(failure) => leave_out(format!("{:?}: {failure}", hypothesis.term)),
            }
        }
        bar.inc(1);
        Ok(())
    })?;
    Ok(list)
}

/// The equal error rate and the calibration error, in percent.
fn error_rates<'a>(list: &[Measured], for_fold: impl Fn(usize) -> &'a Calibration) -> [Cell; 2] {
    let probability = |trial: &Measured| sigmoid(for_fold(trial.fold).score(&trial.measurements));
    let scored: Vec<_> = list.iter().map(|trial| (probability(trial), trial.said)).collect();
    [equal_error_rate(&scored), calibration_error(&scored)]
        .map(|rate| Cell::optional_number(rate.map(|rate| 100.0 * rate), 2))
}
