//! Tables whose columns are found by name.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::number::{parse_channel, parse_number, parse_time};
use crate::{Document, FormatError};

const DELIMITERS: [u8; 4] = *b"\t;,|";
/// How many lines of titles and notes may stand above the header.
const MAX_TITLE_LINES: usize = 20;
/// What spreadsheets and data frames write for a missing value.
const MISSING: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];
/// How spreadsheets label the sums under a table. In lower case these are ordinary words.
const TOTAL_LABELS: [&str; 8] =
    ["Total", "TOTAL", "Totals", "TOTALS", "Grand Total", "Grand total", "Sum", "SUM"];
/// How far a sum may be from that of the rounded cells above it, as a share of itself.
const TOTAL_TOLERANCE: f64 = 0.005;
/// How a plain heading ends if its times are not in seconds.
const MILLISECONDS: &str = " ms";
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Each column's own name, then other headings that mean it, in order of preference.
const HEADINGS: [&[&str]; 7] = [
    &["term", "terms", "keyword", "keywords", "search term", "search terms", "kwtext", "phrase", "word"],
    &["audio", "file", "audio filepath", "audio file", "filename", "path", "recording"],
    &["start", "start time", "start offset", "begin", "begin time", "tbeg"],
    &["end", "end time", "end offset", "stop"],
    &["duration", "dur"],
    &["language", "lang"],
    &["upstream", "upstream score", "confidence", "conf"],
];

/// Tab-, semicolon-, comma- or bar-separated rows under a header.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    delimiter: u8,
    header_line: usize,
    headings: Vec<String>,
    records: Vec<(usize, StringRecord)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Column(usize);

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    line: usize,
    record: &'a StringRecord,
}

/// Keeps a spreadsheet from running text as a formula. [`Row::text`] undoes it.
pub fn guard_cell(text: &str) -> Cow<'_, str> {
    if looks_like_formula(text) { format!("'{text}").into() } else { text.into() }
}

pub(crate) fn unguard_cell(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(FORMULA_STARTS)
}

