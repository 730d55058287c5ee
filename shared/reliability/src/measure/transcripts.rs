//! A reference, aligned with the output of one or more recognisers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use saidso_evaluation::{Step, WordErrors, align};
use saidso_formats::{
    FormatError, Recognised, Utterance, Word, files_under, read_hypotheses, read_transcript, recording_name,
};

use super::comparison::Comparison;
use super::pairing::{Pairing, as_written};
use super::{Measurements, Token, Vocabulary, counting};
use crate::Progress;

pub struct Transcripts {
    name: String,
    vocabulary: Vocabulary,
    segments: Vec<Segment>,
    recognisers: Vec<Recogniser>,
}

pub(super) struct Segment {
    /// Counts from 0, in order of first appearance.
    recording: usize,
    pub reference: Vec<Token>,
    pub comparisons: Vec<Comparison>,
}

/// How one recogniser's file compares with the reference.
pub struct Recogniser {
    pub path: PathBuf,
    /// Of the words as written, but for case and the punctuation around them, as sclite counts them.
    pub errors: WordErrors,
    /// Segments of the reference that it lacks, which are left out.
    pub missing: usize,
    /// Its utterances that the reference lacks.
    pub strays: usize,
}

impl Transcripts {
    /// Each of `recognised` is one recogniser's output, for all the recordings or for some.
    pub fn read(reference: &Path, recognised: &[PathBuf], progress: Progress) -> Result<Self, FormatError> {
        let said = read_transcript(reference)?;
        let Some(first) = said.iter().find(|segment| !segment.words.is_empty()) else {
            return Err(FormatError::new(reference, "it has no words; each line needs an id, then its text"));
        };
        let (mut vocabulary, mut recordings) = (Vocabulary::default(), HashMap::new());
        let mut segments = Vec::new();
        for utterance in &said {
            let count = recordings.len();
            let recording = *recordings.entry(&utterance.id).or_insert(count);
            segments.push(Segment {
                recording,
                reference: vocabulary.encode(&utterance.words),
                comparisons: vec![],
            });
        }

        let (pairing, mut recognisers) = (Pairing::new(&said), Vec::new());
        for (done, path) in recognised.iter().enumerate() {
            progress("aligning", done, recognised.len());
            let paired = pairing.pair(read_recognised(path)?);
            let missing = paired.words.iter().filter(|words| words.is_none()).count();
            if missing == said.len() {
                let cause = format!("it has none of the reference's ids, such as {:?}", first.id);
                return Err(FormatError::new(path, cause));
            }
            let work =
                segments.iter_mut().zip(&said).zip(paired.words).filter_map(|((segment, said), heard)| {
                    let heard = heard.filter(|_| !said.ignored)?;
                    Some((segment, said, vocabulary.encode(&heard), heard))
                });
            let compared = work.collect::<Vec<_>>().into_par_iter().map(|(segment, said, tokens, heard)| {
                segment.comparisons.push(Comparison::new(&segment.reference, tokens, &vocabulary));
                word_errors(&said.words, &heard)
            });
            let mut errors = WordErrors::default();
            compared.collect::<Vec<_>>().into_iter().for_each(|segment| errors += segment);
            recognisers.push(Recogniser { path: path.clone(), errors, missing, strays: paired.strays });
        }
        Ok(Self { name: corpus_name(reference), vocabulary, segments, recognisers })
    }

    pub fn recognisers(&self) -> &[Recogniser] {
        &self.recognisers
    }

    pub fn measure(&self) -> Measurements {
        self.measure_recordings(|_| true)
    }

    /// Alternate recordings, measured apart.
    pub fn measure_halves(&self) -> [Measurements; 2] {
        [0, 1].map(|half| self.measure_recordings(|recording| recording % 2 == half))
    }

    fn measure_recordings(&self, wanted: impl Fn(usize) -> bool) -> Measurements {
        let is_used = |segment: &&Segment| wanted(segment.recording) && !segment.comparisons.is_empty();
        let segments: Vec<&Segment> = self.segments.iter().filter(is_used).collect();
        Measurements { name: self.name.clone(), terms: counting::count(&segments, &self.vocabulary) }
    }
}

/// The reference and the recognisers' files of a folder. The reference is named `ref`, and a recogniser
/// that is there in two formats counts once.
pub fn corpus_files(folder: &Path) -> Result<(PathBuf, Vec<PathBuf>), FormatError> {
    let mut files: Vec<_> =
        files_under(folder, &["txt", "ctm", "stm", "json", "jsonl"]).collect::<Result<_, _>>()?;
    files.dedup_by_key(|file| recording_name(file));
    match files.iter().position(|file| recording_name(file) == "ref") {
        Some(at) if files.len() > 1 => Ok((files.remove(at), files)),
        _ => {
            Err(FormatError::new(folder, "a corpus needs ref.txt or ref.stm, and a file for each recogniser"))
        }
    }
}

fn corpus_name(reference: &Path) -> String {
    let name = recording_name(reference);
    let folder = reference.parent().and_then(Path::file_name).filter(|_| name == "ref");
    folder.map_or(name, |folder| folder.to_string_lossy().into_owned())
}

fn read_recognised(path: &Path) -> Result<Vec<Utterance>, FormatError> {
    match read_hypotheses(path, &[])? {
        Recognised::Words(utterances) => Ok(utterances),
        _ => Err(FormatError::new(path, "this is a list of hits; a whole transcript is needed")),
    }
}

/// Leaving out an optional word is no error.
fn word_errors(said: &[Word], heard: &[Word]) -> WordErrors {
    let lower = |words: &[Word]| words.iter().map(as_written).collect::<Vec<_>>();
    let mut steps = align(&lower(said), &lower(heard));
    for (step, word) in steps.iter_mut().filter(|step| **step != Step::Insert).zip(said) {
        if word.optional && *step == Step::Delete {
            *step = Step::Match;
        }
    }
    WordErrors::count(&steps)
}
