//! Timed pieces of text, each a word, part of one or several, and the JSON that is one list of them.

use saidso_types::Span;
use serde_json::Value;

use super::Word;
use crate::json::{self, Number};

/// From Thai on, Unicode's scripts are mostly written without spaces.
const FIRST_UNSPACED_LETTER: char = '\u{e00}';

/// Where one recogniser keeps its pieces. Places are JSON pointers.
struct FlatList {
    /// What tells its output from that of others.
    mark: &'static str,
    list: &'static str,
    start: &'static str,
    end: &'static str,
    ticks_a_second: f64,
}

const WHISPER_CPP: FlatList = FlatList {
    mark: "/transcription",
    list: "/transcription",
    start: "/offsets/from",
    end: "/offsets/to",
    ticks_a_second: 1000.0,
};
const TRANSFORMERS: FlatList = FlatList {
    mark: "/chunks",
    list: "/chunks",
    start: "/timestamp/0",
    end: "/timestamp/1",
    ticks_a_second: 1.0,
};
const ASSEMBLY_AI: FlatList =
    FlatList { mark: "/audio_url", list: "/words", start: "/start", end: "/end", ticks_a_second: 1000.0 };

/// `None` unless `result` comes from one of the recognisers above.
pub(super) fn in_flat_list(result: &Value) -> Option<Result<Vec<Word>, String>> {
    [WHISPER_CPP, TRANSFORMERS, ASSEMBLY_AI].iter().find_map(|layout| {
        let items = result.pointer(layout.mark).and(result.pointer(layout.list))?.as_array()?;
        Some(items.iter().map(|item| layout.read(item)).collect())
    })
}

impl FlatList {
    fn read(&self, item: &Value) -> Result<Word, String> {
        let number = |place, scale: f64| {
            let value: Option<Number> = json::convert(item.pointer(place).cloned().unwrap_or_default())?;
            Ok::<_, String>(value.map(|Number(value)| value / scale))
        };
        let text =
            item["text"].as_str().ok_or_else(|| format!("an item of `{}` has no `text`", &self.list[1..]))?;
        let (start, end) = (number(self.start, self.ticks_a_second)?, number(self.end, self.ticks_a_second)?);
        Ok(piece(text.into(), start, end, number("/confidence", 1.0)?))
    }
}

/// `text` keeps its spaces, which [`join`] needs.
pub(super) fn piece(text: String, start: Option<f64>, end: Option<f64>, confidence: Option<f64>) -> Word {
    let span = start.or(end).map(|start| Span::new(start, end.map_or(start, |end| end.max(start))));
    Word { text, span, confidence, optional: false }
}

/// Whisper starts each word with a space, and may split it: " $43" and ",000", or " super" and "visor".
pub(super) fn join(pieces: impl IntoIterator<Item = Word>) -> Vec<Word> {
    let (mut words, mut marks_starts) = (Vec::<Word>::new(), false);
    for piece in pieces {
        let continues = marks_starts && piece.text.starts_with(|c| c != ' ' && c < FIRST_UNSPACED_LETTER);
        marks_starts |= piece.text.starts_with(' ');
        match (piece.text.trim(), words.last_mut()) {
            ("", _) => {}
            (text, Some(word)) if continues => {
                word.text += text;
                if let (Some(span), Some(more)) = (&mut word.span, piece.span) {
                    span.end = span.end.max(more.end);
                }
            }
            (text, _) => words.push(Word { text: text.into(), ..piece }),
        }
    }
    words
}

/// Each word of a longer piece gets the times of the whole.
pub(super) fn split(pieces: Vec<Word>) -> impl Iterator<Item = Word> {
    pieces.into_iter().flat_map(|Word { text, span, confidence, .. }| {
        Word::all_in(&text).into_iter().map(move |word| Word { span, confidence, ..word })
    })
}
