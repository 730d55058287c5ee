//! The verifier's own settings. Each is a flag and an environment variable.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use saidso_service::{NamedFile, seconds};
use saidso_verification::DEFAULT_MODEL;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Verifier")]
pub struct VerifierArgs {
    /// For typed terms: whisper-tiny, whisper-base, whisper-small, a folder, or none to serve packs alone
    #[arg(long, env = "SAIDSO_MODEL", value_name = "NAME", default_value = DEFAULT_MODEL)]
    pub model: String,

    /// A calibration from `saidso train calibration`, in place of the model's own
    #[arg(long, env = "SAIDSO_CALIBRATION", value_name = "FILE")]
    pub calibration: Option<PathBuf>,

    /// A keyword pack, reloaded when it changes. NAME defaults to the file's stem. May be repeated
    #[arg(long, env = "SAIDSO_PACK", value_name = "[NAME=]FILE", value_delimiter = ',')]
    pub pack: Vec<NamedFile>,

    /// Threads for inference [default: the CPUs that this process may use]
    #[arg(long, env = "SAIDSO_THREADS", value_name = "N")]
    pub threads: Option<NonZeroUsize>,

    #[command(flatten)]
    pub(crate) limits: VerifierLimits,
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct VerifierLimits {
    /// The decoded length of the audio in one Verify call
    #[arg(long, env = "SAIDSO_MAX_AUDIO_DURATION", value_name = "SECONDS", default_value = "5400", value_parser = seconds)]
    pub max_audio_duration: Duration,

    /// The hypotheses in one Verify call
    #[arg(long, env = "SAIDSO_MAX_HYPOTHESES", value_name = "N", default_value_t = 20_000)]
    pub max_hypotheses: u32,

    /// The hypotheses of one stream that await a verdict
    #[arg(long, env = "SAIDSO_MAX_PENDING_HYPOTHESES", value_name = "N", default_value_t = 20_000)]
    pub max_pending_hypotheses: u32,

    /// The watched terms of one call
    #[arg(long, env = "SAIDSO_MAX_WATCHED_TERMS", value_name = "N", default_value_t = 5_000)]
    pub max_watched_terms: u32,

    /// How far back a hypothesis on a stream may point
    #[arg(long, env = "SAIDSO_HISTORY", value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub history: Duration,

    /// The expected wait for inference at which Verify calls are refused and streams are slowed
    #[arg(long, env = "SAIDSO_MAX_QUEUE_WAIT", value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub max_queue_wait: Duration,
}
