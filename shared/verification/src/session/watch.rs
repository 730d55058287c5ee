//! Searches every cell for the watched terms, and reports each occurrence once.
//!
//! Neighbouring windows overlap and may time the same word differently. So each
//! keeps hits from a little beyond its cell, and a hit near the edge is held
//! until the next window has been searched and the better of the two is known.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use saidso_audio::timeline::Frame;
use saidso_types::{Span, Verdict};

use super::Setting;
use super::backlog::Backlog;
use super::grid::Cell;
use super::job::{Observation, SearchResult, WindowKey};
use super::question::{Question, distinct_channels, refusal};
use super::target::Stream;
use crate::Claim;

/// How far beyond its cell a window's hits are kept.
const EDGE_SECONDS: f64 = 0.4;
/// How far apart two windows may put the midpoint of even the shortest word.
const JITTER_SECONDS: f64 = 0.2;

/// A cell that is being searched, on each of some channels.
struct Search {
    cell: Cell,
    running: Vec<WindowKey>,
    found: Vec<Found>,
}

struct Found {
    term: usize,
    span: Span,
    seen: Observation,
}

impl Found {
    fn repeats(&self, other: &Self) -> bool {
        let apart = (self.span.midpoint() - other.span.midpoint()).abs();
        let tolerance = (self.span.duration().max(other.span.duration()) / 2.0).max(JITTER_SECONDS);
        self.term == other.term && self.seen.channel == other.seen.channel && apart < tolerance
    }
}

pub(super) struct Watch {
    /// The usable terms, each with its place in the caller's list.
    terms: Vec<(usize, Question)>,
    claims: Arc<[Claim]>,
    overhang: Frame,
    cursor: Frame,
    searches: VecDeque<Search>,
    held: Vec<Found>,
    /// Every hit whose midpoint is before this time has been reported.
    pub searched_until: f64,
    /// Where a new stream would have to start to find the rest the same way.
    replay_from: Frame,
    pub hits: Vec<(usize, Verdict)>,
}

impl Watch {
    pub fn new(setting: &Setting) -> Self {
        let Setting { config, scorer, grid, .. } = setting;
        let (mut terms, mut hits) = (Vec::new(), Vec::new());
        for (index, term) in config.watch.iter().enumerate() {
            match Question::new(term, config, scorer.as_ref()) {
                Ok(question) => terms.push((index, question)),
                Err(failure) => hits.push((index, refusal(term.clone(), config, failure))),
            }
        }
        let longest = terms.iter().map(|(_, term)| term.spoken_seconds()).fold(0.0, f64::max);
        let searched_until = config.watch_from.max(config.start_offset);
        Self {
            claims: terms.iter().map(|(_, term)| term.claim.clone()).collect(),
            terms,
            overhang: grid.frames(longest / 2.0),
            cursor: grid.frames(config.start_offset.max(searched_until - 2.0 * EDGE_SECONDS)),
            searches: VecDeque::new(),
            held: Vec::new(),
            searched_until,
            replay_from: grid.frames(config.start_offset),
            hits,
        }
    }

    pub fn replay_from(&self) -> Option<Frame> {
        (!self.terms.is_empty()).then_some(self.replay_from)
    }

    /// Queues a search of every cell that the stream's latest audio has made ready.
    pub fn wake(&mut self, setting: &Setting, stream: Stream<'_>, backlog: &mut Backlog) {
        while !self.terms.is_empty()
            && let Some(cell) = stream.grid.next_cell(stream.timeline, self.cursor, self.overhang)
            && let Some(audio) = stream.timeline.excerpt(cell.utterance, cell.window.clone())
        {
            let mut channels: BTreeSet<u32> =
                self.terms.iter().filter_map(|(_, term)| term.channel).collect();
            if self.terms.iter().any(|(_, term)| term.channel.is_none()) {
                channels.extend(distinct_channels(&audio, setting.config.channels));
            }
            let running: Vec<_> = channels.into_iter().map(|channel| setting.key(&cell, channel)).collect();
            self.cursor = cell.core.end;
            for &key in &running {
                backlog.batch(key, &audio).search = Some(Arc::clone(&self.claims));
            }
            self.searches.push_back(Search { cell, running, found: Vec::new() });
        }
    }

    pub fn record(&mut self, key: WindowKey, result: SearchResult, setting: &Setting) {
        let Some(search) = self.searches.iter_mut().find(|search| search.running.contains(&key)) else {
            return;
        };
        search.running.retain(|running| *running != key);
        match result {
            Ok(hits) => search.found.extend(hits.into_iter().filter_map(|(term, seen)| {
                let wanted = self.terms[term].1.channel.is_none_or(|channel| channel == seen.channel);
                Some(Found { term, span: seen.evidence.span.filter(|_| wanted)?, seen })
            })),
            Err(failure) => {
                self.hits
                    .extend(self.terms.iter().map(|(index, term)| (*index, term.failed(failure.clone()))));
            }
        }
        while let Some(search) = self.searches.pop_front_if(|search| search.running.is_empty()) {
            self.merge(search, setting);
        }
    }

    fn merge(&mut self, Search { cell, found, .. }: Search, setting: &Setting) {
        let core = setting.grid.span(&cell.core);
        let zone = core.start - EDGE_SECONDS..core.end + EDGE_SECONDS;
        let mut hits: Vec<_> = found.into_iter().filter(|hit| zone.contains(&hit.span.midpoint())).collect();
        for earlier in std::mem::take(&mut self.held) {
            match hits.iter_mut().find(|hit| hit.repeats(&earlier)) {
                Some(hit) if earlier.seen.beats(&hit.seen) => *hit = earlier,
                Some(_) => {}
                None => hits.push(earlier),
            }
        }
        hits.sort_by(|a, b| {
            a.span
                .start
                .total_cmp(&b.span.start)
                .then((a.seen.channel, a.term).cmp(&(b.seen.channel, b.term)))
        });

        // From here on, the next window has its say too.
        let shared_from = if cell.ends_utterance() { f64::INFINITY } else { core.end - EDGE_SECONDS };
        for hit in hits {
            if hit.span.end + JITTER_SECONDS > shared_from {
                self.held.push(hit);
            } else if hit.span.midpoint() >= setting.config.watch_from {
                self.report(hit, setting);
            }
        }
        let settled =
            self.held.iter().map(|hit| hit.span.midpoint()).fold(shared_from.min(core.end), f64::min);
        self.searched_until = self.searched_until.max(settled);
        self.replay_from = setting.grid.floor(cell.utterance, cell.window.start);
    }

    fn report(&mut self, hit: Found, setting: &Setting) {
        let (index, term) = &self.terms[hit.term];
        let mut verdict = term.verdict(hit.seen, &setting.config, setting.scorer.as_ref());
        // The same on a resumed stream, so that a client can drop what it already has.
        let name = if term.id.is_empty() { index.to_string() } else { term.id.clone() };
        verdict.id = format!("{name}@{}:{:.0}", verdict.channel, hit.span.start * 1000.0);
        self.hits.push((*index, verdict));
    }
}
