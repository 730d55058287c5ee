//! The XML files of NIST's keyword search evaluations: kwlist, kwslist and ECF.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::Node;
use saidso_types::{Hypothesis, Span};

use crate::number::{count_from_one, parse_channel, parse_number};
use crate::{Claimed, Document, FormatError, Term};

/// A stretch of audio that an evaluation covers.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredExcerpt {
    /// A recording's name, or its file's path.
    pub audio: String,
    /// Counts from 1.
    pub channel: Option<u32>,
    pub span: Span,
    /// What it adds to the length of the audio: one side of a split call counts half.
    pub seconds: f64,
}

/// Transcripts can begin with a tag such as `<unk>`, so an angle bracket is not enough.
pub(crate) fn is_xml(document: &Document) -> bool {
    let openings = ["<?xml", "<!", "<kwlist", "<kwslist", "<termlist", "<stdlist", "<ecf"];
    openings.iter().any(|opening| document.text().trim_start().starts_with(opening))
}

pub(crate) fn parse_kwlist(document: &Document) -> Result<Vec<Term>, FormatError> {
    let xml = parse_xml(document, &["kwlist", "termlist"])?;
    let entries = children(xml.root_element(), &["kw", "term"]);
    entries
        .map(|entry| {
            let text = children(entry, &["kwtext", "termtext"]).next();
            let text = text.ok_or_else(|| error(document, entry, "the keyword has no <kwtext>"))?;
            let text: String = text.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
            Ok(Term { id: attribute(document, entry, &["kwid", "termid"])?.into(), ..Term::new(&text) })
        })
        .collect()
}

pub(crate) fn parse_kwslist(document: &Document, terms: &[Term]) -> Result<Vec<Claimed>, FormatError> {
    let xml = parse_xml(document, &["kwslist", "stdlist"])?;
    if terms.is_empty() {
        return Err(document.error("a kwslist has only keyword ids, so its keyword list must be given too"));
    }
    let terms: HashMap<&str, &Term> = terms.iter().map(|term| (term.id.as_str(), term)).collect();
    let mut claims = Vec::new();
    let mut lists_known_term = None;
    for list in children(xml.root_element(), &["detected_kwlist", "detected_termlist"]) {
        let term = terms.get(attribute(document, list, &["kwid", "termid"])?);
        *lists_known_term.get_or_insert(false) |= term.is_some();
        let Some(term) = term else { continue };
        for hit in children(list, &["kw", "term"]) {
            let start = number(document, hit, "tbeg")?;
            claims.push(Claimed {
                recording: Some(attribute(document, hit, &["file"])?.into()),
                hypothesis: Hypothesis {
                    start: Some(start),
                    end: Some(start + number(document, hit, "dur")?),
                    channel: hit.attribute("channel").and_then(parse_channel),
                    upstream_score: Some(number(document, hit, "score")?),
                    ..term.to_hypothesis()
                },
                accepted: hit.attribute("decision").map(|decision| decision.eq_ignore_ascii_case("yes")),
                ..Claimed::default()
            });
        }
    }
    if lists_known_term == Some(false) {
        return Err(document.error("none of its keyword ids is in the keyword list"));
    }
    count_from_one(claims.iter_mut().map(|claim| &mut claim.hypothesis.channel));
    Ok(claims)
}

/// Reads an experiment control file.
pub fn read_ecf(path: impl AsRef<Path>) -> Result<Vec<ScoredExcerpt>, FormatError> {
    let document = Document::read(path)?;
    let xml = parse_xml(&document, &["ecf"])?;
    let excerpts = children(xml.root_element(), &["excerpt"]).map(|excerpt| {
        let (start, duration) = (number(&document, excerpt, "tbeg")?, number(&document, excerpt, "dur")?);
        let weight = if excerpt.attribute("source_type") == Some("splitcts") { 0.5 } else { 1.0 };
        Ok(ScoredExcerpt {
            audio: attribute(&document, excerpt, &["audio_filename"])?.into(),
            channel: excerpt.attribute("channel").and_then(parse_channel),
            span: Span::new(start, start + duration),
            seconds: weight * duration,
        })
    });
    let mut excerpts = excerpts.collect::<Result<Vec<_>, FormatError>>()?;
    count_from_one(excerpts.iter_mut().map(|excerpt| &mut excerpt.channel));
    Ok(excerpts)
}

fn parse_xml<'a>(document: &'a Document, roots: &[&str]) -> Result<roxmltree::Document<'a>, FormatError> {
    if document.lines().next().is_none() {
        return Err(document.error("the file is empty"));
    }
    let xml = roxmltree::Document::parse(document.text()).map_err(|error| {
        document.error_at(error.pos().row as usize, format!("the XML is malformed: {error}"))
    })?;
    let root = xml.root_element().tag_name().name();
    if !roots.contains(&root) {
        return Err(document.error(format!("a <{}> is needed here, but this is a <{root}>", roots[0])));
    }
    Ok(xml)
}

/// Here and in [`attribute`], later names are those of the 2006 dialect.
fn children<'a, 'x>(parent: Node<'a, 'x>, names: &[&str]) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(|node| names.contains(&node.tag_name().name()))
}

fn attribute<'a>(document: &Document, node: Node<'a, '_>, names: &[&str]) -> Result<&'a str, FormatError> {
    let value = names.iter().find_map(|&name| node.attribute(name));
    value.map(str::trim).ok_or_else(|| error(document, node, &format!("`{}` is missing", names[0])))
}

fn number(document: &Document, node: Node<'_, '_>, name: &str) -> Result<f64, FormatError> {
    parse_number(attribute(document, node, &[name])?, false)
        .map_err(|cause| error(document, node, &format!("in `{name}`, {cause}")))
}

fn error(document: &Document, node: Node<'_, '_>, cause: &str) -> FormatError {
    document.error_at_byte(node.range().start, cause)
}
