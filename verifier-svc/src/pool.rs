//! The threads that run inference, and their queue.
//!
//! Clients take turns, so none can starve another. A call has only a few tasks
//! queued at once, which bounds the queue and shares a client's turns among its calls.
//! A task that has the pool to itself borrows the core of an idle thread.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use saidso_verification::on_two_threads;
use tokio::sync::oneshot;

/// The weight of the latest task in the running mean of their durations.
const SMOOTHING: f64 = 0.05;

/// Returns whether it did any work.
type Task = Box<dyn FnOnce() -> bool + Send>;

#[derive(Default)]
struct Queue {
    tasks: HashMap<Arc<str>, VecDeque<(Instant, Task)>>,
    /// The clients that have tasks, next first.
    turns: VecDeque<Arc<str>>,
    running: usize,
    mean_task: Duration,
    closed: bool,
}

impl Queue {
    fn push(&mut self, client: &Arc<str>, task: Task) {
        let tasks = self.tasks.entry(Arc::clone(client)).or_default();
        if tasks.is_empty() {
            self.turns.push_back(Arc::clone(client));
        }
        tasks.push_back((Instant::now(), task));
    }

    fn pop(&mut self) -> Option<(Instant, Task)> {
        let client = self.turns.pop_front()?;
        let mut tasks = self.tasks.remove(&client)?;
        let task = tasks.pop_front();
        if !tasks.is_empty() {
            self.turns.push_back(Arc::clone(&client));
            self.tasks.insert(client, tasks);
        }
        task
    }
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Also says whether the task is the only one, queued or running.
    fn next_task(&self) -> Option<(Instant, Task, bool)> {
        let waited = self.changed.wait_while(self.queue(), |queue| queue.turns.is_empty() && !queue.closed);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        let (queued, task) = queue.pop()?;
        queue.running += 1;
        Some((queued, task, queue.running == 1 && queue.turns.is_empty()))
    }

    fn work(&self, has_neighbour: bool) {
        while let Some((queued, task, is_alone)) = self.next_task() {
            depth().decrement(1);
            metrics::histogram!("saidso_queue_wait_seconds").record(queued.elapsed());
            let started = Instant::now();
            let run = || if is_alone && has_neighbour { on_two_threads(task) } else { task() };
            let has_worked = catch_unwind(AssertUnwindSafe(run)).unwrap_or(false);
            let took = started.elapsed();
            let mut queue = self.queue();
            queue.running -= 1;
            if has_worked {
                metrics::histogram!("saidso_inference_seconds").record(took);
                queue.mean_task = queue.mean_task.mul_f64(1.0 - SMOOTHING) + took.mul_f64(SMOOTHING);
            }
        }
    }
}

pub(crate) struct Pool {
    shared: Arc<Shared>,
    threads: usize,
}

impl Pool {
    pub fn start(threads: usize) -> std::io::Result<Self> {
        let pool = Self { shared: Arc::default(), threads };
        for _ in 0..threads {
            let shared = Arc::clone(&pool.shared);
            std::thread::Builder::new().name("inference".into()).spawn(move || shared.work(threads > 1))?;
        }
        metrics::gauge!("saidso_inference_threads").set(threads as f64);
        depth().set(0);
        Ok(pool)
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Queues `work`, which is skipped if the receiver is dropped first. A panic closes the receiver.
    pub fn run<T: Send + 'static>(
        &self,
        client: &Arc<str>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        let task = move || {
            if sender.is_closed() {
                metrics::counter!("saidso_inference_dropped_total").increment(1);
                return false;
            }
            // The caller may still leave while the work runs.
            let _ = sender.send(work());
            true
        };
        depth().increment(1);
        self.shared.queue().push(client, Box::new(task));
        self.shared.changed.notify_one();
        receiver
    }

    /// How long a task that `client` queued now would wait.
    pub fn expected_wait(&self, client: &str) -> Duration {
        let queue = self.shared.queue();
        let rounds = queue.tasks.get(client).map_or(0, VecDeque::len) + 1;
        let ahead: usize = queue.tasks.values().map(|tasks| tasks.len().min(rounds)).sum();
        queue.mean_task.mul_f64(ahead as f64 / self.threads as f64)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.queue().closed = true;
        self.shared.changed.notify_all();
    }
}

fn depth() -> metrics::Gauge {
    metrics::gauge!("saidso_queue_depth")
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// A pool whose only thread is busy until the sender is dropped.
    fn held_pool() -> (Pool, mpsc::Sender<()>) {
        let pool = Pool::start(1).unwrap();
        let ((hold, held), (started, has_started)) = (mpsc::channel(), mpsc::channel());
        let task = pool.run(&"holder".into(), move || started.send(()).map(|()| held.recv()));
        has_started.recv().unwrap();
        drop(task);
        (pool, hold)
    }

    #[test]
    fn clients_take_turns_and_abandoned_work_is_skipped() {
        let (pool, hold) = held_pool();
        let (log, order) = mpsc::channel();
        let queue = |client: &'static str| {
            let log = log.clone();
            pool.run(&client.into(), move || log.send(client))
        };
        drop(queue("gone"));
        let _kept = ["greedy", "greedy", "greedy", "light"].map(queue);
        drop((hold, log));
        assert_eq!(order.iter().collect::<Vec<_>>(), ["greedy", "light", "greedy", "greedy"]);
    }

    #[test]
    fn a_long_queue_delays_only_its_owner() {
        let (pool, _hold) = held_pool();
        pool.shared.queue().mean_task = Duration::from_secs(1);
        let _kept: Vec<_> = (0..100).map(|_| pool.run(&"greedy".into(), || ())).collect();
        assert_eq!([pool.expected_wait("greedy").as_secs(), pool.expected_wait("light").as_secs()], [100, 1]);
    }

    #[test]
    fn a_panic_fails_one_task() {
        let pool = Pool::start(1).unwrap();
        assert!(pool.run(&"client".into(), || panic!("on purpose")).blocking_recv().is_err());
        assert_eq!(pool.run(&"client".into(), || 7).blocking_recv(), Ok(7));
    }
}
