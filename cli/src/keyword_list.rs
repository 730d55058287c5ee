//! Reads the keyword list that a command was given.

use std::path::Path;

use saidso_formats::{Term, is_total_label, read_terms};

use crate::progress::warn;

pub fn read(path: &Path) -> anyhow::Result<Vec<Term>> {
    let terms = read_terms(path)?;
    if let Some(Term { text, .. }) = terms.last().filter(|term| is_total_label(&term.text)) {
        warn(format!(
            "{}: the last row, {text:?}, is read as a term; delete it if it is a spreadsheet's total, \
             or write it in lower case",
            path.display()
        ));
    }
    Ok(terms)
}
