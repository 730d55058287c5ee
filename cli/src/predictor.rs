//! The options of the commands that ask the predictor.

use std::path::Path;

use saidso_predictor_svc::client::Predictor;
use saidso_proto::v1;
use saidso_service::client::ClientArgs;

/// Terms in one call: enough to hide a round trip, and few enough that rows appear at once.
pub const BATCH: usize = 500;

#[derive(clap::Args)]
pub struct ModelArgs {
    /// A file from `saidso train reliability`, or with --server, the name of a model there [default: built-in]
    #[arg(long, value_name = "FILE")]
    pub model: Option<String>,

    #[command(flatten)]
    pub client: ClientArgs,
}

impl ModelArgs {
    pub fn open(&self, scores_only: bool) -> anyhow::Result<Predictor> {
        Predictor::open(self.model.as_deref(), scores_only, &self.client)
    }
}

pub fn term(text: &str) -> v1::Term {
    v1::Term { text: text.into(), pronunciation: String::new() }
}

pub fn read_terms(path: &Path) -> anyhow::Result<Vec<v1::Term>> {
    let convert =
        |term: saidso_formats::Term| v1::Term { text: term.text, pronunciation: term.pronunciation };
    Ok(crate::keyword_list::read(path)?.into_iter().map(convert).collect())
}
