//! Keeps a few prepared windows for hypotheses that come later.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::job::WindowKey;
use crate::PreparedWindow;

type Entries = VecDeque<(WindowKey, Box<dyn PreparedWindow>)>;

/// The most recently used windows of any number of sessions.
///
/// A prepared window takes megabytes, more than a stream's whole history, so a
/// server shares one cache among all its streams.
pub struct WindowCache {
    capacity: usize,
    entries: Mutex<Entries>,
}

impl WindowCache {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    pub(super) fn take(&self, key: WindowKey) -> Option<Box<dyn PreparedWindow>> {
        let mut entries = self.entries();
        let index = entries.iter().position(|(held, _)| *held == key)?;
        entries.remove(index).map(|(_, window)| window)
    }

    pub(super) fn put(&self, key: WindowKey, window: Box<dyn PreparedWindow>) {
        let mut entries = self.entries();
        entries.push_front((key, window));
        entries.truncate(self.capacity);
    }

    pub(super) fn forget_session(&self, session: u64) {
        self.entries().retain(|(key, _)| key.session != session);
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
