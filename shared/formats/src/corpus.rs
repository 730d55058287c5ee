//! Collections of audio. A command found in one is reported, never run.

mod kaldi;
mod lhotse;
mod nemo;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use saidso_types::Span;
use serde_json::Value;

use crate::document::extension;
use crate::transcript::TextField;
use crate::{Document, FormatError, Utterance, json, recording_name};

/// From `sph` on they cannot be decoded, and are listed so that they get an error instead of being passed over.
const AUDIO_EXTENSIONS: [&str; 28] = [
    "wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "m4a", "m4b", "mp4", "mov", "3gp", "aac", "webm",
    "mka", "mkv", "aif", "aiff", "aifc", "sph", "amr", "gsm", "wma", "caf", "au", "spx", "mp2", "ac3",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corpus {
    pub excerpts: Vec<Excerpt>,
    /// The entries that could not be used.
    pub problems: Vec<FormatError>,
}

/// A recording, or a part of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excerpt {
    pub id: String,
    /// The id of the whole recording.
    pub recording: String,
    pub audio: PathBuf,
    /// Counts from 1.
    pub channel: Option<u32>,
    /// Seconds from the start of the recording.
    pub offset: f64,
    /// `None` means to the end.
    pub duration: Option<f64>,
    /// What is said. For a file in a subfolder, the subfolder's name.
    pub text: String,
    pub language: Option<String>,
    pub speaker: Option<String>,
}

impl Excerpt {
    /// A whole file, under its own name.
    pub fn of_file(audio: PathBuf) -> Self {
        let id = recording_name(&audio);
        Self { recording: id.clone(), id, audio, ..Self::default() }
    }

    /// The end is infinite where the duration is not known.
    pub fn span(&self) -> Span {
        Span::new(self.offset, self.offset + self.duration.unwrap_or(f64::INFINITY))
    }

    fn checked(self) -> Result<Self, String> {
        if self.offset < 0.0 || self.duration.is_some_and(|duration| duration <= 0.0) {
            return Err(format!("{} has a negative start or no duration", self.id));
        }
        Ok(self)
    }
}

/// Reads a NeMo or Lhotse manifest, a Kaldi data directory, a folder of audio, or one audio file.
pub fn read_corpus(path: impl AsRef<Path>) -> Result<Corpus, FormatError> {
    let path = path.as_ref();
    let corpus = if path.join("wav.scp").is_file() {
        kaldi::read(&path.join("wav.scp"))?
    } else if path.is_dir() {
        read_folder(path)
    } else {
        match extension(path).as_str() {
            "scp" => kaldi::read(path)?,
            "json" | "jsonl" | "ndjson" | "manifest" => parse_manifest(&Document::read(path)?),
            _ => Corpus { excerpts: vec![Excerpt::of_file(path.into())], problems: Vec::new() },
        }
    };
    if corpus.excerpts.is_empty() {
        return Err(corpus
            .problems
            .into_iter()
            .next()
            .unwrap_or_else(|| FormatError::new(path, "it holds no audio")));
    }
    Ok(corpus)
}

pub fn parse_manifest(document: &Document) -> Corpus {
    let mut corpus = Corpus::default();
    json::for_each_record(document, |record| {
        let excerpts = record.and_then(|(line, entry)| {
            let excerpts = if lhotse::is_entry(&entry) {
                lhotse::excerpts(document.path(), entry)
            } else {
                nemo::excerpt(document.path(), entry, TextField::Reference).map(|excerpt| vec![excerpt])
            };
            excerpts.map_err(|cause| document.error_at(line, cause))
        });
        match excerpts {
            Ok(excerpts) => corpus.excerpts.extend(excerpts),
            Err(problem) => corpus.problems.push(problem),
        }
    });
    corpus
}

pub(crate) fn is_manifest_entry(entry: &Value) -> bool {
    nemo::is_entry(entry) || lhotse::is_entry(entry)
}

pub(crate) fn transcript_of_entry(
    manifest: &Path,
    entry: Value,
    field: TextField,
) -> Result<Vec<Utterance>, String> {
    if lhotse::is_entry(&entry) {
        lhotse::utterances(entry)
    } else {
        Ok(vec![nemo::utterance(manifest, entry, field)?])
    }
}

/// The files with one of these extensions in a folder and its subfolders, in order of name. Hidden ones are left out.
pub fn files_under(folder: &Path, extensions: &[&str]) -> impl Iterator<Item = Result<PathBuf, FormatError>> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let visible = walk
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible.filter_map(move |entry| match entry {
        Ok(entry)
            if entry.file_type().is_dir() || !extensions.contains(&extension(entry.path()).as_str()) =>
        {
            None
        }
        Ok(entry) => Some(Ok(entry.into_path())),
        Err(error) => Some(Err(FormatError::new(folder, error))),
    })
}

fn read_folder(folder: &Path) -> Corpus {
    let mut corpus = Corpus::default();
    for file in files_under(folder, &AUDIO_EXTENSIONS) {
        match file {
            Ok(file) => corpus.excerpts.push(Excerpt::of_file(file)),
            Err(problem) => corpus.problems.push(problem),
        }
    }
    let mut name_counts = HashMap::new();
    for excerpt in &corpus.excerpts {
        *name_counts.entry(excerpt.id.clone()).or_insert(0) += 1;
    }
    for excerpt in &mut corpus.excerpts {
        let relative = excerpt.audio.strip_prefix(folder).unwrap_or(&excerpt.audio);
        excerpt.text =
            relative.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into();
        if name_counts[&excerpt.id] > 1 {
            excerpt.id = relative.with_extension("").to_string_lossy().into();
            excerpt.recording.clone_from(&excerpt.id);
        }
    }
    corpus
}
