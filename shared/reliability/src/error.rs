use saidso_evaluation::plot::PlotError;
use saidso_formats::FormatError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] FormatError),
    #[error("only {found} different English words were measured, and training needs {needed}")]
    TooFewWords { found: usize, needed: usize },
    #[error("{0} has no errors to learn from: is the recognised text a copy of the reference?")]
    NoErrors(String),
    #[error("the acoustic learner needs recorded speech")]
    NoSpeech,
    #[error("learning failed: {0}")]
    Learning(String),
    #[error(transparent)]
    Plot(#[from] PlotError),
}

impl From<smartcore::error::Failed> for Error {
    fn from(error: smartcore::error::Failed) -> Self {
        Self::Learning(error.to_string())
    }
}
