use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use saidso_formats::write_atomically;
use saidso_predictor_svc::client::Predictor;
use saidso_reliability::evaluation::{self, Forecast, Report};
use saidso_reliability::{Error, Measurements};

use crate::predictor::{self, BATCH, ModelArgs};
use crate::progress;
use crate::reliability::{DataArgs, LearningArgs, print, with_progress};

const EXAMPLES: &str = "\
Examples:
  saidso evaluate reliability --table terms.tsv --speech sentences.jsonl
  saidso evaluate reliability --reference ref.stm --recognised whisper.ctm --skip-paper
  saidso evaluate reliability --corpus calls/ meetings/ --skip-paper
  saidso evaluate reliability --table terms.tsv --model built-in";

const LEARNING: [&str; 9] = [
    "domain_text",
    "learner",
    "speech",
    "features",
    "neighbours",
    "segmentation",
    "clusters",
    "skip_paper",
    "plots",
];

/// Cross-validate a learner and the paper's tables; or with --model or --server, judge a trained model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("trained").multiple(true).args(["model", "server"]).conflicts_with_all(LEARNING))]
pub struct Args {
    /// Leave out the paper's Tables 2 to 7, which take minutes
    #[arg(long)]
    skip_paper: bool,

    /// Where to write the plots
    #[arg(long, value_name = "FOLDER", default_value = "reliability-plots")]
    plots: PathBuf,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    data: DataArgs,

    #[command(flatten)]
    learning: LearningArgs,
}

pub fn run(args: Args) -> Result<()> {
    if args.model.model.is_some() || !args.model.client.server.is_empty() {
        return judge(&args.model.open(true)?, &args.data.read()?.measurements);
    }
    let learning = args.learning.prepare(!args.skip_paper)?;
    let (data, recipe) = (args.data.read()?, learning.recipe());
    let corpora = data.corpora();
    std::fs::create_dir_all(&args.plots).with_context(|| format!("cannot make {}", args.plots.display()))?;

    print(data.word_error_rates())?;
    publish(with_progress(|progress| evaluation::cross_validate(&corpora, recipe, progress))?, &args.plots)?;
    if corpora.len() > 1 {
        print(with_progress(|progress| evaluation::leave_out_corpora(&corpora, recipe, progress))?)?;
    } else if let [transcripts] = &data.transcripts[..] {
        match with_progress(|progress| evaluation::hold_out_calls(transcripts, recipe, progress)) {
            Err(Error::TooFewWords { .. } | Error::NoErrors(_)) => {
                progress::warn("half of the recordings are too few to train on")
            }
            table => print(table?)?,
        }
    }
    if !args.skip_paper {
        let speech = learning.speech.as_ref();
        publish(
            with_progress(|progress| evaluation::reproduce_paper(&corpora, speech, progress))?,
            &args.plots,
        )?;
    }
    eprintln!("wrote the plots in {}", args.plots.display());
    Ok(())
}

fn publish(report: Report, folder: &Path) -> Result<()> {
    for (name, svg) in report.plots {
        let path = folder.join(name);
        write_atomically(&path, svg.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    report.tables.into_iter().try_for_each(print)
}

fn judge(predictor: &Predictor, corpora: &[Measurements]) -> Result<()> {
    let mut judged = Vec::new();
    for corpus in corpora {
        let terms: Vec<_> = evaluation::scored_terms(corpus)
            .iter()
            .map(|(measured, _)| predictor::term(&measured.term))
            .collect();
        let mut forecasts = Vec::new();
        for batch in terms.chunks(BATCH) {
            for prediction in predictor.predict(batch)? {
                if let Some(failure) = &prediction.failure {
                    anyhow::bail!("cannot rate {:?}: {}", prediction.term, failure.message);
                }
                let interval = (prediction.error_rate_low() as f32, prediction.error_rate_high() as f32);
                forecasts.push(Forecast { error_rate: prediction.error_rate() as f32, interval });
            }
        }
        judged.push((corpus, forecasts));
    }
    let table = evaluation::judge("The model, on terms with ten or more occurrences", &judged);
    ensure!(!table.rows.is_empty(), "too few terms have ten or more occurrences to judge by");
    print(table)
}
