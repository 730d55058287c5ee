//! Gathers work by window, so that each window is prepared once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use saidso_audio::timeline::Excerpt;

use super::Setting;
use super::job::{Job, WindowKey};
use crate::Claim;

/// Bounds the time for which one job holds a thread.
const MAX_CLAIMS_PER_JOB: usize = 64;

pub(super) struct Batch {
    audio: Excerpt,
    pub claims: Vec<(usize, Claim)>,
    pub search: Option<Arc<[Claim]>>,
}

#[derive(Default)]
pub(super) struct Backlog {
    waiting: BTreeMap<WindowKey, Batch>,
    running: BTreeSet<WindowKey>,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.waiting.len() + self.running.iter().filter(|key| !self.waiting.contains_key(key)).count()
    }

    pub fn batch(&mut self, key: WindowKey, audio: &Excerpt) -> &mut Batch {
        self.waiting.entry(key).or_insert_with(|| Batch {
            audio: audio.clone(),
            claims: vec![],
            search: None,
        })
    }

    /// The earliest work. Work on a window that is in use waits, and then finds it prepared.
    pub fn next_job(&mut self, setting: &Arc<Setting>) -> Option<Job> {
        let (&key, batch) = self.waiting.iter_mut().find(|(key, _)| !self.running.contains(key))?;
        let claims = batch.claims.split_off(batch.claims.len().saturating_sub(MAX_CLAIMS_PER_JOB));
        let (audio, search) = (batch.audio.clone(), batch.search.take());
        if batch.claims.is_empty() {
            self.waiting.remove(&key);
        }
        self.running.insert(key);
        Some(Job { setting: Arc::clone(setting), key, audio, claims, search })
    }

    pub fn release(&mut self, key: WindowKey) {
        self.running.remove(&key);
    }
}
