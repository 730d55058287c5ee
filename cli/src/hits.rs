//! The hits on a keyword list that a recogniser's output holds.

mod matching;

use saidso_formats::{Claimed, Recognised, Term, Utterance, Word};
use saidso_phonetics::readings;
use saidso_types::{Hypothesis, Span};

use self::matching::Match;
pub use self::matching::Matcher;

/// A hit that has yet to be matched with its audio.
pub struct Found {
    pub claimed: Claimed,
    /// How a NIST file spells the channel.
    pub side: Option<String>,
}

/// With no `terms`, every word is a hit.
pub fn find(recognised: Recognised, terms: &[Term], matcher: &mut Matcher) -> Vec<Found> {
    match recognised {
        Recognised::Words(utterances) => {
            let in_time_order = utterances.chunk_by(|a, b| a.id == b.id).flat_map(|recording| {
                let mut found: Vec<_> =
                    recording.iter().flat_map(|side| in_words(side, terms, matcher)).collect();
                let start = |found: &Found| found.claimed.hypothesis.start.unwrap_or_default();
                found.sort_by(|a, b| start(a).total_cmp(&start(b)));
                found
            });
            in_time_order.collect()
        }
        Recognised::Rows(rows) => {
            let rows = if terms.is_empty() { rows } else { in_rows(&rows, terms, matcher) };
            rows.into_iter().map(|claimed| Found { claimed, side: None }).collect()
        }
        Recognised::Detections(hits) => {
            let side = |hit: &Claimed| hit.hypothesis.channel.map(|channel| channel.to_string());
            hits.into_iter().map(|claimed| Found { side: side(&claimed), claimed }).collect()
        }
    }
}

fn in_words(utterance: &Utterance, terms: &[Term], matcher: &mut Matcher) -> Vec<Found> {
    let found = |term: &Term, words: &[Word]| {
        let span = extent(words).or(utterance.span);
        let hypothesis = Hypothesis {
            id: String::new(),
            start: span.map(|span| span.start),
            end: span.map(|span| span.end),
            channel: utterance.channel,
            upstream_score: words.iter().filter_map(|word| word.confidence).reduce(f64::min),
            ..term.to_hypothesis()
        };
        let claimed = Claimed { recording: Some(utterance.id.clone()), hypothesis, ..Claimed::default() };
        let side = utterance.channel_name.clone().or(utterance.channel.map(|channel| channel.to_string()));
        Found { claimed, side }
    };
    if terms.is_empty() {
        let words = utterance.words.iter().filter_map(|word| Some((as_term(&word.text)?, word)));
        return words.map(|(term, word)| found(&term, std::slice::from_ref(word))).collect();
    }
    let matches = matcher.find(&utterance.words).into_iter();
    matches.map(|Match { term, words }| found(&terms[term], &utterance.words[words])).collect()
}

/// A table may hold hits, or a whole transcript with a word on each row.
fn in_rows(rows: &[Claimed], terms: &[Term], matcher: &mut Matcher) -> Vec<Claimed> {
    let continues = |a: &Claimed, b: &Claimed| {
        let is_later = a.hypothesis.start.zip(b.hypothesis.start).is_some_and(|(a, b)| a < b);
        is_later && (&a.recording, a.hypothesis.channel) == (&b.recording, b.hypothesis.channel)
    };
    let word = |Claimed { hypothesis: row, .. }: &Claimed| Word {
        text: row.term.clone(),
        span: row.start.map(|start| Span::new(start, row.end.unwrap_or(start))),
        ..Word::default()
    };
    let mut found = Vec::new();
    for run in rows.chunk_by(continues) {
        for Match { term, words } in matcher.find(&run.iter().map(word).collect::<Vec<_>>()) {
            let (term, mut row) = (terms[term].clone(), run[words.start].clone());
            let listed = &mut row.hypothesis;
            listed.term = term.text;
            listed.end = run[words.end - 1].hypothesis.end;
            listed.spellings.extend(term.spellings);
            listed.rivals.extend(term.rivals);
            listed.prior = listed.prior.or(term.prior);
            listed.threshold = listed.threshold.or(term.threshold);
            found.push(row);
        }
    }
    found
}

fn extent(words: &[Word]) -> Option<Span> {
    let spans = words.iter().filter_map(|word| word.span);
    spans.reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end)))
}

/// A recognised word without the punctuation around it. Tags such as `[noise]` are not words.
fn as_term(word: &str) -> Option<Term> {
    let bare = word.trim_matches(|c| ".,;:!?\"“”…。，、！？".contains(c));
    (!bare.starts_with(['<', '[']) && !readings(bare).is_empty()).then(|| Term::new(bare))
}
