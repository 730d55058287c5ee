//! Aligned columns, for people.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};

use super::Cell;

/// One very long cell runs over, instead of widening every row.
const WIDEST_COLUMN: usize = 60;

/// Columns with nothing in them are left out.
pub(super) fn write(out: &mut impl Write, names: &[String], rows: &[Vec<Cell>]) -> io::Result<()> {
    let mut lines = vec![String::new(); rows.len() + 1];
    for (index, name) in names.iter().enumerate() {
        let texts: Vec<_> = rows.iter().map(|row| row[index].to_plain()).collect();
        if !rows.is_empty() && texts.iter().all(String::is_empty) {
            continue;
        }
        let column = || std::iter::once(name).chain(&texts);
        let width = column().map(|text| measure_text_width(text)).max().unwrap_or(0).min(WIDEST_COLUMN);
        let alignment =
            if rows.iter().any(|row| row[index].is_numeric()) { Alignment::Right } else { Alignment::Left };
        for (line, text) in lines.iter_mut().zip(column()) {
            line.extend([&pad_str(text, width, alignment, None), "  "]);
        }
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}
