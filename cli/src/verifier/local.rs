//! Drives a session in this process.

use std::sync::{Mutex, mpsc};
use std::thread;

use saidso_types::Verdict;
use saidso_verification::{Completion, Job, Session};

/// Decoding stays this many windows a thread ahead of inference, so memory is flat.
const WINDOWS_AHEAD: usize = 2;

enum Event {
    /// `None` is the end.
    Audio(Option<Vec<f32>>),
    Completed(Completion),
}

/// Gives the verdicts in the order of their hypotheses, and each hit to `on_hit` as soon as it is decided.
///
/// `threads` says how many may be used now. That grows as other recordings are finished.
pub(super) fn judge(
    mut session: Session,
    mut audio: impl Iterator<Item = Vec<f32>> + Send,
    threads: impl Fn() -> usize,
    mut on_hit: impl FnMut(usize, Verdict) -> anyhow::Result<()>,
) -> anyhow::Result<Vec<Verdict>> {
    let mut deliver =
        |session: &mut Session| session.take_hits().into_iter().try_for_each(|(term, hit)| on_hit(term, hit));
    while !session.is_done() && threads() <= 1 {
        feed(&mut session, audio.next());
        session.run_jobs();
        deliver(&mut session)?;
    }
    if !session.is_done() {
        run_on_threads(&mut session, audio, threads, deliver)?;
    }
    let mut verdicts = session.take_verdicts();
    verdicts.sort_by_key(|(number, _)| *number);
    Ok(verdicts.into_iter().map(|(_, verdict)| verdict).collect())
}

fn feed(session: &mut Session, block: Option<Vec<f32>>) {
    match block {
        Some(samples) => session.push_audio(&samples),
        None => session.finish(),
    }
}

/// The audio is read on its own thread, so that a result never waits for a live source.
fn run_on_threads(
    session: &mut Session,
    mut audio: impl Iterator<Item = Vec<f32>> + Send,
    threads: impl Fn() -> usize,
    mut deliver: impl FnMut(&mut Session) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (job_sender, jobs) = mpsc::channel::<Job>();
    let jobs = Mutex::new(jobs);
    let next_job = || jobs.lock().ok()?.recv().ok();
    // Moving the senders in closes them on the way out, which ends the threads.
    thread::scope(move |scope| {
        let (event_sender, events) = mpsc::channel();
        let (ask_for_audio, asked) = mpsc::channel();
        let sender = event_sender.clone();
        scope.spawn(move || asked.iter().try_for_each(|()| sender.send(Event::Audio(audio.next())).ok()));

        let (mut workers, mut running, mut may_ask) = (0, 0, true);
        while !session.is_done() {
            while let Some(job) = session.next_job() {
                job_sender.send(job).expect("the queue outlives its senders");
                running += 1;
            }
            while workers < threads().min(running) {
                let sender = event_sender.clone();
                let run = move |job: Job| sender.send(Event::Completed(job.run())).ok();
                scope.spawn(move || std::iter::from_fn(next_job).try_for_each(run));
                workers += 1;
            }
            if running <= WINDOWS_AHEAD * threads() && std::mem::take(&mut may_ask) {
                ask_for_audio.send(())?;
            }
            match events.recv()? {
                Event::Audio(block) => {
                    may_ask = block.is_some();
                    feed(session, block);
                }
                Event::Completed(completion) => {
                    session.complete(completion);
                    running -= 1;
                }
            }
            deliver(session)?;
        }
        Ok(())
    })
}
