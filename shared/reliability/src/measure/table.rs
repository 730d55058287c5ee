//! Error counts that were made elsewhere.

use std::path::Path;

use saidso_formats::{FormatError, Table, recording_name};

use super::{Counts, Measured, Measurements};

/// Reads the columns `term`, `occurrences`, either `misses` and `false_alarms` or `error_rate`, and
/// optionally `fold`.
pub fn read_table(path: &Path) -> Result<Measurements, FormatError> {
    let table = Table::read(path)?;
    let (term, occurrences) = (table.column("term")?, table.column("occurrences")?);
    let errors = match (table.optional_column("misses"), table.optional_column("error_rate")) {
        (None, Some(rate)) => Err(rate),
        _ => Ok((table.column("misses")?, table.column("false_alarms")?)),
    };
    let fold = table.optional_column("fold");
    let terms = table.rows().map(|row| {
        let occurrences = row.number(occurrences)?;
        let (misses, false_alarms) = match errors {
            Ok((misses, false_alarms)) => (row.number(misses)?, row.number(false_alarms)?),
            Err(rate) => (row.number(rate)? * occurrences, row.number(rate)? * occurrences),
        };
        if !((0.0..=1e12).contains(&false_alarms)
            && (0.0..=occurrences).contains(&misses)
            && occurrences <= 1e12)
        {
            return Err(row.error(
                "counts must be from 0 to 1e12, misses at most the occurrences, and rates at most 1",
            ));
        }
        let fold = row.optional_number(fold)?;
        if fold.is_some_and(|fold| fold.fract() != 0.0 || !(0.0..=20.0).contains(&fold)) {
            return Err(row.error("a fold is a whole number from 0 to 20"));
        }
        Ok(Measured {
            term: row.text(term).to_owned(),
            counts: Counts { occurrences, misses, false_alarms },
            heard_as: Vec::new(),
            fold: fold.map(|fold| fold as u32),
        })
    });
    Ok(Measurements { name: recording_name(path), terms: terms.collect::<Result<_, _>>()? })
}
