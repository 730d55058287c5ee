//! Trial lists: a clip and a hypothesis on each row.

use std::path::{Path, PathBuf};

use saidso_types::{Failure, Hypothesis};

use crate::document::resolve;
use crate::hypotheses::from_table;
use crate::{FormatError, Table};

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub audio: PathBuf,
    pub language: Option<String>,
    pub term: String,
    /// A row that cannot be read fails alone.
    pub hypothesis: Result<Hypothesis, Failure>,
}

/// Reads a table with `audio` and `term` columns. Labels are not read.
pub fn read_trials(path: impl AsRef<Path>) -> Result<Vec<Trial>, FormatError> {
    let table = Table::read(path)?;
    let audio = table.column("audio")?;
    let mut last_resolved = ("", PathBuf::new());
    let trials = table.rows().zip(from_table(&table)?).map(|(row, claimed)| {
        if last_resolved.0 != row.text(audio) {
            last_resolved = (row.text(audio), resolve(table.path(), row.text(audio)));
        }
        let term = claimed.hypothesis.term.clone();
        let fault =
            claimed.fault.or_else(|| row.text(audio).is_empty().then(|| row.error("no audio is named")));
        Trial {
            audio: last_resolved.1.clone(),
            language: claimed.language,
            term,
            hypothesis: fault
                .map_or(Ok(claimed.hypothesis), |fault| Err(Failure::invalid(fault.to_string()))),
        }
    });
    Ok(trials.collect())
}

/// Whether each trial's term was said, from the `label` column.
pub fn read_labels(path: impl AsRef<Path>) -> Result<Vec<bool>, FormatError> {
    let table = Table::read(path)?;
    let label = table.column("label")?;
    table
        .rows()
        .map(|row| match row.text(label).to_lowercase().as_str() {
            "1" | "1.0" | "true" | "yes" | "target" => Ok(true),
            "0" | "0.0" | "false" | "no" | "nontarget" => Ok(false),
            other => Err(row.error(format!("the label is {other:?}, but must be 1 or 0"))),
        })
        .collect()
}
