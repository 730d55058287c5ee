//! The inference for one window, packed so that any thread can run it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use saidso_audio::timeline::{Excerpt, Frame};
use saidso_types::{Failure, FailureKind};

use super::Setting;
use crate::{Claim, Evidence, PreparedWindow, Window};

/// Orders windows by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WindowKey {
    pub session: u64,
    pub start: Frame,
    pub end: Frame,
    /// Counts from 1.
    pub channel: u32,
}

/// Evidence on the stream's clock.
#[derive(Clone, Debug)]
pub(super) struct Observation {
    pub channel: u32,
    pub evidence: Evidence,
    pub heard: Option<String>,
}

impl Observation {
    /// A total order, so that the best of several does not depend on which job finished first.
    pub fn beats(&self, other: &Self) -> bool {
        let rank = |seen: &Self| {
            let start = seen.evidence.span.map_or(f64::INFINITY, |span| span.start);
            (!seen.evidence.no_speech, seen.evidence.score, -f64::from(seen.channel), -start)
        };
        rank(self) > rank(other)
    }
}

/// Each hit, with the index of its term among those searched for.
pub(super) type SearchResult = Result<Vec<(usize, Observation)>, Failure>;

/// Work to [`run`](Self::run) and hand back to [`Session::complete`](super::Session::complete).
pub struct Job {
    pub(super) setting: Arc<Setting>,
    pub(super) key: WindowKey,
    pub(super) audio: Excerpt,
    /// With the number of the hypothesis that each belongs to.
    pub(super) claims: Vec<(usize, Claim)>,
    pub(super) search: Option<Arc<[Claim]>>,
}

/// The result of a [`Job`].
pub struct Completion {
    pub(super) key: WindowKey,
    pub(super) scores: Vec<(usize, Result<Observation, Failure>)>,
    pub(super) hits: Option<SearchResult>,
}

impl Job {
    /// A panic in the scorer fails only the hypothesis that caused it.
    pub fn run(mut self) -> Completion {
        let (numbers, claims): (Vec<_>, Vec<_>) = std::mem::take(&mut self.claims).into_iter().unzip();
        let scores = numbers.into_iter().zip(self.score(&claims)).collect();
        let hits = self.search.as_deref().map(|terms| {
            self.with_window(|window| {
                let hits = window.search(terms).into_iter();
                hits.map(|hit| (hit.claim, self.observe(window, hit.evidence))).collect()
            })
        });
        Completion { key: self.key, scores, hits }
    }

    fn score(&self, claims: &[Claim]) -> Vec<Result<Observation, Failure>> {
        if claims.is_empty() {
            return Vec::new();
        }
        let scored = self.with_window(|window| {
            let evidence = window.score(claims);
            assert_eq!(evidence.len(), claims.len(), "a scorer must answer every claim");
            evidence.into_iter().map(|evidence| Ok(self.observe(window, evidence))).collect()
        });
        match scored {
            Ok(observations) => observations,
            Err(failure) if claims.len() == 1 => vec![Err(failure)],
            Err(_) => claims.chunks(claims.len().div_ceil(2)).flat_map(|half| self.score(half)).collect(),
        }
    }

    fn observe(&self, window: &dyn PreparedWindow, mut evidence: Evidence) -> Observation {
        let heard = self.setting.config.include_heard.then(|| window.heard(evidence.span)).flatten();
        let start = self.setting.grid.seconds(self.key.start);
        evidence.span = evidence.span.map(|span| span.shifted(start));
        Observation { channel: self.key.channel, evidence, heard }
    }

    fn with_window<T>(&self, work: impl FnOnce(&mut dyn PreparedWindow) -> T) -> Result<T, Failure> {
        let cache = &self.setting.cache;
        // A window that was in use during a panic is dropped, never cached.
        catch_unwind(AssertUnwindSafe(|| {
            let mut window = cache.take(self.key).unwrap_or_else(|| self.prepare());
            let result = work(window.as_mut());
            cache.put(self.key, window);
            result
        }))
        .map_err(|_| Failure::new(FailureKind::Internal, "the scorer failed on this input"))
    }

    fn prepare(&self) -> Box<dyn PreparedWindow> {
        let Setting { scorer, config, .. } = &*self.setting;
        let source = self.audio.channel(self.key.channel as usize - 1);
        let samples = saidso_audio::resample(&source, config.sample_rate);
        let window =
            Window { samples: &samples, source_rate: config.sample_rate, language: &config.language };
        Arc::clone(scorer).prepare(window)
    }
}
