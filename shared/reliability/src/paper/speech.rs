//! Recorded words and phones, as MFCCs.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayView2, s};
use saidso_audio::features::Mfcc;
use saidso_audio::read_clip;
use saidso_formats::{FormatError, Word, read_corpus, read_transcript};
use saidso_learning::Standardiser;
use saidso_phonetics::{Phone, fold};

use super::acoustic::section_means;
use crate::Progress;

pub const FRAMES_A_SECOND: f32 = 100.0;
/// A phone is kept as the means of its thirds.
pub const PHONE_SECTIONS: [f32; 3] = [1.0; 3];
const MOST_TOKENS_A_WORD: usize = 30;

pub struct Speech {
    /// Each word's recordings, as `[frame, value]`.
    pub(super) tokens: BTreeMap<String, Vec<Array2<f32>>>,
    /// For each phone, the means of its sections, end to end.
    pub(super) phones: Vec<Vec<f32>>,
}

impl Speech {
    /// Reads a manifest of recordings, such as `x.jsonl`, and its forced alignments, `x.words.ctm` and `x.phones.ctm`.
    pub fn read(manifest: &Path, progress: Progress) -> Result<Self, FormatError> {
        let corpus = read_corpus(manifest)?;
        if let Some(problem) = corpus.problems.into_iter().next() {
            return Err(problem);
        }
        let [words, phones] =
            ["words.ctm", "phones.ctm"].map(|extension| read_alignment(manifest.with_extension(extension)));
        let (words, phones) = (words?, phones?);
        let mfcc = Mfcc::new(26, 20.0..7600.0);
        let mut speech =
            Self { tokens: BTreeMap::new(), phones: vec![vec![0.0; 3 * Mfcc::WIDTH]; Phone::COUNT] };
        let mut phone_counts = [0.0; Phone::COUNT];
        let recordings: BTreeMap<_, _> =
            corpus.excerpts.iter().map(|excerpt| (&excerpt.recording, &excerpt.audio)).collect();
        for (done, (&id, audio)) in recordings.iter().enumerate() {
            progress("reading speech", done, recordings.len());
            let clip = read_clip(audio, None).map_err(|error| FormatError::new(audio, error))?;
            let frames = mfcc.features(&clip.samples);
            // Zero mean and unit variance within a recording take out its microphone and loudness.
            let frames = Standardiser::fit([frames.view()], Mfcc::WIDTH).apply(frames.view());
            for (text, frames) in stretches(words.get(id), &frames) {
                let tokens = speech.tokens.entry(fold(text)).or_default();
                tokens.extend((tokens.len() < MOST_TOKENS_A_WORD).then(|| frames.to_owned()));
            }
            for (name, frames) in stretches(phones.get(id), &frames) {
                // Silence and noise are not phones. Kaldi adds a stress and a place in the word.
                let Ok(phone) = name.split(['0', '1', '2', '_']).next().unwrap_or(name).parse::<Phone>()
                else {
                    continue;
                };
                phone_counts[phone.index()] += 1.0;
                for (mean, value) in
                    speech.phones[phone.index()].iter_mut().zip(section_means(frames, &PHONE_SECTIONS))
                {
                    *mean += (value - *mean) / phone_counts[phone.index()];
                }
            }
        }
        if phone_counts.iter().all(|&count| count == 0.0) {
            return Err(FormatError::new(
                manifest,
                "its alignments have no ARPAbet phones of its recordings",
            ));
        }
        Ok(speech)
    }
}

fn read_alignment(path: PathBuf) -> Result<HashMap<String, Vec<Word>>, FormatError> {
    Ok(read_transcript(path)?.into_iter().map(|utterance| (utterance.id, utterance.words)).collect())
}

fn stretches<'a>(
    labels: Option<&'a Vec<Word>>,
    frames: &'a Array2<f32>,
) -> impl Iterator<Item = (&'a str, ArrayView2<'a, f32>)> {
    labels.into_iter().flatten().filter_map(|label| {
        let frame = |seconds: f64| ((seconds as f32 * FRAMES_A_SECOND).round() as usize).min(frames.nrows());
        let range =
            label.span.map(|span| frame(span.start)..frame(span.end)).filter(|range| !range.is_empty())?;
        Some((label.text.as_str(), frames.slice(s![range, ..])))
    })
}
