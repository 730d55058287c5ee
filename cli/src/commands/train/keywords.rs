use std::collections::BTreeMap;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use saidso_audio::read_clip;
use saidso_evaluation::equal_error_rate;
use saidso_formats::{AtomicFile, Excerpt, read_corpus};
use saidso_verification::packs::{
    Encoder, Example, FrontEnd, HeldOut, Label, Pack, Plan, PlanOptions, Recipe, Trainer,
};
use saidso_verification::{DEFAULT_MODEL, Scorer};

use crate::output::{Cell, Format, Rows};
use crate::parallel::{ThreadArgs, map_in_order};
use crate::progress::{self, warn};
use crate::scorer::open_typed;

const EXAMPLES: &str = "\
Examples:
  saidso train keywords clips/ --output commands.pack
  saidso train keywords train.jsonl --keywords up,down,left,right --output commands.pack
  saidso train keywords data/train --recipe few-shot --clips-per-keyword 5 --output wake.pack";
const COLUMNS: [&str; 7] = ["term", "clips", "prior", "held_out", "eer", "misses", "false_accepts"];
const PROGRESS_STEPS: usize = 1_000_000;

/// Train a keyword pack on your own clips
///
/// Prints, for each keyword, the error rates in percent on clips that were held out: the equal error rate, and
/// the misses and false accepts at the default threshold.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A NeMo or Lhotse manifest, a Kaldi data directory, or a folder with one subfolder a keyword
    manifest: PathBuf,

    /// Clips of any other text teach what is no keyword [default: every text]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    keywords: Vec<String>,

    /// `fast` and `paper` need no download; `few-shot` listens through Whisper and needs about five clips
    #[arg(long, default_value = "fast", value_parser = PossibleValuesParser::new(Recipe::ALL.map(Recipe::name)).map(recipe_named))]
    recipe: Recipe,

    /// Use at most this many clips of each word, from as many speakers as there are [default: all; few-shot 20]
    #[arg(long, value_name = "N")]
    clips_per_keyword: Option<usize>,

    /// The share of all speech that is a keyword. May be repeated [default: its share of the clips]
    #[arg(long, value_name = "KEYWORD=P", value_parser = parse_prior)]
    prior: Vec<(String, f64)>,

    /// For few-shot: whisper-tiny (the default), whisper-base, whisper-small or a folder
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// For few-shot: the language that the keywords are spelled in [default: the manifest's, else en]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,

    /// The same clips and seed give the same pack
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,

    /// The pack, which appears only once it is complete
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// How to write the report [default: a table on a terminal, else TSV]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    threads: ThreadArgs,
}

fn recipe_named(name: String) -> Recipe {
    Recipe::ALL.into_iter().find(|recipe| recipe.name() == name).unwrap_or_default()
}

fn parse_prior(text: &str) -> anyhow::Result<(String, f64)> {
    let (keyword, prior) = text.rsplit_once('=').context("write it as KEYWORD=P, such as stop=0.05")?;
    Ok((keyword.to_owned(), prior.trim().parse()?))
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let cannot_write = || format!("cannot write {}", args.output.display());
    let mut file = AtomicFile::create(&args.output).with_context(cannot_write)?;
    let corpus = read_corpus(&args.manifest)?;
    corpus.problems.iter().for_each(warn);
    let labels =
        corpus.excerpts.iter().map(|clip| Label { text: &clip.text, speaker: clip.speaker.as_deref() });
    let options = PlanOptions {
        recipe: args.recipe,
        keywords: args.keywords.clone(),
        clips_per_keyword: args.clips_per_keyword,
        priors: args.prior.clone(),
        seed: args.seed,
    };
    let plan = Plan::new(&labels.collect::<Vec<_>>(), &options)?;
    let trainer = Trainer { plan, front_end: front_end(&args, &corpus.excerpts)? };

    let examples = listen(&trainer, &corpus.excerpts, args.threads.count())?;
    let bar = progress::share_bar(PROGRESS_STEPS, "training");
    let advance = |share: f64| bar.inc((share * PROGRESS_STEPS as f64) as u64);
    let (pack, held_out) = trainer.train(&examples, args.threads.count(), &advance)?;
    bar.finish_and_clear();
    file.write_all(&pack.to_bytes()).and_then(|()| file.commit()).with_context(cannot_write)?;

    let counts = trainer.plan.count(&examples);
    advise(&pack, &counts, examples.len());
    if trainer.plan.lacks_other_speech() {
        warn(
            "the clips, played partly backwards, stood in for other speech, so the error rates are rough; add clips of other speech",
        );
    }
    report(&pack, &counts, &held_out, &args)
}

