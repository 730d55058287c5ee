//! Verified hits, written for NIST's scoring tools.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};
use saidso_types::Span;

use crate::Term;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub recording: String,
    /// Counts from 1.
    pub channel: u32,
    /// How a CTM should spell the channel, if not as its number.
    pub channel_name: Option<String>,
    pub term: String,
    pub span: Span,
    pub probability: f64,
    /// The probability at which this term is accepted.
    pub threshold: f64,
    pub accepted: bool,
}

impl Hit {
    /// NIST's scorer aborts if any NO outscores any YES, so each term's threshold is mapped to 0.5.
    fn score_on_one_scale(&self) -> f64 {
        let score = self.probability.powf(0.5_f64.ln() / self.threshold.clamp(1e-9, 1.0 - 1e-9).ln());
        if self.accepted { score.max(0.5) } else { score.min(0.499_999) }
    }
}

/// Writes each hit with its probability, sorted as sclite needs. A phrase's words share its span equally.
pub fn write_ctm(out: &mut dyn Write, hits: &[Hit]) -> io::Result<()> {
    let mut lines = Vec::new();
    for hit in hits {
        let recording = hit.recording.replace(char::is_whitespace, "_");
        let channel = hit.channel_name.clone().unwrap_or_else(|| hit.channel.to_string());
        let duration = hit.span.duration() / hit.term.split_whitespace().count() as f64;
        for (index, word) in hit.term.split_whitespace().enumerate() {
            let start = hit.span.start + index as f64 * duration;
            lines.push((recording.clone(), channel.clone(), start, duration, word, hit.probability));
        }
    }
    lines.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)).then(a.2.total_cmp(&b.2)));
    lines.into_iter().try_for_each(|(recording, channel, start, duration, word, probability)| {
        writeln!(out, "{recording} {channel} {start:.3} {duration:.3} {word} {probability:.6}")
    })
}

/// Writes every hit under its term's id. Hits of terms that are not listed go under their own text.
pub fn write_kwslist(
    out: &mut dyn Write,
    hits: &[Hit],
    terms: &[Term],
    kwlist_filename: &str,
    language: &str,
) -> io::Result<()> {
    let mut by_term: HashMap<&str, Vec<&Hit>> = HashMap::new();
    for hit in hits {
        by_term.entry(&hit.term).or_default().push(hit);
    }
    let mut seen = HashSet::new();
    let mut keywords: Vec<_> =
        terms.iter().filter(|t| seen.insert(&t.id)).map(|t| (&t.id, &t.text)).collect();
    let mut seen: HashSet<_> = terms.iter().map(|term| &term.text).collect();
    keywords.extend(hits.iter().filter(|hit| seen.insert(&hit.term)).map(|hit| (&hit.term, &hit.term)));

    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("kwslist")
        .with_attribute(("kwlist_filename", &*printable(kwlist_filename)))
        .with_attribute(("language", &*printable(language)))
        .with_attribute(("system_id", "saidso"))
        .write_inner_content(|xml| {
            keywords.iter().try_for_each(|(id, text)| {
                write_keyword(xml, id, by_term.get(text.as_str()).map_or(&[], Vec::as_slice))
            })
        })?;
    writeln!(out)
}

fn write_keyword(xml: &mut Writer<impl Write>, id: &str, hits: &[&Hit]) -> io::Result<()> {
    let id = printable(id);
    let attributes = [("kwid", id.as_str()), ("search_time", "0"), ("oov_count", "0")];
    xml.create_element("detected_kwlist").with_attributes(attributes).write_inner_content(|xml| {
        for hit in hits {
            xml.create_element("kw")
                .with_attribute(("file", &*printable(&hit.recording)))
                .with_attribute(("channel", &*hit.channel.to_string()))
                .with_attribute(("tbeg", &*format!("{:.3}", hit.span.start)))
                .with_attribute(("dur", &*format!("{:.3}", hit.span.duration())))
                .with_attribute(("score", &*format!("{:.6}", hit.score_on_one_scale())))
                .with_attribute(("decision", if hit.accepted { "YES" } else { "NO" }))
                .write_empty()?;
        }
        Ok(())
    })?;
    Ok(())
}

/// XML cannot hold these characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
