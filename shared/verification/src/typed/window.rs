//! One window, encoded and transcribed once, and the claims weighed against it.

use std::sync::Arc;

use saidso_types::Span;
use saidso_whisper::{Encoding, TokenTree, Vocabulary, on_one_thread};

use super::TypedScorer;
use super::forcing::{Beam, Decoder};
use super::gate::Gate;
use super::language::{self, Writing};
use super::measurements::{self, Measurements, Setting};
use super::phone_head::PhoneFrame;
use super::phone_path::{self, PhonePath, best_path};
use super::resemblance::closest;
use super::sounds::in_turn;
use super::speech::Speech;
use super::term::Term;
use super::transcript::{Transcript, Word};
use crate::{Claim, Evidence, Hit, PreparedWindow, Window};

/// No ratio is trusted beyond this: the calibration never saw enough trials to know.
pub(super) const SUREST: f64 = 15.0;
/// A window whose samples all stay below this, about three bits of sixteen, is not worth encoding.
const SILENT_PEAK: f32 = 2e-4;
/// Fewer seconds of speech than this, where a term may lie, count as none.
const SHORTEST_SPEECH: f64 = 0.08;
/// Seconds on each side of a span that `heard` includes.
const HEARD_MARGIN: f64 = 1.0;

pub(super) struct TypedWindow {
    scorer: Arc<TypedScorer>,
    pub writing: Writing,
    /// `None` for silence.
    pub hearing: Option<Hearing>,
}

pub(super) struct Hearing {
    pub tree: TokenTree,
    pub transcript: Transcript,
    /// Empty if the model has no phone head.
    pub phones: Vec<PhoneFrame>,
    pub speech: Speech,
}

pub(super) struct Weighed {
    pub evidence: Evidence,
    pub measurements: Option<Measurements>,
}

impl TypedWindow {
    /// `encoding` is that of the window's samples, if the caller has it already.
    pub fn new(scorer: Arc<TypedScorer>, window: Window<'_>, encoding: Option<Encoding>) -> Self {
        let language = language::code(window.language);
        let writing = Writing::of(&language);
        let peak = window.samples.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
        let (model, vocabulary) = (&scorer.model, scorer.model.vocabulary());
        let hearing = vocabulary.prompt(&language).filter(|_| peak > SILENT_PEAK).map(|prompt| {
            on_one_thread(|| {
                let encoding = encoding.unwrap_or_else(|| model.encode(window.samples));
                let phones = scorer.phone_head.as_ref().map(|head| head.read(&encoding)).unwrap_or_default();
                let speech = Speech::new(encoding.frames().len(), &phones);
                let (mut tree, root) = TokenTree::new(model.clone(), &encoding, prompt);
                let transcript = Transcript::decode(&mut tree, root, vocabulary, writing, &speech);
                Hearing { tree, transcript, phones, speech }
            })
        });
        Self { scorer, writing, hearing }
    }

    pub fn term(&self, text: &str, spellings: &[String]) -> Arc<Term> {
        self.scorer.term(text, spellings, self.writing)
    }

