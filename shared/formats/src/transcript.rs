//! Transcripts, from people or from recognisers, as one type.

mod nist;
mod pieces;
mod recogniser;

use std::path::Path;

use saidso_types::Span;

use crate::document::extension;
use crate::{Document, FormatError, json};

/// How many lines are looked at to tell formats apart.
const SNIFFED_LINES: usize = 50;

/// A line of a text or STM file, or all that a CTM or JSON file has for one channel of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Utterance {
    /// The utterance or recording from whose start the times count. JSON takes the file's name.
    pub id: String,
    /// Counts from 1.
    pub channel: Option<u32>,
    /// The channel as a CTM or RTTM file spells it.
    pub channel_name: Option<String>,
    pub span: Option<Span>,
    /// Whatever is recognised within `span` is left out of scoring.
    pub ignored: bool,
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    /// As written, with its case and punctuation.
    pub text: String,
    /// Where a recogniser timed its neighbours or its segment but not the word, the stretch that they leave.
    pub span: Option<Span>,
    /// On the recogniser's own scale.
    pub confidence: Option<f64>,
    /// Leaving it out is not an error.
    pub optional: bool,
}

impl Word {
    pub(crate) fn all_in(text: &str) -> Vec<Self> {
        text.split_whitespace().map(|word| Self { text: word.into(), ..Self::default() }).collect()
    }
}

/// Which text to take from a NeMo manifest that has been through a recogniser.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextField {
    Reference,
    Predicted,
}

/// Reads Kaldi text, CTM, STM, RTTM, a NeMo or Lhotse manifest, or JSON from the Whisper family or Vosk.
pub fn read_transcript(path: impl AsRef<Path>) -> Result<Vec<Utterance>, FormatError> {
    parse_transcript(&Document::read(path)?)
}

pub fn parse_transcript(document: &Document) -> Result<Vec<Utterance>, FormatError> {
    parse_words(document, TextField::Reference)
}

pub(crate) fn parse_words(document: &Document, field: TextField) -> Result<Vec<Utterance>, FormatError> {
    let sniffed: Vec<_> = nist::records(document).take(SNIFFED_LINES).map(|(_, fields)| fields).collect();
    let mostly =
        |fits: fn(&[&str]) -> bool| 2 * sniffed.iter().filter(|fields| fits(fields)).count() > sniffed.len();
    match extension(document.path()).as_str() {
        _ if json::is_json(document) => recogniser::parse(document, field),
        // A CTM of silence is empty too, but these have a frame even when nothing was heard.
        "json" | "xml" if document.lines().next().is_none() => Err(document.error("the file is empty")),
        "json" | "jsonl" => recogniser::parse(document, field),
        "ctm" => nist::parse_ctm(document),
        "stm" => nist::parse_stm(document),
        "rttm" => nist::parse_rttm(document),
        "srt" | "vtt" => Err(document.error("subtitles are not read; have the recogniser write JSON")),
        _ if mostly(nist::fits_rttm) => nist::parse_rttm(document),
        _ if mostly(nist::fits_stm) => nist::parse_stm(document),
        _ if mostly(nist::fits_ctm) => nist::parse_ctm(document),
        _ => Ok(parse_kaldi_text(document)),
    }
}

fn parse_kaldi_text(document: &Document) -> Vec<Utterance> {
    let utterance = |(_, line): (usize, &str)| {
        let (id, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Utterance { id: id.into(), words: Word::all_in(text), ..Utterance::default() }
    };
    document.lines().map(utterance).collect()
}
