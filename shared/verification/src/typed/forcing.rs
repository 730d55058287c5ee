//! log p(w | Y): the decoder, forced through a term's spellings after the words that it heard.
//!
//! Each term has a beam of its own, so its result never depends on the others. They
//! advance in step only to share the decoder's passes.

use saidso_types::Span;
use saidso_whisper::{NodeId, Token, TokenClass, TokenTree};

use super::lattice::{END, START, State};
use super::term::Term;
use super::transcript::Transcript;
use crate::gate::Gate;

const BEAM_SIZE: usize = 3;
/// Paths this far below the best, in nats, add too little to be worth a row of the decoder.
const BEAM_WIDTH: f32 = 3.5;
/// A path is given up below this log probability, less an allowance for each token.
const HOPELESS: f32 = -13.0;
const ALLOWANCE: f32 = -2.0;
/// The measurements of a term that has no place at all.
pub(super) const IMPOSSIBLE: f32 = -30.0;

/// A term's best reading in the transcript's context. All numbers are log probabilities.
#[derive(Clone, Debug)]
pub(super) struct Forced {
    /// Summed over spellings and places, with the word boundary after the term.
    pub total: f32,
    pub weakest_token: f32,
    pub boundary: f32,
    /// Of the transcript going on as it did after this place.
    pub sequel: f32,
    /// Of the transcript's own tokens at this place.
    pub heard_instead: f32,
    pub span: Option<Span>,
    /// Empty where the search gave up.
    pub tokens: Vec<Token>,
}

#[derive(Clone)]
struct Path {
    place: usize,
    node: NodeId,
    state: State,
    tokens: Vec<Token>,
    log_probability: f32,
    weakest_token: f32,
}

pub(super) struct Beam<'a> {
    term: &'a Term,
    gate: Gate,
    open: Vec<Path>,
    /// With the log probability of a word boundary after each.
    finished: Vec<(Path, f32)>,
    best_given_up: Option<Path>,
}

pub(super) struct Decoder<'a> {
    pub tree: &'a mut TokenTree,
    pub transcript: &'a Transcript,
    pub needs_boundary: bool,
}

impl<'a> Beam<'a> {
    pub fn new(term: &'a Term, gate: Gate, transcript: &Transcript) -> Self {
        let places = transcript.places.iter().enumerate();
        let near = places.filter(|(index, place)| {
            place.is_edge && gate.admits(transcript.span(*index, term.token_count + 2))
        });
        let open = near.map(|(index, place)| Path {
            place: index,
            node: place.node,
            state: START,
            tokens: Vec::new(),
            log_probability: 0.0,
            weakest_token: 0.0,
        });
        Self { term, gate, open: open.collect(), finished: Vec::new(), best_given_up: None }
    }
}

