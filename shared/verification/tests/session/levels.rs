//! A scorer for audio in which each "word" is a run of one sample value.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use saidso_types::{Failure, Span};
use saidso_verification::{Claim, Description, Evidence, Hit, PreparedWindow, Scorer, Window};

pub const RATE: f64 = 16_000.0;
/// Scoring this term panics.
pub const POISON: &str = "99";

/// Silence of `seconds`, with each numbered word from its start to its end.
pub fn audio(seconds: f64, words: &[(u8, f64, f64)]) -> Vec<f32> {
    let index = |time: f64| (time * RATE).round() as usize;
    let mut samples = vec![0.0; index(seconds)];
    for &(word, start, end) in words {
        samples[index(start)..index(end)].fill(f32::from(word) / 128.0);
    }
    samples
}

pub struct Levels {
    description: Description,
    prepared: AtomicUsize,
}

impl Levels {
    pub fn new() -> Arc<Self> {
        let description = Description {
            name: "levels".into(),
            version: "levels-1".into(),
            languages: vec!["en".into()],
            keywords: vec![],
        };
        Arc::new(Self { description, prepared: AtomicUsize::new(0) })
    }

    pub fn windows_prepared(&self) -> usize {
        self.prepared.load(Ordering::Relaxed)
    }
}

impl Scorer for Levels {
    fn description(&self) -> &Description {
        &self.description
    }

    fn admit(&self, term: &str) -> Result<(), Failure> {
        term.parse::<u8>().map(drop).map_err(|_| Failure::invalid("not a level"))
    }

    fn prepare(self: Arc<Self>, window: Window<'_>) -> Box<dyn PreparedWindow> {
        self.prepared.fetch_add(1, Ordering::Relaxed);
        let (mut words, mut start) = (Vec::new(), 0);
        for run in window.samples.chunk_by(|a, b| a == b) {
            let span = Span::new(start as f64 / RATE, (start + run.len()) as f64 / RATE);
            words.push((((run[0] * 128.0).round() as u8).to_string(), span));
            start += run.len();
        }
        Box::new(Words { words, length: start as f64 / RATE })
    }
}

struct Words {
    words: Vec<(String, Span)>,
    length: f64,
}

impl Words {
    /// The score betrays any change in the window, and rises with the share of the word inside it.
    fn occurrences(&self, claim: &Claim) -> impl Iterator<Item = Evidence> {
        assert_ne!(claim.term, POISON);
        self.words.iter().filter(|(word, _)| *word == claim.term).map(|&(_, span)| Evidence {
            score: 1.0 + span.duration() + (span.start + self.length) / 1000.0,
            span: Some(span),
            ..Evidence::default()
        })
    }
}

impl PreparedWindow for Words {
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence> {
        let best = |claim: &Claim| {
            self.occurrences(claim)
                .filter(|found| claim.hint.zip(found.span).is_none_or(|(hint, span)| hint.gap_to(span) < 0.4))
                .max_by(|a, b| a.score.total_cmp(&b.score))
                .unwrap_or(Evidence { score: -self.length - 1.0, ..Evidence::default() })
        };
        claims.iter().map(best).collect()
    }

    fn search(&mut self, claims: &[Claim]) -> Vec<Hit> {
        let hits = |(claim, term)| self.occurrences(term).map(move |evidence| Hit { claim, evidence });
        claims.iter().enumerate().flat_map(hits).collect()
    }

    fn heard(&self, _: Option<Span>) -> Option<String> {
        Some(format!("{} runs", self.words.len()))
    }
}
