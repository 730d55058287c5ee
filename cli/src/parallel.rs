//! Work on plain threads. Inference must stay out of rayon's pool, whose threads it would wait for.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::thread;

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// How many threads to work on [default: the CPUs that this process may use]
    #[arg(long, env = "SAIDSO_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl ThreadArgs {
    pub fn count(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// Does `work` on each item, and hands the results to `consume` in the items' order. An error stops the rest.
pub fn map_in_order<T: Send, R: Send>(
    items: Vec<T>,
    threads: usize,
    work: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let threads = threads.min(items.len());
    if threads <= 1 {
        return items.into_iter().map(work).try_for_each(consume);
    }
    let queue = Mutex::new(items.into_iter().enumerate());
    let next_item = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(threads);
        for _ in 0..threads {
            let (sender, next_item, work) = (sender.clone(), &next_item, &work);
            scope.spawn(move || {
                std::iter::from_fn(next_item)
                    .try_for_each(|(index, item)| sender.send((index, work(item))).ok())
            });
        }
        drop(sender);

        let (mut early, mut due) = (HashMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                consume(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
