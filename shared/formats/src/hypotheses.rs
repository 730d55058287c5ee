//! A recogniser's output, whether a whole transcript or a list of hits.

use std::path::Path;

use saidso_types::Hypothesis;

use crate::language::language_code;
use crate::table::find_header;
use crate::transcript::{TextField, parse_words};
use crate::{Document, FormatError, Row, Table, Term, Utterance, json, keyword_search};

#[derive(Clone, Debug, PartialEq)]
pub enum Recognised {
    /// Every word, among which the terms are still to be found.
    Words(Vec<Utterance>),
    /// A table's rows, each a word or a phrase.
    Rows(Vec<Claimed>),
    /// A keyword search's detections of the listed terms.
    Detections(Vec<Claimed>),
}

/// One hit of a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claimed {
    /// The recording, utterance or file, as the list names it.
    pub recording: Option<String>,
    pub language: Option<String>,
    pub hypothesis: Hypothesis,
    /// The system's own decision, if it gave one.
    pub accepted: Option<bool>,
    /// Why the row could not be read; `hypothesis` then has only the id and the term.
    pub fault: Option<FormatError>,
}

/// Reads any transcript, a table of hits, or a kwslist, whose ids `terms` must explain.
pub fn read_hypotheses(path: impl AsRef<Path>, terms: &[Term]) -> Result<Recognised, FormatError> {
    parse_hypotheses(&Document::read(path)?, terms)
}

pub fn parse_hypotheses(document: &Document, terms: &[Term]) -> Result<Recognised, FormatError> {
    let is_spreadsheet = ["tsv", "csv"].contains(&crate::document::extension(document.path()).as_str());
    if keyword_search::is_xml(document) {
        keyword_search::parse_kwslist(document, terms).map(Recognised::Detections)
    } else if !json::is_json(document) && (is_spreadsheet || find_header(document).is_some()) {
        from_table(&Table::parse(document)?).map(Recognised::Rows)
    } else {
        parse_words(document, TextField::Predicted).map(Recognised::Words)
    }
}

pub(crate) fn from_table(table: &Table) -> Result<Vec<Claimed>, FormatError> {
    let term = table.column("term")?;
    let column = |name| table.optional_column(name);
    let [id, language, decision] = ["id", "language", "decision"].map(column);
    let recording = column("file").or(column("audio"));
    let [start, end, duration, channel] = ["start", "end", "duration", "channel"].map(column);
    let [spellings, rivals, prior, threshold] = ["spellings", "rivals", "prior", "threshold"].map(column);
    let upstream = ["score", "probability", "upstream"].into_iter().find_map(column);

    let details = |row: Row<'_>, named: Hypothesis| {
        let start = row.optional_seconds(start)?;
        let implied_end =
            start.zip(row.optional_seconds(duration)?).map(|(start, duration)| start + duration);
        Ok(Hypothesis {
            start,
            end: row.optional_seconds(end)?.or(implied_end),
            channel: row.optional_channel(channel)?,
            upstream_score: row.optional_number(upstream)?,
            spellings: row.list(spellings),
            rivals: row.list(rivals),
            prior: row.optional_number(prior)?,
            threshold: row.optional_number(threshold)?,
            ..named
        })
    };
    let claims = table.rows().map(|row| {
        let id = row.optional_text(id).unwrap_or_default().to_owned();
        let named = Hypothesis { id, term: Term::new(row.text(term)).text, ..Hypothesis::default() };
        let detailed: Result<_, FormatError> = details(row, named.clone());
        Claimed {
            recording: row.optional_text(recording).map(String::from),
            language: row.optional_text(language).map(language_code),
            accepted: row
                .optional_text(decision)
                .map(|word| ["accept", "yes"].contains(&&*word.to_lowercase())),
            fault: detailed.as_ref().err().cloned(),
            hypothesis: detailed.unwrap_or(named),
        }
    });
    Ok(claims.collect())
}
