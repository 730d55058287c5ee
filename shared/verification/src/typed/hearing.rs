//! What Whisper makes of a window that is not silent, and the evidence for terms in it.

use std::sync::Arc;

use saidso_types::Span;
use saidso_whisper::{Encoding, Token, TokenTree, Vocabulary};

use super::TypedScorer;
use super::forcing::{Beam, Decoder, Forced};
use super::language::Writing;
use super::levelling::levelled;
use super::measurements::{self, Setting};
use super::phone_head::PhoneFrame;
use super::phone_path::{self, PhonePath, best_path};
use super::resemblance::closest;
use super::sounds::in_turn;
use super::speech::Speech;
use super::term::Term;
use super::transcript::{Transcript, Word};
use crate::Evidence;
use crate::gate::Gate;

/// No ratio is trusted beyond this: the calibration never saw enough trials to know.
pub(super) const SUREST: f64 = 15.0;
/// Fewer seconds of speech than this, where a term may lie, count as none.
const SHORTEST_SPEECH: f64 = 0.08;
const BEST_WITHOUT_SPEECH: f64 = -3.0;
/// In seconds: about the shortest sentence.
const TOLERATED_SHORTFALL: f64 = 0.8;

pub(super) struct Hearing {
    pub tree: TokenTree,
    pub transcript: Transcript,
    /// Empty if the model has no phone head.
    pub phones: Vec<PhoneFrame>,
    speech: Speech,
    writing: Writing,
}

impl Hearing {
    /// Whisper is apt to pass over the quieter of two speakers, or to loop on them. A window
    /// whose transcript falls short is heard once more, at an even level.
    pub fn new(
        scorer: &TypedScorer,
        samples: &[f32],
        encoding: &Encoding,
        prompt: &[Token],
        writing: Writing,
    ) -> Self {
        let first = Self::once(scorer, encoding, prompt, writing);
        if first.transcript.shortfall < TOLERATED_SHORTFALL {
            return first;
        }
        let second = Self::once(scorer, &scorer.model.encode(&levelled(samples)), prompt, writing);
        if second.transcript.shortfall < first.transcript.shortfall { second } else { first }
    }

    fn once(scorer: &TypedScorer, encoding: &Encoding, prompt: &[Token], writing: Writing) -> Self {
        let phones = scorer.phone_head.as_ref().map(|head| head.read(encoding)).unwrap_or_default();
        let speech = Speech::new(encoding.frames().len(), &phones);
        let (mut tree, root) = TokenTree::new(scorer.model.clone(), encoding, prompt);
        let transcript = Transcript::decode(&mut tree, root, scorer.model.vocabulary(), writing, &speech);
        Self { tree, transcript, phones, speech, writing }
    }

    /// Weighs each term within its gate, with no regard to rivals.
    pub fn weigh(&mut self, scorer: &TypedScorer, requests: &[(Arc<Term>, Gate)]) -> Vec<Evidence> {
        let (vocabulary, transcript) = (scorer.model.vocabulary(), &self.transcript);
        let beams = requests.iter().map(|(term, gate)| Beam::new(term, *gate, transcript)).collect();
        let needs_boundary = self.writing.has_spaces();
        let forced = Decoder { tree: &mut self.tree, transcript, needs_boundary }.force(beams);
        let setting = Setting {
            transcript,
            no_speech: self.tree.no_speech_log_probability(),
            caption: self.caption(vocabulary),
            is_english: self.writing == Writing::English,
        };
        let weigh = |((term, gate), forced): (&(Arc<Term>, Gate), _)| {
            self.weigh_one(scorer, term, *gate, forced, &setting)
        };
        requests.iter().zip(&forced).map(weigh).collect()
    }

    fn weigh_one(
        &self,
        scorer: &TypedScorer,
        term: &Term,
        gate: Gate,
        forced: &Forced,
        setting: &Setting<'_>,
    ) -> Evidence {
        let path = best_path(&term.phone_states, &self.phones, gate);
        let alike = closest(&term.sounds, &self.transcript.words, gate);
        let heard = alike.as_ref().map_or(&[][..], |alike| &self.transcript.words[alike.words.clone()]);
        let mut measurements = measurements::of_text(term, forced, alike.as_ref(), setting).to_vec();
        if self.has_phones_for(term) {
            let path = path.as_ref().unwrap_or(&PhonePath::NO_ROOM);
            measurements.extend(measurements::of_phones(
                path,
                self.path_of(heard).as_ref(),
                forced,
                &self.speech,
            ));
        }

        let spoken = self.speech.seconds_between(gate.earliest_end, gate.latest_start);
        let is_quiet = setting.is_only_sounds() || spoken.is_some_and(|seconds| seconds < SHORTEST_SPEECH);
        let ceiling = if is_quiet { BEST_WITHOUT_SPEECH } else { SUREST };
        let score = scorer.calibration.score(&measurements).clamp(-SUREST, ceiling);
        let heard_span = span_of(heard).filter(|_| alike.is_some_and(|alike| alike.distance == 0.0));
        // Only the term's own spellings: the words heard may be part of a card number.
        let matched = scorer.model.vocabulary().decode(&forced.tokens).trim().to_owned();
        Evidence {
            score,
            span: path.map(|path| path.span).or(heard_span).or(forced.span),
            no_speech: is_quiet || (score < 0.0 && setting.no_speech > 0.5_f32.ln()),
            matched: Some(matched).filter(|text| !text.is_empty()),
            measurements,
        }
    }

    /// Whether the model has a phone head, and the term can be pronounced.
    pub fn has_phones_for(&self, term: &Term) -> bool {
        !self.phones.is_empty() && !term.phone_states.is_empty()
    }

    /// The log probability that Whisper would open with a bracket or a note sign, as in "[Music]".
    fn caption(&self, vocabulary: &Vocabulary) -> f32 {
        let openings = self.tree.likeliest(self.transcript.places[0].node).iter();
        let captions = openings.filter(|(token, _)| !vocabulary.is_speech(*token));
        captions.map(|(_, log_probability)| log_probability.exp()).sum::<f32>().ln()
    }

    /// How well the phones of words in the transcript fit where they were heard.
    fn path_of(&self, words: &[Word]) -> Option<PhonePath> {
        let ways = in_turn(words.iter().map(|word| word.sounds.clone()).filter(|ways| !ways.is_empty()));
        let states: Vec<_> = ways.iter().take(3).filter_map(|way| phone_path::states(way)).collect();
        best_path(&states, &self.phones, Gate::new(Some(span_of(words)?)))
    }
}

fn span_of(words: &[Word]) -> Option<Span> {
    Some(Span::new(words.first()?.span.start, words.last()?.span.end))
}
