//! NeMo manifests.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::Excerpt;
use crate::document::resolve;
use crate::json::{self, Number, Text};
use crate::language::language_code;
use crate::transcript::TextField;
use crate::{Utterance, Word, read_text};

#[derive(Deserialize)]
struct Entry {
    #[serde(alias = "audio_filename")]
    audio_filepath: String,
    offset: Option<Number>,
    duration: Option<Number>,
    text: Option<Text>,
    pred_text: Option<Text>,
    text_filepath: Option<String>,
    normalized_text: Option<Text>,
    /// Classification manifests have this in place of a text.
    label: Option<Text>,
    lang: Option<Text>,
    speaker: Option<Text>,
}

pub(super) fn is_entry(entry: &Value) -> bool {
    entry.get("audio_filepath").or(entry.get("audio_filename")).is_some()
}

pub(super) fn excerpt(manifest: &Path, entry: Value, field: TextField) -> Result<Excerpt, String> {
    let entry: Entry = json::convert(entry)?;
    let predicted = entry.pred_text.filter(|_| field == TextField::Predicted);
    let text = match (predicted.or(entry.text), entry.text_filepath) {
        (None, Some(file)) => read_text(resolve(manifest, &file)).map_err(|error| error.to_string())?,
        (text, _) => text.or(entry.normalized_text).or(entry.label).map(|text| text.0).unwrap_or_default(),
    };
    let named =
        |name: Option<Text>| name.map(|name| name.0.trim().to_owned()).filter(|name| !name.is_empty());
    let excerpt = Excerpt {
        offset: entry.offset.map_or(0.0, |offset| offset.0),
        // NeMo takes a duration of 0 to mean the whole file.
        duration: entry.duration.map(|duration| duration.0).filter(|&duration| duration != 0.0),
        text: text.trim().into(),
        language: named(entry.lang).as_deref().map(language_code),
        speaker: named(entry.speaker),
        ..Excerpt::of_file(resolve(manifest, entry.audio_filepath.trim()))
    };
    excerpt.checked()
}

pub(super) fn utterance(manifest: &Path, entry: Value, field: TextField) -> Result<Utterance, String> {
    let is_part = entry.get("offset").is_some_and(|offset| !offset.is_null());
    let excerpt = excerpt(manifest, entry, field)?;
    Ok(Utterance {
        span: (is_part && excerpt.duration.is_some()).then(|| excerpt.span()),
        words: Word::all_in(&excerpt.text),
        id: excerpt.id,
        ..Utterance::default()
    })
}
