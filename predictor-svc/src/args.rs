//! The predictor's own settings. Each is a flag and an environment variable.

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Predictor")]
pub struct PredictorArgs {
    /// A model from `saidso train reliability`, reloaded when it changes. NAME defaults to the file's stem.
    /// May be repeated: the first is the default, and `built-in` is always served
    #[arg(long, env = "SAIDSO_RELIABILITY_MODEL", value_name = "[NAME=]FILE", value_delimiter = ',')]
    pub reliability_model: Vec<saidso_service::NamedFile>,

    /// The terms in one PredictTerms or AuditTerms call
    #[arg(
        long,
        env = "SAIDSO_MAX_TERMS",
        value_name = "N",
        default_value_t = 100_000,
        value_parser = clap::value_parser!(u32).range(1..),
        help_heading = "Limits"
    )]
    pub max_terms: u32,
}
