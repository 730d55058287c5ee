//! NIST's CTM, STM and RTTM. Of a reference's alternatives, the first is kept.

use std::collections::HashMap;

use saidso_types::Span;

use super::{Utterance, Word};
use crate::number::{count_from_one, parse_channel, parse_number};
use crate::{Document, FormatError};

pub(super) fn records(document: &Document) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = document.lines().filter(|(_, line)| !line.starts_with(";;") && !line.starts_with("# "));
    lines.map(|(number, line)| (number, line.split_whitespace().collect()))
}

fn is_number(field: &str) -> bool {
    parse_number(field, true).is_ok()
}

pub(super) fn fits_ctm(fields: &[&str]) -> bool {
    matches!(fields, [_, _, start, duration, _, rest @ ..] if is_number(start) && is_number(duration) && rest.len() <= 3)
}

pub(super) fn fits_stm(fields: &[&str]) -> bool {
    matches!(fields, [_, _, speaker, start, end, ..]
        if is_number(start) && is_number(end) && (end.contains('.') || !is_number(speaker)))
}

pub(super) fn fits_rttm(fields: &[&str]) -> bool {
    matches!(fields, ["LEXEME" | "SPEAKER" | "SPKR-INFO" | "NON-LEX" | "NON-SPEECH", ..])
}

/// Gathers timed words into one utterance for each channel of each recording.
#[derive(Default)]
struct Channels<'a> {
    index: HashMap<(&'a str, &'a str), usize>,
    utterances: Vec<Utterance>,
}

impl<'a> Channels<'a> {
    fn add(
        &mut self,
        [file, channel, start, duration, text]: [&'a str; 5],
        confidence: Option<&str>,
    ) -> Result<(), String> {
        let (start, duration) = (parse_number(start, true)?, parse_number(duration, true)?);
        if duration < 0.0 {
            return Err(format!("the duration, {duration}, is negative"));
        }
        let confidence = confidence.filter(|field| !["NA", "<NA>", "NAN"].contains(&&*field.to_uppercase()));
        let confidence = confidence.map(|field| parse_number(field, true)).transpose();
        let confidence =
            confidence.map_err(|cause| format!("the confidence {cause}; a line holds one word"))?;
        let index = *self.index.entry((file, channel)).or_insert_with(|| {
            self.utterances.push(Utterance {
                id: file.into(),
                channel: parse_channel(channel),
                channel_name: Some(channel.into()),
                ..Utterance::default()
            });
            self.utterances.len() - 1
        });
        self.utterances[index].words.push(Word {
            span: Some(Span::new(start, start + duration)),
            confidence,
            ..word(text)
        });
        Ok(())
    }

    fn finish(mut self) -> Vec<Utterance> {
        let start = |word: &Word| word.span.unwrap_or_default().start;
        for utterance in &mut self.utterances {
            utterance.words.sort_by(|a, b| start(a).total_cmp(&start(b)));
        }
        count_from_one(self.utterances.iter_mut().map(|utterance| &mut utterance.channel));
        self.utterances
    }
}

fn word(text: &str) -> Word {
    let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    // PocketSphinx marks a word's second pronunciation as `word(2)`.
    let variant = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
    let plain = variant.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(text, |(word, _)| word);
    Word { text: bracketed.unwrap_or(plain).into(), optional: bracketed.is_some(), ..Word::default() }
}

pub(super) fn parse_ctm(document: &Document) -> Result<Vec<Utterance>, FormatError> {
    let mut channels = Channels::default();
    let mut in_later_alternative = false;
    for (line, fields) in records(document) {
        let Some((&required, optional)) = fields.split_first_chunk::<5>() else {
            return Err(
                document.error_at(line, "a CTM line is `file channel start duration word [confidence]`")
            );
        };
        match required[4] {
            "<ALT>" => in_later_alternative = true,
            "<ALT_BEGIN>" | "<ALT_END>" => in_later_alternative = false,
            text if in_later_alternative || text == "@" => {}
            _ => channels
                .add(required, optional.first().copied())
                .map_err(|cause| document.error_at(line, cause))?,
        }
    }
    Ok(channels.finish())
}

pub(super) fn parse_rttm(document: &Document) -> Result<Vec<Utterance>, FormatError> {
    let mut channels = Channels::default();
    for (line, fields) in records(document).filter(|(_, fields)| fields[0] == "LEXEME") {
        let &required = fields[1..].first_chunk().ok_or_else(|| {
            document.error_at(line, "an RTTM word is `LEXEME file channel start duration word ...`")
        })?;
        channels.add(required, None).map_err(|cause| document.error_at(line, cause))?;
    }
    if channels.utterances.is_empty() {
        return Err(document.error("it has no words: an RTTM transcript needs `LEXEME` lines"));
    }
    Ok(channels.finish())
}

pub(super) fn parse_stm(document: &Document) -> Result<Vec<Utterance>, FormatError> {
    let segments = records(document)
        .map(|(line, fields)| segment(&fields).map_err(|cause| document.error_at(line, cause)));
    let mut utterances = segments.collect::<Result<Vec<_>, _>>()?;
    count_from_one(utterances.iter_mut().map(|utterance| &mut utterance.channel));
    Ok(utterances)
}

fn segment(fields: &[&str]) -> Result<Utterance, String> {
    let [file, channel, _speaker, start, end, text @ ..] = fields else {
        return Err("an STM line is `file channel speaker start end [<labels>] words`".into());
    };
    let span = Span::new(parse_number(start, true)?, parse_number(end, true)?);
    if span.duration() < 0.0 {
        return Err(format!("the segment ends at {end}, before its start at {start}"));
    }
    let is_label =
        |field: &str| field.starts_with('<') && field.ends_with('>') && !field.eq_ignore_ascii_case("<unk>");
    let text = text[usize::from(text.first().is_some_and(|field| is_label(field)))..].join(" ");
    let ignored = text.eq_ignore_ascii_case("IGNORE_TIME_SEGMENT_IN_SCORING");
    let words = if ignored { Vec::new() } else { first_alternatives(&text)? };
    Ok(Utterance {
        id: (*file).into(),
        channel: parse_channel(channel),
        span: Some(span),
        ignored,
        words,
        ..Utterance::default()
    })
}

/// Reads `{ a / b / @ }`, which may nest. Where `@` is a choice, the words kept are optional.
fn first_alternatives(text: &str) -> Result<Vec<Word>, String> {
    let mut words: Vec<Word> = Vec::new();
    // Where each open brace's words begin, and the depth at which a later alternative is being passed over.
    let (mut open, mut skipping_from) = (Vec::new(), None);
    for token in text.replace('{', " { ").replace('}', " } ").split_whitespace() {
        match (token, open.last()) {
            ("{", _) => open.push(words.len()),
            ("}", None) => return Err("a `}` has no `{`".into()),
            ("}", Some(_)) => {
                skipping_from.take_if(|depth| *depth == open.len());
                open.pop();
            }
            ("/", Some(_)) => skipping_from = skipping_from.or(Some(open.len())),
            ("@", Some(&first)) => words[first..].iter_mut().for_each(|word| word.optional = true),
            _ if skipping_from.is_none() => words.push(word(token)),
            _ => {}
        }
    }
    if open.is_empty() { Ok(words) } else { Err("a `{` is not closed".into()) }
}