    /// Weighs each term within its gate, with no regard to rivals.
    pub fn weigh(&mut self, requests: &[(Arc<Term>, Gate)]) -> Vec<Weighed> {
        let (scorer, writing) = (&self.scorer, self.writing);
        let Some(Hearing { tree, transcript, phones, speech }) = &mut self.hearing else {
            let evidence = Evidence { score: -SUREST, span: None, no_speech: true, matched: None };
            return requests
                .iter()
                .map(|_| Weighed { evidence: evidence.clone(), measurements: None })
                .collect();
        };
        let vocabulary = scorer.model.vocabulary();
        let has_phones = |term: &Term| !phones.is_empty() && !term.phone_states.is_empty();
        let paths: Vec<Option<PhonePath>> =
            requests.iter().map(|(term, gate)| best_path(&term.phone_states, phones, *gate)).collect();
        let beams = requests.iter().map(|(term, gate)| Beam::new(term, *gate, transcript));
        let mut decoder = Decoder { tree, transcript, vocabulary, needs_boundary: writing.has_spaces() };
        let beams = beams.collect();
        let forced = on_one_thread(|| decoder.force(beams));

        let no_speech = tree.no_speech_log_probability();
        let setting = Setting {
            transcript,
            no_speech,
            caption: caption(tree, transcript, vocabulary),
            is_english: writing == Writing::English,
        };
        let weighed = requests.iter().zip(paths).zip(forced).map(|(((term, gate), path), forced)| {
            let alike = closest(&term.sounds, &transcript.words, *gate);
            let heard =
                alike.as_ref().and_then(|alike| path_of(&transcript.words[alike.words.clone()], phones));
            let measurements = Measurements {
                text: measurements::of_text(term, &forced, alike.as_ref(), &setting),
                phones: has_phones(term).then(|| {
                    measurements::of_phones(
                        path.as_ref().unwrap_or(&PhonePath::NO_ROOM),
                        heard.as_ref(),
                        &forced,
                        speech,
                    )
                }),
            };
            let score = scorer.calibration.score(&measurements).clamp(-SUREST, SUREST);
            let same =
                alike.filter(|alike| alike.distance == 0.0).map(|alike| &transcript.words[alike.words]);
            let heard_span =
                same.map(|words| Span::new(words[0].span.start, words[words.len() - 1].span.end));
            let spoken = speech.seconds_between(gate.earliest_end, gate.latest_start);
            let is_quiet = spoken.is_some_and(|seconds| seconds < SHORTEST_SPEECH);
            let evidence = Evidence {
                score,
                span: path.map(|path| path.span).or(heard_span).or(forced.span),
                no_speech: score < 0.0 && (no_speech > 0.5_f32.ln() || is_quiet),
                // Only the term's own spellings: the words heard may be part of a card number.
                matched: Some(vocabulary.decode(&forced.tokens).trim().to_owned())
                    .filter(|text| !text.is_empty()),
            };
            Weighed { evidence, measurements: Some(measurements) }
        });
        weighed.collect()
    }

    pub fn weigh_claims(&mut self, claims: &[Claim]) -> Vec<Weighed> {
        let request = |claim: &Claim| (self.term(&claim.term, &claim.spellings), Gate::new(claim.hint));
        self.weigh(&claims.iter().map(request).collect::<Vec<_>>())
    }

    /// Each rival, said in the same place, joins the model of all speech that the term must beat.
    pub fn weigh_rivals(&mut self, claim: &Claim, evidence: &mut Evidence) {
        let gate = Gate::new(evidence.span.or(claim.hint));
        let requests: Vec<_> = claim.rivals.iter().map(|rival| (self.term(rival, &[]), gate)).collect();
        if !requests.is_empty() {
            let odds: f64 = self.weigh(&requests).iter().map(|rival| rival.evidence.score.exp()).sum();
            evidence.score = (evidence.score - odds.ln_1p()).max(-SUREST);
        }
    }
}

/// The log probability that Whisper would open with a bracket or a note sign, as in "[Music]".
fn caption(tree: &TokenTree, transcript: &Transcript, vocabulary: &Vocabulary) -> f32 {
    let openings =
        tree.likeliest(transcript.places[0].node).iter().filter(|(token, _)| !vocabulary.is_speech(*token));
    openings.map(|(_, log_probability)| log_probability.exp()).sum::<f32>().ln()
}

/// How well the phones of words in the transcript fit where they were heard.
fn path_of(words: &[Word], phones: &[PhoneFrame]) -> Option<PhonePath> {
    let ways = in_turn(words.iter().map(|word| word.sounds.clone()).filter(|ways| !ways.is_empty()));
    let states: Vec<_> = ways.iter().take(3).filter_map(|way| phone_path::states(way)).collect();
    best_path(&states, phones, Gate::new(Some(Span::new(words.first()?.span.start, words.last()?.span.end))))
}

impl PreparedWindow for TypedWindow {
    fn score(&mut self, claims: &[Claim]) -> Vec<Evidence> {
        let mut evidence: Vec<Evidence> =
            self.weigh_claims(claims).into_iter().map(|weighed| weighed.evidence).collect();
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
