//! Kaldi data directories.

use std::collections::HashMap;
use std::path::Path;

use super::{Corpus, Excerpt};
use crate::document::resolve;
use crate::number::{parse_channel, parse_number};
use crate::{Document, FormatError};

pub(super) fn read(wav_scp: &Path) -> Result<Corpus, FormatError> {
    let sibling = |name: &str| {
        let path = wav_scp.with_file_name(name);
        path.exists().then(|| Document::read(path)).transpose()
    };
    let mut corpus =
        recordings(&Document::read(wav_scp)?, &by_id(sibling("reco2file_and_channel")?.as_ref()));
    if let Some(segments) = sibling("segments")? {
        corpus = cut_into_segments(corpus, &segments);
    }
    let (text, speakers) = (sibling("text")?, sibling("utt2spk")?);
    let (text, speakers) = (by_id(text.as_ref()), by_id(speakers.as_ref()));
    for excerpt in &mut corpus.excerpts {
        excerpt.text = text.get(&*excerpt.id).copied().unwrap_or_default().into();
        excerpt.speaker = speakers.get(&*excerpt.id).map(|&speaker| speaker.into());
    }
    Ok(corpus)
}

fn split_id(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(id, rest)| (id, rest.trim()))
}

fn by_id(document: Option<&Document>) -> HashMap<&str, &str> {
    document.into_iter().flat_map(Document::lines).map(|(_, line)| split_id(line)).collect()
}

fn recordings(wav_scp: &Document, sides: &HashMap<&str, &str>) -> Corpus {
    let mut corpus = Corpus::default();
    for (number, line) in wav_scp.lines() {
        let (id, path) = split_id(line);
        if path.is_empty() || path.ends_with('|') {
            let what =
                if path.is_empty() { "has no path" } else { "comes from a command, which is never run" };
            corpus.problems.push(wav_scp.error_at(number, format!("{id} {what}; name an audio file")));
            continue;
        }
        let (recording, side) = sides.get(id).map_or((id, ""), |rest| split_id(rest));
        corpus.excerpts.push(Excerpt {
            id: id.into(),
            recording: recording.into(),
            audio: resolve(wav_scp.path(), path),
            channel: parse_channel(side).filter(|&channel| channel > 0),
            ..Excerpt::default()
        });
    }
    corpus
}

fn cut_into_segments(whole: Corpus, segments: &Document) -> Corpus {
    let recordings: HashMap<&str, &Excerpt> =
        whole.excerpts.iter().map(|excerpt| (&*excerpt.id, excerpt)).collect();
    let segment = |line: &str| {
        let [id, recording, start, end, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err("a segment is `utterance recording start end`".to_owned());
        };
        let recording =
            *recordings.get(recording).ok_or(format!("wav.scp has no usable file for {recording}"))?;
        let (offset, end) = (parse_number(start, true)?, parse_number(end, true)?);
        Excerpt {
            id: id.into(),
            offset,
            duration: (end != -1.0).then_some(end - offset),
            ..recording.clone()
        }
        .checked()
    };
    let mut corpus = Corpus { excerpts: Vec::new(), problems: whole.problems };
    for (number, line) in segments.lines() {
        match segment(line) {
            Ok(excerpt) => corpus.excerpts.push(excerpt),
            Err(cause) => corpus.problems.push(segments.error_at(number, cause)),
        }
    }
    corpus
}
