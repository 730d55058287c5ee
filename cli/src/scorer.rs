//! The options that choose a scorer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use saidso_verification::packs::{Method, Pack};
use saidso_verification::{DEFAULT_MODEL, Scorer, TypedError, TypedScorer};

use crate::progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ScorerArgs {
    /// whisper-tiny (the default), whisper-base, whisper-small or a folder; with --server, a model or pack that it serves
    #[arg(long, env = "SAIDSO_MODEL", value_name = "NAME")]
    pub model: Option<String>,

    /// A calibration for your own audio, from `saidso train calibration`
    #[arg(long, value_name = "FILE")]
    pub calibration: Option<PathBuf>,

    /// A keyword pack from `saidso train keywords`, in place of typed terms
    #[arg(long, value_name = "FILE")]
    pub pack: Option<PathBuf>,

    /// What a pack compares a keyword with: the model of all speech (im, the default), the three most alike
    /// keywords, all other keywords, or nothing
    #[arg(long, requires = "pack", value_parser = PossibleValuesParser::new(Method::ALL.map(Method::name)).map(method_named))]
    method: Option<Method>,
}

fn method_named(name: String) -> Method {
    Method::ALL.into_iter().find(|method| method.name() == name).unwrap_or_default()
}

impl ScorerArgs {
    pub fn open(&self) -> anyhow::Result<Arc<dyn Scorer>> {
        Ok(self.open_methods(|_| vec![Method::default()])?.remove(0).1)
    }

    /// A scorer for every method that there is, unless one was chosen.
    pub fn open_each_method(&self) -> anyhow::Result<Vec<(Method, Arc<dyn Scorer>)>> {
        self.open_methods(|pack| pack.methods().collect())
    }

    fn open_methods(
        &self,
        unless_chosen: impl Fn(&Pack) -> Vec<Method>,
    ) -> anyhow::Result<Vec<(Method, Arc<dyn Scorer>)>> {
        let calibration = self.calibration.as_deref();
        let Some(path) = &self.pack else {
            return Ok(vec![(
                Method::Im,
                open_typed(self.model.as_deref().unwrap_or(DEFAULT_MODEL), calibration)?,
            )]);
        };
        let pack = Pack::read(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        // `--model` says where a few-shot pack's Whisper model is now.
        let mut typed: Option<Arc<TypedScorer>> = None;
        let mut open_once = |model: &str| match &typed {
            Some(typed) => Ok(typed.clone()),
            None => {
                Ok(typed.insert(open_typed(self.model.as_deref().unwrap_or(model), calibration)?).clone())
            }
        };
        let methods = self.method.map_or_else(|| unless_chosen(&pack), |method| vec![method]);
        methods
            .into_iter()
            .map(|method| Ok((method, pack.clone().into_scorer(&name, method, &mut open_once)?)))
            .collect()
    }
}

/// Downloads the weights on first use.
pub fn open_typed(model: &str, calibration: Option<&Path>) -> Result<Arc<TypedScorer>, TypedError> {
    let download = OnceLock::new();
    let show = |done, total| download.get_or_init(|| progress::download_bar(total, model)).set_position(done);
    TypedScorer::open(model, calibration, &show).map(Arc::new)
}
