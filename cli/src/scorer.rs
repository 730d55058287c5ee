//! The options that choose a scorer.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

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
}

impl ScorerArgs {
    pub fn open(&self) -> anyhow::Result<Arc<dyn Scorer>> {
        Ok(self.open_typed(self.model.as_deref().unwrap_or(DEFAULT_MODEL))?)
    }

    /// Downloads the weights on first use.
    pub fn open_typed(&self, model: &str) -> Result<Arc<TypedScorer>, TypedError> {
        let download = OnceLock::new();
        let show =
            |done, total| download.get_or_init(|| progress::download_bar(total, model)).set_position(done);
        TypedScorer::open(model, self.calibration.as_deref(), &show).map(Arc::new)
    }
}