/// Whether a spreadsheet would write this before a row of sums.
pub(crate) fn is_total_label(text: &str) -> bool {
    TOTAL_LABELS.contains(&text.trim().trim_end_matches(':'))
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

pub(crate) fn split_line(line: &str, delimiter: u8) -> StringRecord {
    // Building a reader takes far longer than reading a line.
    if !line.split(char::from(delimiter)).any(|cell| cell.starts_with('"')) {
        return line.split(char::from(delimiter)).collect();
    }
    reader(line, delimiter).into_records().next().and_then(Result::ok).unwrap_or_default()
}

/// Drops case, punctuation and a unit of seconds: `Start_Time (s)` is `start time`, and `End (msec)` is `end ms`.
fn plain_heading(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let mut words: Vec<_> = heading.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
    match &mut words[..] {
        [_, .., "s" | "sec" | "secs" | "seconds"] => _ = words.pop(),
        [_, .., unit @ ("msec" | "millis" | "milliseconds")] => *unit = "ms",
        _ => {}
    }
    words.join(" ")
}

/// Whether a plain heading is `name`, in any unit, and with or without its spaces, as in `startTime`.
fn means(heading: &str, name: &str) -> bool {
    heading.strip_suffix(MILLISECONDS).unwrap_or(heading).replace(' ', "") == name.replace(' ', "")
}

/// The line and delimiter of the first row that has several cells, one of them a heading for terms.
pub(crate) fn find_header(document: &Document) -> Option<(usize, u8)> {
    (1..)
        .zip(document.text().lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .take(MAX_TITLE_LINES)
        .find_map(|(number, line)| {
            let is_header = |&delimiter: &u8| {
                let cells = split_line(line, delimiter);
                cells.len() > 1
                    && cells
                        .iter()
                        .any(|cell| HEADINGS[0].iter().any(|name| means(&plain_heading(cell), name)))
            };
            DELIMITERS.into_iter().find(is_header).map(|delimiter| (number, delimiter))
        })
}

impl Table {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        Self::parse(&Document::read(path)?)
    }

    pub fn parse(document: &Document) -> Result<Self, FormatError> {
        let (first_line, first) =
            document.lines().next().ok_or_else(|| document.error("the file is empty"))?;
        let (header_line, delimiter) = find_header(document).unwrap_or_else(|| {
            (first_line, DELIMITERS.into_iter().find(|d| first.as_bytes().contains(d)).unwrap_or(b'\t'))
        });
        let title_bytes: usize =
            document.text().split_inclusive('\n').take(header_line - 1).map(str::len).sum();
        let body = &document.text()[title_bytes..];

        let mut table = Self {
            path: document.path().into(),
            delimiter,
            header_line,
            headings: Vec::new(),
            records: Vec::new(),
        };
        for record in reader(body, delimiter).into_records() {
            let record = record.map_err(|error| document.error(error))?;
            // The reader reports where it began to look, which is before any blank lines.
            let (line, byte) =
                record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            let blank_lines = body.bytes().skip(byte).take_while(|&byte| byte == b'\n').count();
            table.add(header_line + line - 1 + blank_lines, record)?;
        }
        if table.ends_with_totals() {
            table.records.pop();
        }
        Ok(table)
    }

    /// "Total" may be a term, so the label alone is not enough: the row must also sum a column.
    fn ends_with_totals(&self) -> bool {
        let (Some(last), above @ 2..) = (self.rows().next_back(), self.records.len().saturating_sub(1))
        else {
            return false;
        };
        let number = |row: Row<'_>, index| row.optional_number(Some(Column(index))).ok().flatten();
        let is_sum = |index| {
            let sum: f64 = self.rows().take(above).filter_map(|row| number(row, index)).sum();
            number(last, index).is_some_and(|total| (total - sum).abs() < TOTAL_TOLERANCE * total.abs())
        };
        last.record.iter().any(is_total_label) && (0..self.headings.len()).any(is_sum)
    }

    fn add(&mut self, line: usize, record: StringRecord) -> Result<(), FormatError> {
        let width = self.headings.len();
        if width == 0 {
            self.headings = record.iter().map(plain_heading).collect();
            return Ok(());
        }
        let is_comment = record.get(0).is_some_and(|cell| cell.starts_with("# ") || cell.starts_with("```"));
        let repeats_header = record.len() == width
            && width > 1
            && record.iter().zip(&self.headings).all(|(cell, heading)| plain_heading(cell) == *heading);
        // Such as the line under a Markdown table's header.
        let is_blank_or_rule = record.as_slice().chars().all(|c| c.is_whitespace() || c == '-' || c == ':');
        if is_comment || repeats_header || is_blank_or_rule {
            return Ok(());
        }
        if record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let cause = format!("the row has {} cells, but the header has {width}", record.len());
            return Err(FormatError::at(&self.path, line, cause));
        }
        let delimiter = char::from(self.delimiter);
        if record.iter().any(|cell| cell.contains('\n') && cell.matches(delimiter).count() + 1 >= width) {
            return Err(FormatError::at(&self.path, line, "a quotation mark is not closed"));
        }
        self.records.push((line, record));
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn column(&self, name: &str) -> Result<Column, FormatError> {
        self.optional_column(name).ok_or_else(|| {
            let found: String = self.headings.join(", ").chars().take(200).collect();
            FormatError::at(
                &self.path,
                self.header_line,
                format!("there is no `{name}` column among: {found}"),
            )
        })
    }

    pub fn optional_column(&self, name: &str) -> Option<Column> {
        let name = plain_heading(name);
        let own = [name.as_str()];
        let names = HEADINGS.into_iter().find(|names| names[0] == name).unwrap_or(&own);
        names
            .iter()
            .find_map(|name| self.headings.iter().position(|heading| means(heading, name)))
            .map(Column)
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator {
        self.records.iter().map(|(line, record)| Row { table: self, line: *line, record })
    }
}

impl<'a> Row<'a> {
    /// The cell, trimmed; empty where the row is short.
    pub fn text(self, column: Column) -> &'a str {
        unguard_cell(self.record.get(column.0).unwrap_or_default().trim())
    }

    /// `None` where there is no such column or the cell is empty.
    pub fn optional_text(self, column: Option<Column>) -> Option<&'a str> {
        column.map(|column| self.text(column)).filter(|text| !text.is_empty())
    }

    pub fn number(self, column: Column) -> Result<f64, FormatError> {
        self.optional_number(Some(column))?.ok_or_else(|| self.cell_error(column, "a number is missing"))
    }

    pub fn optional_number(self, column: Option<Column>) -> Result<Option<f64>, FormatError> {
        self.value(column, |text| parse_number(text, self.table.delimiter == b';'))
    }

    pub fn optional_seconds(self, column: Option<Column>) -> Result<Option<f64>, FormatError> {
        if column.is_some_and(|column| self.table.headings[column.0].ends_with(MILLISECONDS)) {
            return Ok(self.optional_number(column)?.map(|milliseconds| milliseconds / 1000.0));
        }
        self.value(column, |text| parse_time(text, self.table.delimiter == b';'))
    }

    pub fn optional_channel(self, column: Option<Column>) -> Result<Option<u32>, FormatError> {
        self.value(column, |text| parse_channel(text).ok_or_else(|| format!("{text:?} is not a channel")))
    }

    /// The items of a cell such as `colour | color`.
    pub fn list(self, column: Option<Column>) -> Vec<String> {
        let items = self.optional_text(column).unwrap_or_default().split('|').map(str::trim);
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    }

    /// An error that names the file and this row's line.
    pub fn error(self, cause: impl Display) -> FormatError {
        FormatError::at(&self.table.path, self.line, cause)
    }

    fn value<T>(
        self,
        column: Option<Column>,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, FormatError> {
        let is_present =
            |&column: &Column| !MISSING.iter().any(|word| self.text(column).eq_ignore_ascii_case(word));
        let parsed = |column| parse(self.text(column)).map_err(|cause| self.cell_error(column, cause));
        column.filter(is_present).map(parsed).transpose()
    }

    fn cell_error(self, column: Column, cause: impl Display) -> FormatError {
        self.error(format!("in column `{}`, {cause}", self.table.headings[column.0]))
    }
}
