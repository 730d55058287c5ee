//! JSON from the Whisper family and Vosk, and the text of manifests.

use saidso_types::Span;
use serde::Deserialize;
use serde_json::Value;

use super::{TextField, Utterance, Word, pieces};
use crate::corpus::{is_manifest_entry, transcript_of_entry};
use crate::json::{self, Number, Text};
use crate::{Document, FormatError, recording_name};

/// A whole result, a segment or a word: the formats nest these in different ways under much the same keys.
#[derive(Default, Deserialize)]
struct Node {
    segments: Option<Vec<Node>>,
    word_segments: Option<Vec<Entry>>,
    /// Vosk calls it `result`.
    #[serde(alias = "result")]
    words: Option<Vec<Entry>>,
    alternatives: Option<Vec<Node>>,
    partial: Option<Text>,
    word: Option<Text>,
    text: Option<Text>,
    start: Option<Number>,
    end: Option<Number>,
    probability: Option<Number>,
    score: Option<Number>,
    conf: Option<Number>,
    confidence: Option<Number>,
}

/// faster-whisper's words were once named tuples, which Python saves as lists.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Entry(Node);

impl TryFrom<Value> for Entry {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if !value.is_array() {
            return json::convert(value).map(Self);
        }
        let (start, end, word, probability) = json::convert(value)?;
        Ok(Self(Node { start, end, word, probability, ..Node::default() }))
    }
}

pub(super) fn parse(document: &Document, field: TextField) -> Result<Vec<Utterance>, FormatError> {
    let (mut utterances, mut words, mut first_error) = (Vec::new(), Vec::new(), None);
    json::for_each_record(document, |record| {
        let outcome = record.and_then(|(line, value)| {
            let read = if is_manifest_entry(&value) {
                transcript_of_entry(document.path(), value, field).map(|found| utterances.extend(found))
            } else if let Some(pieces) = pieces::in_flat_list(&value) {
                pieces.map(|pieces| words.extend(pieces::split(pieces::join(pieces))))
            } else {
                json::convert(value).and_then(|Entry(node)| node.collect(&mut words))
            };
            read.map_err(|cause| document.error_at(line, cause))
        });
        first_error = first_error.take().or(outcome.err());
    });
    if utterances.is_empty() {
        fill_gaps(&mut words, None, None);
        utterances.push(Utterance { id: recording_name(document.path()), words, ..Utterance::default() });
    }
    first_error.map_or(Ok(utterances), Err)
}

impl Node {
    fn collect(self, out: &mut Vec<Word>) -> Result<(), String> {
        if self.word.is_some() {
            out.extend(pieces::join(self.into_piece()));
            return Ok(());
        }
        let first = out.len();
        let has_words = |node: &Node| node.words.as_ref().is_some_and(|words| !words.is_empty());
        // WhisperX lists its words twice. OpenAI's API lists them beside segments that have none.
        let in_segments = self.segments.iter().flatten().any(has_words);
        let listed = self.words.or(self.word_segments).filter(|words| !words.is_empty() && !in_segments);
        match (listed, self.segments, self.alternatives, self.text) {
            (Some(entries), ..) => {
                out.extend(pieces::join(entries.into_iter().filter_map(|Entry(node)| node.into_piece())))
            }
            (_, Some(segments), ..) => segments.into_iter().try_for_each(|segment| segment.collect(out))?,
            (_, _, Some(ranked), _) => ranked.into_iter().take(1).try_for_each(|best| best.collect(out))?,
            (.., Some(Text(text))) => out.extend(Word::all_in(&text)),
            // Vosk revises its partial results, and then repeats them as final ones.
            _ if self.partial.is_some() => {}
            _ => {
                return Err(
                    "this is not Whisper or Vosk output: it has no `segments`, `words`, `result` or `text`; \
                     save the words as a table with `term`, `start` and `end`"
                        .into(),
                );
            }
        }
        fill_gaps(&mut out[first..], self.start.map(|time| time.0), self.end.map(|time| time.0));
        Ok(())
    }

    fn into_piece(self) -> Option<Word> {
        let confidence = self.probability.or(self.score).or(self.conf).or(self.confidence);
        let [start, end, confidence] =
            [self.start, self.end, confidence].map(|value| value.map(|Number(n)| n));
        Some(pieces::piece(self.word.or(self.text)?.0, start, end, confidence))
    }
}

/// Gives each run of untimed words the stretch between its timed neighbours, or the segment's edges.
fn fill_gaps(words: &mut [Word], start: Option<f64>, end: Option<f64>) {
    let mut runs = words.chunk_by_mut(|a, b| a.span.is_some() == b.span.is_some()).peekable();
    let mut before = start;
    while let Some(run) = runs.next() {
        if let Some(span) = run[run.len() - 1].span {
            before = Some(span.end);
            continue;
        }
        let after = runs.peek().and_then(|next| next[0].span).map(|span| span.start).or(end);
        let gap = before.or(after).zip(after.or(before)).map(|(a, b)| Span::new(a.min(b), a.max(b)));
        run.iter_mut().for_each(|word| word.span = gap);
    }
}
