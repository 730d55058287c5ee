//! JSON as speech tools save it: one value, one a line, or several run together.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Document, FormatError};

/// Transcripts can begin with a tag such as `[noise]`, so a bracket is not enough.
pub(crate) fn is_json(document: &Document) -> bool {
    let text = document.text().trim_start();
    let opens_list = |rest: &str| rest.trim_start().starts_with(['{', '[', ']']);
    text.starts_with('{') || text.strip_prefix('[').is_some_and(opens_list)
}

/// Hands over each value, or each item of a list, with the line on which it or its list starts.
///
/// After a syntax error, reading goes on at the next line that opens an object.
pub(crate) fn for_each_record(
    document: &Document,
    mut visit: impl FnMut(Result<(usize, Value), FormatError>),
) {
    let text = without_non_finite_numbers(document.text());
    let (mut rest, mut line) = (&*text, 1);
    let advance = |rest: &mut &str, line: &mut usize, bytes: usize| {
        *line += rest[..bytes].matches('\n').count();
        *rest = &rest[bytes..];
    };
    loop {
        let blank = rest.len() - rest.trim_start().len();
        advance(&mut rest, &mut line, blank);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let length = match values.next() {
            None => return,
            Some(Ok(Value::Array(items))) => {
                items.into_iter().for_each(|item| visit(Ok((line, item))));
                values.byte_offset()
            }
            Some(Ok(value)) => {
                visit(Ok((line, value)));
                values.byte_offset()
            }
            Some(Err(error)) => {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                let next = rest.find("\n{").unwrap_or(rest.len());
                let lines_in = error.line().saturating_sub(1).min(rest[..next].matches('\n').count());
                visit(Err(document.error_at(line + lines_in, format!("the JSON is malformed: {cause}"))));
                next
            }
        };
        advance(&mut rest, &mut line, length);
    }
}

pub(crate) fn convert<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| error.to_string())
}

/// A number, which some writers put in quotation marks.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Number(pub f64);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match &value {
            Value::String(text) => crate::number::parse_time(text.trim(), false).map(Self),
            _ => value.as_f64().map(Self).ok_or_else(|| format!("{value} is not a number")),
        }
    }
}

/// A name or a word, which some writers leave as a number.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Text(pub String);

impl TryFrom<Value> for Text {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            other => Err(format!("{other} is not text")),
        }
    }
}

/// Python writes `NaN` and `Infinity`, which are not JSON, where WhisperX has no time or score.
fn without_non_finite_numbers(text: &str) -> Cow<'_, str> {
    const TOKENS: [&str; 3] = ["NaN", "-Infinity", "Infinity"];
    let (mut cleaned, mut copied) = (String::new(), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => (in_string, escaped) = (false, false),
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'N' | b'-' | b'I' if !in_string && at >= copied => {
                if let Some(token) = TOKENS.iter().find(|token| text[at..].starts_with(*token)) {
                    cleaned.extend([&text[copied..at], "null"]);
                    copied = at + token.len();
                }
            }
            _ => {}
        }
    }
    if copied == 0 { text.into() } else { (cleaned + &text[copied..]).into() }
}