fn front_end(args: &Args, clips: &[Excerpt]) -> anyhow::Result<FrontEnd> {
    let asks_for_whisper = args.model.is_some() || args.language.is_some();
    ensure!(
        args.recipe == Recipe::FewShot || !asks_for_whisper,
        "--model and --language are for --recipe few-shot"
    );
    Ok(match args.recipe {
        Recipe::Paper => FrontEnd::Paper,
        Recipe::Fast => FrontEnd::Fast,
        Recipe::FewShot => {
            let model = args.model.as_deref().unwrap_or(DEFAULT_MODEL);
            let typed = open_typed(model, None)?;
            if let Some(language) = &args.language {
                typed.description().check_language(language)?;
            }
            let language =
                args.language.as_deref().or_else(|| clips.iter().find_map(|clip| clip.language.as_deref()));
            // The pack names its model, and may be opened from another directory.
            let model = if Path::new(model).is_dir() {
                path::absolute(model)?.display().to_string()
            } else {
                model.into()
            };
            FrontEnd::FewShot(Encoder { typed, model, language: language.unwrap_or("en").into() })
        }
    })
}

/// Decodes each recording once. A clip that cannot be used is named and left out.
fn listen(trainer: &Trainer, clips: &[Excerpt], threads: usize) -> anyhow::Result<Vec<Example>> {
    let mut recordings: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for &clip in trainer.plan.clips() {
        recordings.entry((&clips[clip].audio, clips[clip].channel)).or_default().push(clip);
    }
    let bar = progress::bar(trainer.plan.clips().len(), "clips");
    let hear = |((path, channel), indices): ((&PathBuf, _), Vec<usize>)| {
        let audio = read_clip(path, channel);
        let heard = indices.iter().map(|&index| {
            let clip = &clips[index];
            let part = if clip.offset > 0.0 || indices.len() > 1 {
                format!(" at {} s", clip.offset)
            } else {
                String::new()
            };
            let left_out =
                |cause: &dyn std::fmt::Display| format!("left out {}{part}: {cause}", path.display());
            let samples =
                audio.as_ref().map_err(|error| left_out(error))?.excerpt(clip.offset, clip.duration);
            trainer.listen(index, samples).map_err(|fault| left_out(&fault))
        });
        heard.collect::<Vec<_>>()
    };
    let mut examples = Vec::new();
    map_in_order(recordings.into_iter().collect(), threads, hear, |heard| {
        for clip in heard {
            bar.inc(1);
            clip.map_or_else(|problem| bar.suspend(|| warn(problem)), |pieces| examples.extend(pieces));
        }
        Ok(())
    })?;
    Ok(examples)
}

fn advise(pack: &Pack, counts: &[usize], examples: usize) {
    let (recipe, advised) = (pack.recipe(), pack.recipe().advised_clips());
    let keywords = || pack.vocabulary().iter().zip(counts);
    let few: Vec<_> =
        keywords().filter(|&(_, &count)| count < advised).map(|(keyword, _)| keyword.text.as_str()).collect();
    if !few.is_empty() {
        warn(format!(
            "the {} recipe does best with {advised} clips or more of each keyword; there are fewer of {}",
            recipe.name(),
            few.join(", ")
        ));
    }
    let unspelled: Vec<_> = keywords()
        .filter(|(keyword, _)| !keyword.is_spelled)
        .map(|(keyword, _)| keyword.text.as_str())
        .collect();
    if recipe == Recipe::FewShot && !unspelled.is_empty() {
        warn(format!(
            "Whisper does not hear these as they are spelled, so only their clips are used: {}",
            unspelled.join(", ")
        ));
    }
    if counts.iter().sum::<usize>() == examples {
        warn(
            "every clip is a keyword, so the error rates leave out other words; add clips of other speech if the pack will hear any",
        );
    }
}

fn report(pack: &Pack, counts: &[usize], held_out: &HeldOut, args: &Args) -> anyhow::Result<()> {
    let mut rows = Rows::new(args.format, None, &COLUMNS)?;
    let mut rates = Vec::new();
    for ((keyword, &clips), trials) in pack.vocabulary().iter().zip(counts).zip(held_out) {
        let count = |kind: bool| trials.iter().filter(|&&(_, said)| said == kind).count();
        let wrong = |kind: bool| {
            let errors = trials.iter().filter(|&&(score, said)| said == kind && (score >= 0.0) != said);
            100.0 * errors.count() as f64 / count(kind) as f64
        };
        let rate = equal_error_rate(trials).map(|rate| 100.0 * rate);
        rates.extend(rate);
        rows.write(&[
            Cell::text(&keyword.text),
            Cell::Integer(clips as i64),
            Cell::number(keyword.prior, 6),
            Cell::Integer(count(true) as i64),
            Cell::optional_number(rate, 2),
            Cell::number(wrong(true), 2),
            Cell::number(wrong(false), 2),
        ])?;
    }
    rows.finish()?;
    let mean = rates.iter().sum::<f64>() / rates.len().max(1) as f64;
    eprintln!("Wrote {}. Its mean equal error rate on held-out clips is {mean:.2}%.", args.output.display());
    Ok(())
}
