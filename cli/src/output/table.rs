//! Aligned columns, for people.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};

use super::Cell;

/// One very long cell runs over, instead of widening every row.
const WIDEST_COLUMN: usize = 60;

pub(super) struct Table {
    held: Vec<Vec<Cell>>,
    /// Zero for a column that has had nothing in it, and is left out.
    widths: Vec<usize>,
    has_header: bool,
}

impl Table {
    pub fn new(column_count: usize) -> Self {
        Self { held: Vec::new(), widths: vec![0; column_count], has_header: false }
    }

    pub fn make_room<'a>(&mut self, first_cells: impl IntoIterator<Item = &'a str>) {
        self.widths[0] = widest(first_cells);
    }

    pub fn hold(&mut self, row: &[Cell]) {
        self.held.push(row.to_vec());
    }

    /// Writes the rows that are held, under a new header if they do not fit the last one.
    pub fn write(&mut self, out: &mut impl Write, names: &[String]) -> io::Result<()> {
        let rows = std::mem::take(&mut self.held);
        let mut lines = vec![String::new(); rows.len() + 1];
        for (index, (name, width)) in names.iter().zip(&mut self.widths).enumerate() {
            let texts: Vec<_> = rows.iter().map(|row| row[index].to_plain()).collect();
            if *width == 0 && !rows.is_empty() && texts.iter().all(String::is_empty) {
                continue;
            }
            let column = || std::iter::once(name).chain(&texts).map(String::as_str);
            let needed = widest(column());
            self.has_header &= needed <= *width;
            *width = needed.max(*width);
            let alignment = if rows.iter().any(|row| row[index].is_numeric()) {
                Alignment::Right
            } else {
                Alignment::Left
            };
            for (line, text) in lines.iter_mut().zip(column()) {
                line.extend([&pad_str(text, *width, alignment, None), "  "]);
            }
        }
        let first = usize::from(std::mem::replace(&mut self.has_header, true));
        lines[first..].iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a str>) -> usize {
    texts.into_iter().map(measure_text_width).max().unwrap_or(0).min(WIDEST_COLUMN)
}
