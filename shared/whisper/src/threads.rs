//! How many cores the matrix library may use.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Runs `work` so that the matrix library uses one core.
///
/// That library spreads over the current rayon pool, which wastes CPU on
/// matrices this small; callers run whole windows in parallel instead. Nested
/// calls are free, so wrap a run of inference calls to pay for one hand-over.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread_local! {
        static POOL: ThreadPool = thread_pool(1);
    }
    let is_alone = rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1;
    if is_alone || PAIR.get().is_some_and(|pair| pair.current_thread_index().is_some()) {
        work()
    } else {
        POOL.with(|pool| pool.install(work))
    }
}

static PAIR: OnceLock<ThreadPool> = OnceLock::new();

/// For one caller at a time, with a core to spare: all inference within `work` uses two. It gives
/// the same results about 30% sooner, for about 25% more CPU time.
pub fn on_two_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    PAIR.get_or_init(|| thread_pool(2)).install(work)
}

fn thread_pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "whisper".to_owned());
    builder.build().expect("the system can start a thread")
}
