//! The models and packs that a server offers.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use saidso_audio::SAMPLE_RATE;
use saidso_service::{NamedFile, Reloading};
use saidso_types::Hypothesis;
use saidso_verification::packs::{Method, Pack, PackError};
use saidso_verification::{Scorer, SessionConfig, TypedError, TypedScorer, verify_clip};
use tonic::Status;

use crate::VerifierArgs;

/// The value of `--model` that serves packs alone.
const NO_MODEL: &str = "none";

pub(crate) struct Catalogue {
    typed: Option<Arc<dyn Scorer>>,
    /// A call keeps the version that it began with, so a reload disturbs none.
    packs: Vec<Reloading<Arc<dyn Scorer>>>,
}

impl Catalogue {
    pub fn open(args: &VerifierArgs) -> Result<Self> {
        let has_model = args.model != NO_MODEL;
        ensure!(has_model || !args.pack.is_empty(), "--model {NO_MODEL} needs at least one --pack");
        ensure!(has_model || args.calibration.is_none(), "--calibration needs a --model; a pack has its own");
        let served = has_model.then(|| open_typed(&args.model, args.calibration.as_deref())).transpose()?;
        let typed = served.clone().map(|typed| warm(typed)).transpose()?;
        let mut catalogue = Self { typed, packs: Vec::new() };
        let whispers = Arc::new(Whispers { served, others: Mutex::default() });
        for file in args.pack.iter().cloned() {
            let is_free = catalogue.scorers().all(|scorer| scorer.description().name != file.name);
            ensure!(is_free, "two models are named {}: tell them apart with --pack NAME=FILE", file.name);
            let (whispers, watched) = (Arc::clone(&whispers), vec![file.path.clone()]);
            catalogue
                .packs
                .push(Reloading::watch("pack", watched, move || warm(whispers.open_pack(&file)?))?);
        }
        Ok(catalogue)
    }

    /// The default comes first.
    pub fn scorers(&self) -> impl Iterator<Item = Arc<dyn Scorer>> {
        self.typed.iter().cloned().chain(self.packs.iter().map(|pack| Arc::clone(&*pack.get())))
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

/// The Whisper models that few-shot packs listen through, each loaded once.
struct Whispers {
    served: Option<Arc<TypedScorer>>,
    others: Mutex<HashMap<String, Arc<TypedScorer>>>,
}

impl Whispers {
    fn open_pack(&self, file: &NamedFile) -> Result<Arc<dyn Scorer>, PackError> {
        let pack = Pack::read(&file.path)?;
        // The served model may be the pack's own, in another folder than at training.
        if let Some(served) = &self.served {
            match pack.clone().into_scorer(&file.name, Method::default(), &mut |_| Ok(Arc::clone(served))) {
                Err(PackError::OtherWeights(_)) => {}
                opened => return opened,
            }
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        pack.into_scorer(&file.name, Method::default(), &mut |model| {
            if !others.contains_key(model) {
                others.insert(model.into(), open_typed(model, None)?);
            }
            Ok(Arc::clone(&others[model]))
        })
    }
}

fn open_typed(model: &str, calibration: Option<&Path>) -> Result<Arc<TypedScorer>, TypedError> {
    let bar = OnceLock::new();
    let scorer = TypedScorer::open(model, calibration, &|done, total| {
        let bar = bar.get_or_init(|| {
            tracing::info!(model, megabytes = total / 1_000_000, "downloading");
            ProgressBar::new(total / 1_000_000).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done / 1_000_000);
    });
    scorer.map(Arc::new)
}

/// Runs one verification, so that no caller pays for what is built on first use.
fn warm(scorer: Arc<dyn Scorer>) -> Result<Arc<dyn Scorer>> {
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
    for verdict in verify_clip(
        Arc::clone(&scorer),
        config,
        &samples,
        [Hypothesis { term: term.into(), ..Hypothesis::default() }],
    )? {
        verdict.outcome?;
    }
    tracing::info!(model = about.name, version = about.version, "warm");
    Ok(scorer)
}