impl Decoder<'_> {
    pub fn force(&mut self, mut beams: Vec<Beam<'_>>) -> Vec<Forced> {
        let known = self.tree.node_count();
        while beams.iter().any(|beam| !beam.open.is_empty()) {
            beams.iter_mut().for_each(|beam| self.extend(beam));
            self.tree.evaluate();
            for beam in &mut beams {
                for path in beam.open.extract_if(.., |path| path.state == END) {
                    if beam.finished.iter().all(|(other, _)| other.node != path.node) {
                        let boundary = self.boundary(path.node);
                        beam.finished.push((path, boundary));
                    }
                }
            }
        }
        let results = beams.iter().map(|beam| self.result(beam)).collect();
        self.tree.truncate(known);
        results
    }

    /// Moves a beam on by one token. Its new nodes are left for the next pass of the decoder.
    fn extend(&mut self, beam: &mut Beam<'_>) {
        let mut options = Vec::new();
        let in_time = |path: &Path| beam.gate.admits(self.transcript.span(path.place, path.tokens.len() + 1));
        for paths in beam.open.chunk_by(|a, b| a.state == b.state) {
            for step in &beam.term.steps[paths[0].state] {
                let after = self.tree.log_probability_after(step.token);
                for path in paths.iter().filter(|path| step.next != END || in_time(path)) {
                    let token = after(path.node) + step.penalty;
                    options.push((path.log_probability + token, token, path, step));
                }
            }
        }
        let rivals = beam.finished.iter().map(|(path, boundary)| path.log_probability + boundary);
        let best = rivals.chain(options.iter().map(|option| option.0)).fold(f32::MIN, f32::max);
        options.retain(|option| option.0 > best - BEAM_WIDTH);
        options.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut open: Vec<Path> = Vec::new();
        for (log_probability, token, path, step) in options {
            let tokens = [path.tokens.as_slice(), &[step.token]].concat();
            let weakest_token = path.weakest_token.min(token);
            let longer = Path { state: step.next, tokens, log_probability, weakest_token, ..*path };
            let hopeless = log_probability < HOPELESS + ALLOWANCE * path.tokens.len() as f32;
            let rambles = longer.tokens.len() > 3 * beam.term.token_count + 6;
            if hopeless || rambles {
                beam.best_given_up = beam.best_given_up.take().or(Some(longer));
                break;
            }
            // One token may lead to several states, and needs only one row for them.
            let shared =
                open.iter().any(|other| (other.place, &other.tokens) == (longer.place, &longer.tokens));
            if (shared || open.len() < BEAM_SIZE)
                && let Some(node) = self.tree.child(path.node, step.token)
            {
                open.push(Path { node, ..longer });
            }
        }
        beam.open = open;
    }

    fn boundary(&self, node: NodeId) -> f32 {
        let mass = |class| self.tree.class_log_probability(node, class).exp();
        let classes = [TokenClass::Boundary, TokenClass::Numeral, TokenClass::Ending];
        if self.needs_boundary { classes.map(mass).iter().sum::<f32>().ln() } else { 0.0 }
    }

    fn result(&self, beam: &Beam<'_>) -> Forced {
        let whole = |(path, boundary): &(Path, f32)| path.log_probability + boundary;
        let Some((path, boundary)) = beam.finished.iter().max_by(|a, b| whole(a).total_cmp(&whole(b))) else {
            let path = beam.best_given_up.as_ref();
            let missing = path.map_or(0, |path| beam.term.token_count.saturating_sub(path.tokens.len()));
            return Forced {
                total: path
                    .map_or(IMPOSSIBLE, |path| path.log_probability + ALLOWANCE * (missing + 1) as f32),
                weakest_token: path.map_or(IMPOSSIBLE, |path| path.weakest_token),
                boundary: ALLOWANCE,
                sequel: 2.0 * ALLOWANCE,
                heard_instead: path.map_or(0.0, |path| self.heard_instead(path)),
                span: None,
                tokens: Vec::new(),
            };
        };
        let mass: f64 = beam.finished.iter().map(|path| f64::from(whole(path)).exp()).sum();
        Forced {
            total: (mass.ln() as f32).clamp(2.0 * IMPOSSIBLE, 0.0),
            weakest_token: path.weakest_token,
            boundary: *boundary,
            sequel: self.sequel(path),
            heard_instead: self.heard_instead(path),
            span: Some(self.transcript.span(path.place, path.tokens.len())),
            tokens: path.tokens.clone(),
        }
    }

    fn heard_instead(&self, path: &Path) -> f32 {
        self.transcript.places[path.place..]
            .iter()
            .take(path.tokens.len())
            .map(|place| place.log_probability)
            .sum()
    }

    /// The term may stand for a few more or fewer tokens than its own, so any of them may follow it.
    fn sequel(&self, path: &Path) -> f32 {
        let later = self.transcript.places[path.place + 1..].iter().take(path.tokens.len() + 2);
        let tokens = later.filter(|place| place.is_edge).map(|place| place.token);
        let ending = self.tree.class_log_probability(path.node, TokenClass::Ending);
        tokens.map(|token| self.tree.log_probability(path.node, token)).fold(ending.max(IMPOSSIBLE), f32::max)
    }
}
