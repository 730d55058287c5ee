//! A value that follows the files it was loaded from.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, SystemTime};

/// Polling sees through the swapped symbolic links of a Kubernetes volume, which file events miss.
const POLL: Duration = Duration::from_millis(500);

pub struct Reloading<T>(Arc<RwLock<Arc<T>>>);

impl<T: Send + Sync + 'static> Reloading<T> {
    /// Loads now, and again whenever one of `files` changes. A failed reload keeps the old value.
    /// `what` labels the log lines and the metric.
    pub fn watch(
        what: &'static str,
        files: Vec<PathBuf>,
        load: impl Fn() -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Self> {
        let mut loaded = stamps(&files);
        let value = Arc::new(RwLock::new(Arc::new(load()?)));
        let weak = Arc::downgrade(&value);
        let failing = metrics::gauge!("saidso_reload_failing", "what" => what);
        thread::Builder::new().name("reload".into()).spawn(move || {
            let (mut previous, mut failed) = (loaded.clone(), false);
            while let Some(value) = weak.upgrade() {
                let current = stamps(&files);
                // Files that are still being written get another poll to settle.
                if current != loaded && current == previous {
                    loaded.clone_from(&current);
                    let result = load().map(|new| {
                        *value.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(new);
                    });
                    failing.increment(f64::from(result.is_err()) - f64::from(failed));
                    failed = result.is_err();
                    match result {
                        Ok(()) => tracing::info!(what, "reloaded"),
                        Err(error) => tracing::error!(what, error = format!("{error:#}"), "not reloaded"),
                    }
                }
                previous = current;
                thread::sleep(POLL);
            }
        })?;
        Ok(Self(value))
    }

    pub fn get(&self) -> Arc<T> {
        Arc::clone(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |file: &PathBuf| file.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
    files.iter().map(stamp).collect()
}
