//! What one simulated recogniser sends, and when.

use std::collections::VecDeque;

use prost::bytes::Bytes;
use rand::seq::SliceRandom;
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;

use super::tape::{self, Claim, Tape};

/// In seconds of audio.
#[derive(Clone, Copy)]
pub struct Rhythm {
    pub chunk: f64,
    pub every: f64,
    /// How much audio must follow a term before the server can judge it. With `None`, each clip is an utterance.
    pub wait: Option<f64>,
}

/// An endless series of messages, each with its time on the stream's clock.
///
/// A hypothesis follows all the audio that it needs, so the time to its verdict is the server's alone.
pub struct Script<'a> {
    tape: &'a Tape,
    rhythm: Rhythm,
    next_clip: usize,
    unsent: Bytes,
    sent_bytes: usize,
    /// Claims on the stream's clock, each with the time at which it can be judged.
    upcoming: Vec<(f64, Claim)>,
    latest: Option<Claim>,
    due: f64,
    hypotheses: usize,
    queued: VecDeque<Request>,
}

impl<'a> Script<'a> {
    pub fn new(tape: &'a Tape, rhythm: Rhythm) -> Self {
        Self {
            tape,
            rhythm,
            next_clip: rand::random_range(0..tape.clips.len()),
            unsent: Bytes::new(),
            sent_bytes: 0,
            upcoming: Vec::new(),
            latest: None,
            // Streams that began together must not all ask together.
            due: rhythm.wait.unwrap_or(0.0) + rand::random_range(0.0..rhythm.every),
            hypotheses: 0,
            queued: VecDeque::new(),
        }
    }

    fn now(&self) -> f64 {
        tape::seconds(self.sent_bytes)
    }

    fn start_clip(&mut self) {
        let clip = &self.tape.clips[self.next_clip % self.tape.clips.len()];
        let (start, end) = (self.now(), tape::seconds(self.sent_bytes + clip.audio.len()));
        let claims = clip.claims.iter().map(|claim| claim.shifted(start));
        let ready = |claim: &Claim| self.rhythm.wait.map_or(end, |wait| claim.span.end + wait);
        self.upcoming.extend(claims.map(|claim| (ready(&claim), claim)));
        self.upcoming.shuffle(&mut rand::rng());
        self.unsent = clip.audio.clone();
        self.next_clip += 1;
    }

    fn queue_chunk(&mut self) {
        if self.unsent.is_empty() {
            self.start_clip();
        }
        let chunk = self.unsent.split_to(self.unsent.len().min(tape::bytes(self.rhythm.chunk)));
        self.sent_bytes += chunk.len();
        self.queued.push_back(Request::Audio(chunk));
        if self.unsent.is_empty() && self.rhythm.wait.is_none() {
            self.queued.push_back(Request::EndOfUtterance(v1::EndOfUtterance {}));
        }

        let now = self.now();
        if let Some((_, claim)) = self.upcoming.extract_if(.., |(ready, _)| *ready <= now).last() {
            self.latest = Some(claim);
        }
        if let Some(claim) = self.latest.take_if(|_| now >= self.due) {
            self.queued.push_back(Request::Hypothesis(claim.into_hypothesis(self.hypotheses.to_string())));
            self.hypotheses += 1;
            self.due += self.rhythm.every;
        }
    }
}

impl Iterator for Script<'_> {
    type Item = (f64, Request);

    fn next(&mut self) -> Option<Self::Item> {
        if self.queued.is_empty() {
            self.queue_chunk();
        }
        Some((self.now(), self.queued.pop_front()?))
    }
}
