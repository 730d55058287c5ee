//! Lhotse's recordings, supervisions and cuts. Its channels count from 0.

use std::collections::HashMap;
use std::path::Path;

use saidso_types::Span;
use serde::Deserialize;
use serde_json::Value;

use super::Excerpt;
use crate::document::resolve;
use crate::language::language_code;
use crate::{Utterance, Word, json};

#[derive(Deserialize)]
struct Recording {
    id: String,
    sources: Vec<Source>,
    transforms: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Source {
    #[serde(rename = "type")]
    kind: String,
    channels: Vec<u16>,
    source: Value,
}

#[derive(Deserialize)]
struct Cut {
    id: String,
    start: f64,
    duration: f64,
    channel: Option<Channels>,
    recording: Recording,
    #[serde(default)]
    supervisions: Vec<Supervision>,
}

#[derive(Deserialize)]
struct Supervision {
    recording_id: String,
    start: f64,
    duration: f64,
    channel: Option<Channels>,
    text: Option<String>,
    language: Option<String>,
    speaker: Option<String>,
    alignment: Option<HashMap<String, Vec<Aligned>>>,
}

/// A list of these fields, or before version 1.8 an object.
#[derive(Deserialize)]
struct Aligned {
    symbol: String,
    start: f64,
    duration: f64,
    #[serde(default)]
    score: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`channel` must be a whole number or a list of them")]
enum Channels {
    One(u16),
    Several(Vec<u16>),
}

impl Channels {
    fn only(&self) -> Option<u16> {
        match self {
            Self::One(channel) => Some(*channel),
            Self::Several(channels) => channels.first().copied().filter(|_| channels.len() == 1),
        }
    }
}

pub(super) fn is_entry(entry: &Value) -> bool {
    let keys = ["sources", "recording", "recording_id", "supervisions", "tracks"];
    !super::nemo::is_entry(entry) && (is_cut(entry) || keys.iter().any(|key| entry.get(key).is_some()))
}

fn is_cut(entry: &Value) -> bool {
    entry["type"].as_str().is_some_and(|kind| kind.ends_with("Cut")) || entry.get("recording").is_some()
}

fn cut(entry: Value) -> Result<Cut, String> {
    match entry["type"].as_str() {
        Some(kind @ ("MixedCut" | "PaddingCut")) => {
            Err(format!("a {kind} has no audio file; save its audio first"))
        }
        _ => json::convert(entry),
    }
}

pub(super) fn excerpts(manifest: &Path, entry: Value) -> Result<Vec<Excerpt>, String> {
    if entry.get("recording_id").is_some() {
        return Err("supervisions name no audio; give the recordings or the cuts".into());
    }
    if !is_cut(&entry) {
        return files(manifest, &json::convert(entry)?, None);
    }
    let cut = cut(entry)?;
    let first = cut.supervisions.first();
    let text = cut.supervisions.iter().filter_map(|part| part.text.as_deref()).collect::<Vec<_>>().join(" ");
    let whole = files(manifest, &cut.recording, cut.channel.as_ref().and_then(Channels::only))?;
    let part = |file| Excerpt {
        id: cut.id.clone(),
        offset: cut.start,
        duration: Some(cut.duration),
        text: text.clone(),
        language: first.and_then(|part| part.language.as_deref()).map(language_code),
        speaker: first.and_then(|part| part.speaker.clone()),
        ..file
    };
    whole.into_iter().map(|file| part(file).checked()).collect()
}

/// The recording's files, or the one that holds `channel`.
fn files(manifest: &Path, recording: &Recording, channel: Option<u16>) -> Result<Vec<Excerpt>, String> {
    let id = &recording.id;
    if recording.transforms.as_ref().is_some_and(|transforms| !transforms.is_empty()) {
        return Err(format!("recording {id} has transforms, which are not applied; save its audio first"));
    }
    let mut excerpts = Vec::new();
    for source in &recording.sources {
        let position = source.channels.iter().position(|&held| Some(held) == channel);
        if channel.is_some() && position.is_none() {
            continue;
        }
        let ("file", Some(path)) = (source.kind.as_str(), source.source.as_str()) else {
            return Err(format!(
                "recording {id} comes from a {}, which is never run or fetched; save it as a file",
                source.kind
            ));
        };
        excerpts.push(Excerpt {
            id: id.clone(),
            recording: id.clone(),
            audio: resolve(manifest, path),
            channel: position.map(|index| index as u32 + 1),
            ..Excerpt::default()
        });
    }
    if excerpts.is_empty() {
        Err(format!("recording {id} has no source for that channel"))
    } else {
        Ok(excerpts)
    }
}

pub(super) fn utterances(entry: Value) -> Result<Vec<Utterance>, String> {
    if !is_cut(&entry) {
        return Ok(vec![utterance(json::convert(entry)?, 0.0)]);
    }
    let cut = cut(entry)?;
    Ok(cut.supervisions.into_iter().map(|supervision| utterance(supervision, cut.start)).collect())
}

/// A supervision counts from its cut, but its alignment from the recording.
fn utterance(supervision: Supervision, cut_start: f64) -> Utterance {
    let word = |Aligned { symbol, start, duration, score }| Word {
        text: symbol,
        span: Some(Span::new(start, start + duration)),
        confidence: score,
        optional: false,
    };
    let words = match supervision.alignment.and_then(|mut kinds| kinds.remove("word")) {
        Some(aligned) => aligned.into_iter().filter(|item| !item.symbol.is_empty()).map(word).collect(),
        None => Word::all_in(&supervision.text.unwrap_or_default()),
    };
    Utterance {
        id: supervision.recording_id,
        channel: supervision.channel.as_ref().and_then(Channels::only).map(|channel| u32::from(channel) + 1),
        span: Some(Span::new(0.0, supervision.duration).shifted(cut_start + supervision.start)),
        words,
        ..Utterance::default()
    }
}
