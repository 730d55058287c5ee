//! Drives a session in this process.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use saidso_types::{Failure, Hypothesis};
use saidso_verification::{Job, Scorer, Session, SessionConfig};

use super::Answers;

pub(super) fn judge(
    scorer: Arc<dyn Scorer>,
    config: SessionConfig,
    audio: impl Iterator<Item = Vec<f32>>,
    hypotheses: &[Hypothesis],
    threads: usize,
) -> Result<Answers, Failure> {
    let mut session = Session::new(scorer, config)?;
    hypotheses.iter().for_each(|hypothesis| session.add(hypothesis.clone()));
    if threads > 1 {
        run_on_threads(&mut session, audio, threads);
    } else {
        for block in audio {
            session.push_audio(&block);
            session.run_jobs();
        }
        session.finish();
        session.run_jobs();
    }
    let mut verdicts = session.take_verdicts();
    verdicts.sort_by_key(|(number, _)| *number);
    let verdicts = verdicts.into_iter().map(|(_, verdict)| verdict).collect();
    Ok(Answers { verdicts, hits: session.take_hits(), fault: None })
}

/// Decoding stays a few windows ahead of inference, so memory is flat.
fn run_on_threads(session: &mut Session, audio: impl Iterator<Item = Vec<f32>>, threads: usize) {
    let (job_sender, jobs) = mpsc::channel::<Job>();
    let jobs = Mutex::new(jobs);
    let next_job = || jobs.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        let (completion_sender, completions) = mpsc::channel();
        for _ in 0..threads {
            let sender = completion_sender.clone();
            scope.spawn(move || std::iter::from_fn(next_job).try_for_each(|job| sender.send(job.run()).ok()));
        }
        let mut running = 0;
        let mut exchange = move |session: &mut Session, most_running: usize| loop {
            while let Some(job) = session.next_job() {
                job_sender.send(job).expect("the queue outlives its senders");
                running += 1;
            }
            if running <= most_running {
                break;
            }
            session.complete(completions.recv().expect("a sender is alive in this scope"));
            running -= 1;
        };
        for block in audio {
            session.push_audio(&block);
            exchange(session, 2 * threads);
        }
        session.finish();
        exchange(session, 0);
    });
}
