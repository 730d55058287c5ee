//! The models and packs that a server offers.

use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use saidso_audio::SAMPLE_RATE;
use saidso_types::Hypothesis;
use saidso_verification::{Scorer, SessionConfig, TypedError, TypedScorer, verify_clip};
use tonic::Status;

use crate::VerifierArgs;

/// The value of `--model` that serves packs alone.
const NO_MODEL: &str = "none";

pub(crate) struct Catalogue {
    typed: Option<Arc<TypedScorer>>,
}

impl Catalogue {
    pub fn open(args: &VerifierArgs) -> Result<Self> {
        ensure!(
            args.model != NO_MODEL || !args.pack.is_empty(),
            "--model {NO_MODEL} needs at least one --pack"
        );
        let typed = (args.model != NO_MODEL)
            .then(|| open_typed(&args.model, args.calibration.as_deref()))
            .transpose()?;
        let catalogue = Self { typed };
        for scorer in catalogue.scorers() {
            warm(scorer)?;
        }
        Ok(catalogue)
    }

    /// The default comes first.
    pub fn scorers(&self) -> impl Iterator<Item = Arc<dyn Scorer>> {
        self.typed.iter().map(|typed| Arc::clone(typed) as Arc<dyn Scorer>)
    }

    /// A request's text is only ever compared with names, so it can reach no file or URL.
    pub fn find(&self, name: &str) -> Result<Arc<dyn Scorer>, Status> {
        self.scorers().find(|scorer| name.is_empty() || scorer.description().name == name).ok_or_else(|| {
            let names: Vec<_> = self.scorers().map(|scorer| scorer.description().name.clone()).collect();
            Status::not_found(format!(
                "there is no model or pack {name:.80}; this server has {}",
                names.join(", ")
            ))
        })
    }
}

fn open_typed(model: &str, calibration: Option<&std::path::Path>) -> Result<Arc<TypedScorer>, TypedError> {
    let bar = std::sync::OnceLock::new();
    let scorer = TypedScorer::open(model, calibration, &|done, total| {
        let bar = bar.get_or_init(|| {
            tracing::info!(model, bytes = total, "downloading");
            ProgressBar::new(total).with_style(ProgressStyle::default_bar())
        });
        bar.set_position(done);
    });
    scorer.map(Arc::new)
}

/// Runs one verification, so that no caller pays for what is built on first use.
fn warm(scorer: Arc<dyn Scorer>) -> Result<()> {
    let about = scorer.description().clone();
    let term = about.keywords.first().map_or("hello", String::as_str);
    let mut config = SessionConfig::new(SAMPLE_RATE, 1);
    if !about.languages.contains(&config.language) {
        config.language = about.languages.first().cloned().unwrap_or_default();
    }
    // Silence would skip the model, so this is a buzz that swells and fades like a syllable.
    let time = |index: u32| index as f32 / SAMPLE_RATE as f32;
    let buzz = |time: f32| ((time * 120.0).fract() - 0.5) * (time * std::f32::consts::PI).sin().powi(4);
    let samples: Vec<f32> = (0..SAMPLE_RATE).map(time).map(buzz).collect();
    for verdict in
        verify_clip(scorer, config, &samples, [Hypothesis { term: term.into(), ..Hypothesis::default() }])?
    {
        verdict.outcome?;
    }
    tracing::info!(model = about.name, version = about.version, "warm");
    Ok(())
}
