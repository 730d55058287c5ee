//! Keyword lists.

use std::path::Path;

use saidso_types::Hypothesis;

use crate::table::{find_header, is_total_label, split_line, unguard_cell};
use crate::{Document, FormatError, Table, keyword_search};

/// A first line that is not a term. "Word" and "phrase" head a table's column too, but alone may be terms.
const LIST_HEADINGS: [&str; 6] = ["term", "terms", "keyword", "keywords", "search term", "search terms"];

/// One entry of a keyword list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Term {
    /// The list's own id for it, or else the text.
    pub id: String,
    pub text: String,
    pub spellings: Vec<String>,
    pub rivals: Vec<String>,
    pub prior: Option<f64>,
    pub threshold: Option<f64>,
    /// ARPAbet phones for the predictor, or nothing.
    pub pronunciation: String,
}

impl Term {
    /// Runs of white space become one space.
    pub fn new(text: &str) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Self { id: text.clone(), text, ..Self::default() }
    }

    /// The claim that this term was said, somewhere.
    pub fn to_hypothesis(&self) -> Hypothesis {
        let Self { id, text, spellings, rivals, prior, threshold, .. } = self.clone();
        Hypothesis { id, term: text, spellings, rivals, prior, threshold, ..Hypothesis::default() }
    }
}

/// Reads one term a line, a table with a `term` column, or a NIST kwlist. Repeats are kept.
pub fn read_terms(path: impl AsRef<Path>) -> Result<Vec<Term>, FormatError> {
    parse_terms(&Document::read(path)?)
}

pub fn parse_terms(document: &Document) -> Result<Vec<Term>, FormatError> {
    let terms = if keyword_search::is_xml(document) {
        keyword_search::parse_kwlist(document)?
    } else if find_header(document).is_some() {
        from_table(&Table::parse(document)?)?
    } else {
        from_lines(document)?
    };
    if terms.is_empty() {
        return Err(document.error("the list has no terms"));
    }
    Ok(terms)
}

/// The terms that may be a spreadsheet's own labels: a heading under a title, or a total at the end.
/// Leaving out a real term would do more harm than keeping these. A term in lower case is never doubted.
pub fn doubtful_terms(terms: &[Term]) -> impl Iterator<Item = &Term> {
    let headings = terms.iter().filter(|term| is_heading(term) && term.text.contains(char::is_uppercase));
    headings.chain(terms.last().filter(|term| is_total_label(&term.text)))
}

fn is_heading(term: &Term) -> bool {
    LIST_HEADINGS.contains(&&*term.text.to_lowercase())
}

fn from_table(table: &Table) -> Result<Vec<Term>, FormatError> {
    let text = table.column("term")?;
    let [id, spellings, rivals, prior, threshold] =
        ["kwid", "spellings", "rivals", "prior", "threshold"].map(|name| table.optional_column(name));
    let pronunciation = table.optional_column("pronunciation");
    let rows = table.rows().filter(|row| !row.text(text).is_empty());
    rows.map(|row| {
        let term = Term::new(row.text(text));
        Ok(Term {
            id: row.optional_text(id).map_or(term.id, String::from),
            text: term.text,
            spellings: row.list(spellings),
            rivals: row.list(rivals),
            prior: row.optional_number(prior)?,
            threshold: row.optional_number(threshold)?,
            pronunciation: row.optional_text(pronunciation).unwrap_or_default().into(),
        })
    })
    .collect()
}

fn from_lines(document: &Document) -> Result<Vec<Term>, FormatError> {
    let is_note = |line: &str| line == "#" || ["# ", "sep=", "```"].iter().any(|mark| line.starts_with(mark));
    let mut terms = Vec::new();
    for (number, line) in document.lines().filter(|(_, line)| !is_note(line)) {
        // A spreadsheet pads its one column with delimiters, and quotes a cell that holds one.
        let line = line.trim_matches(|c: char| c == ',' || c == ';' || c.is_whitespace());
        let cells = split_line(line, b',');
        let is_quoted = cells.len() == 1 && line.starts_with('"') && line.ends_with('"');
        if !is_quoted && has_several_cells(line) {
            let cause = "this looks like several cells; put one term on each line, in quotation marks if it has \
                         commas, or add a header with a `term` column";
            return Err(document.error_at(number, cause));
        }
        terms.push(Term::new(without_sphinx_threshold(unguard_cell(if is_quoted {
            &cells[0]
        } else {
            line
        }))));
    }
    terms.retain(|term| !term.text.is_empty());
    if terms.len() > 1 && is_heading(&terms[0]) {
        terms.remove(0);
    }
    Ok(without_numbering(&terms).unwrap_or(terms))
}

/// PocketSphinx's lists have lines such as `refund /1e-20/`. Its thresholds mean nothing here.
fn without_sphinx_threshold(line: &str) -> &str {
    let parts = line.strip_suffix('/').and_then(|rest| rest.rsplit_once('/'));
    parts.filter(|(_, threshold)| threshold.parse::<f64>().is_ok()).map_or(line, |(term, _)| term)
}

/// The terms of a list that runs `1. refund`, `2. cancel` and so on, whose numbers would otherwise be spoken.
fn without_numbering(terms: &[Term]) -> Option<Vec<Term>> {
    let unnumbered = terms.iter().zip(1_usize..).map(|(term, number)| {
        let text =
            term.text.strip_prefix(&number.to_string())?.strip_prefix(['.', ')'])?.strip_prefix(' ')?;
        Some(Term::new(text))
    });
    unnumbered.collect()
}

/// "Acme, Inc." and "$43,000" are one term each; "refund,3" and "a, b, c" are not.
fn has_several_cells(line: &str) -> bool {
    let separates = |(at, _): (usize, &str)| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let is_digit = |c: char| c.is_ascii_digit();
        !(after.starts_with(' ') || (before.ends_with(is_digit) && after.starts_with(is_digit)))
    };
    line.contains(['\t', ';']) || line.match_indices(',').any(separates) || line.matches(", ").count() > 1
}
