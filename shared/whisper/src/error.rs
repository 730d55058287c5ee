use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot use the model file {}: {reason}", path.display())]
    File { path: PathBuf, reason: String },
    #[error(
        "cannot download {url}: {reason}. Connect to the network once, or set HF_ENDPOINT to a mirror, \
         or copy {files} from huggingface.co/openai/{model} into a folder and pass that folder as --model"
    )]
    Download { url: String, reason: String, model: &'static str, files: String },
    #[error("there is no cache folder for the model's weights: set SAIDSO_CACHE to a writable folder")]
    NoCache,
}

impl ModelError {
    pub(crate) fn file(path: &Path, reason: impl Display) -> Self {
        Self::File { path: path.to_owned(), reason: reason.to_string() }
    }
}
