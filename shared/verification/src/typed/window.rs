//! One window, as Whisper heard it, and the claims weighed against it.

use std::sync::Arc;

use saidso_types::Span;
use saidso_whisper::{Encoding, on_one_thread};

use super::TypedScorer;
use super::hearing::{Hearing, SUREST};
use super::language::Writing;
use super::term::Term;
use crate::gate::Gate;
use crate::scorer::language_code;
use crate::{Claim, Evidence, Hit, PreparedWindow, Window};

/// A window whose samples all stay below this, about three bits of sixteen, is not worth encoding.
const SILENT_PEAK: f32 = 2e-4;
/// Seconds on each side of a span that `heard` includes.
const HEARD_MARGIN: f64 = 1.0;

pub(super) struct TypedWindow {
    scorer: Arc<TypedScorer>,
    writing: Writing,
    /// `None` for silence.
    pub hearing: Option<Hearing>,
}

impl TypedWindow {
    /// `encoding` is that of the window's samples, if the caller has it already.
    pub fn new(scorer: Arc<TypedScorer>, window: Window<'_>, encoding: Option<Encoding>) -> Self {
        let language = language_code(window.language);
        let writing = Writing::of(&language);
        let peak = window.samples.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
        let prompt = scorer.model.vocabulary().prompt(&language).filter(|_| peak > SILENT_PEAK);
        let hearing = prompt.map(|prompt| {
            on_one_thread(|| {
                let encoding = encoding.unwrap_or_else(|| scorer.model.encode(window.samples));
                Hearing::new(&scorer, window.samples, &encoding, prompt, writing)
            })
        });
        Self { scorer, writing, hearing }
    }

    pub fn term(&self, text: &str, spellings: &[String]) -> Arc<Term> {
        self.scorer.term(text, spellings, self.writing)
    }

    pub fn weigh(&mut self, requests: &[(Arc<Term>, Gate)]) -> Vec<Evidence> {
        match &mut self.hearing {
            Some(hearing) => on_one_thread(|| hearing.weigh(&self.scorer, requests)),
            None => vec![Evidence { score: -SUREST, no_speech: true, ..Evidence::default() }; requests.len()],
        }
    }

    pub fn weigh_rivals(&mut self, claim: &Claim, evidence: &mut Evidence) {
        let gate = Gate::new(evidence.span.or(claim.hint));
        let requests: Vec<_> = claim.rivals.iter().map(|rival| (self.term(rival, &[]), gate)).collect();
        if !requests.is_empty() {
            evidence.weigh_against(&self.weigh(&requests), -SUREST);
        }
    }
}

impl PreparedWindow for TypedWindow {
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence> {
        let request = |claim: &Claim| (self.term(&claim.term, &claim.spellings), Gate::new(claim.hint));
        let mut evidence = self.weigh(&claims.iter().map(request).collect::<Vec<_>>());
        claims.iter().zip(&mut evidence).for_each(|(claim, evidence)| self.weigh_rivals(claim, evidence));
        evidence
    }

    fn search(&mut self, claims: &[Claim]) -> Vec<Hit> {
        super::search::search(self, claims)
    }

    fn heard(&self, span: Option<Span>) -> Option<String> {
        let words = self.hearing.iter().flat_map(|hearing| &hearing.transcript.words);
        let near = words.filter(|word| span.is_none_or(|span| span.gap_to(word.span) <= HEARD_MARGIN));
        Some(near.map(|word| word.text.as_str()).collect::<String>().trim().to_owned())
    }
}
