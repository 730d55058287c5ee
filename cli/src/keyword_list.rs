//! Reads the keyword list that a command was given.

use std::path::Path;

use saidso_formats::{Term, doubtful_terms, read_terms};

use crate::progress::warn;

pub fn read(path: &Path) -> anyhow::Result<Vec<Term>> {
    let terms = read_terms(path)?;
    for Term { text, .. } in doubtful_terms(&terms) {
        warn(format!(
            "{}: {text:?} is read as a term; delete it if it is a spreadsheet's heading or total, \
             or else write it in lower case",
            path.display()
        ));
    }
    Ok(terms)
}
