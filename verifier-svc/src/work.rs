//! One call's session, joined to the pool.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use prost::Message;
use saidso_audio::Format;
use saidso_proto::v1;
use saidso_service::{Caller, Reservation, status};
use saidso_types::Verdict;
use saidso_verification::{Completion, Job, Session, SessionConfig};
use tokio::sync::oneshot;
use tonic::Status;

use crate::service::Verifier;
use crate::{convert, meter};

/// The most threads that one call may use, which also bounds the audio that its queued work pins.
const MAX_PARALLEL: usize = 8;

/// A generous guess at the memory that a hypothesis or watched term takes in a session.
pub(crate) fn footprint(hypothesis: &v1::Hypothesis) -> usize {
    let strings = hypothesis.spellings.len() + hypothesis.rivals.len();
    512 + 3 * (hypothesis.encoded_len() + strings * size_of::<String>())
}

pub(crate) struct Work {
    verifier: Arc<Verifier>,
    caller: Caller,
    /// A task takes its job only when it starts, so hypotheses that come while it queues share its window.
    session: Arc<Mutex<Session>>,
    tasks: FuturesUnordered<oneshot::Receiver<Option<Completion>>>,
    format: Format,
    model: String,
    include_rejected_hits: bool,
    /// For the audio history and the watched terms.
    _memory: Reservation,
}

impl Work {
    /// Blocks while watched terms are compiled. `adjust` adds what the kind of call decides.
    pub fn start(
        verifier: Arc<Verifier>,
        caller: Caller,
        request: v1::VerificationConfig,
        format: Format,
        adjust: impl FnOnce(&mut SessionConfig),
    ) -> Result<Self, Status> {
        let (watched, limit) = (request.watched_terms.len(), verifier.limits.max_watched_terms);
        if watched > limit as usize {
            let why = format!("there are {watched} watched terms, and the limit is {limit}");
            return Err(status::too_large("config.watched_terms", why));
        }
        let scorer = verifier.catalogue.find(&request.model)?;
        let (model, include_rejected_hits) =
            (scorer.description().name.clone(), request.include_rejected_hits);
        let watched_bytes: usize = request.watched_terms.iter().map(footprint).sum();
        let mut config = convert::session_config(request, format)?;
        config.limits.max_term_chars = verifier.context.limits().max_term_chars;
        adjust(&mut config);

        let samples =
            Session::retained_seconds(config.history) * f64::from(format.sample_rate * format.channels);
        let memory = caller.reserve_bytes(samples as usize * size_of::<i16>() + watched_bytes)?;
        let session = Session::with_cache(scorer, config, Arc::clone(&verifier.cache))
            .map_err(|failure| status::invalid("config", failure.message))?;
        Ok(Self {
            verifier,
            caller,
            session: Arc::new(Mutex::new(session)),
            tasks: FuturesUnordered::new(),
            format,
            model,
            include_rejected_hits,
            _memory: memory,
        })
    }

    pub fn session(&self) -> MutexGuard<'_, Session> {
        lock(&self.session)
    }

    pub fn push_audio(&self, samples: &[f32]) {
        meter::audio(self.format.seconds(samples.len() as u64));
        self.session().push_audio(samples);
    }

    /// Queues as many tasks as this call may have, and says whether it may take more input.
    pub fn schedule(&mut self) -> bool {
        let backlog = self.session().backlog();
        if backlog == 0 {
            return true;
        }
        let Verifier { pool, limits, .. } = &*self.verifier;
        let is_full = backlog > 1 && pool.expected_wait(self.caller.name()) > limits.max_queue_wait;
        let parallel = if is_full { 1 } else { pool.threads().min(MAX_PARALLEL) };
        while self.tasks.len() < backlog.min(parallel) {
            let (session, span) = (Arc::downgrade(&self.session), tracing::Span::current());
            self.tasks.push(pool.run(self.caller.name(), move || {
                let job = session.upgrade().and_then(|session| lock(&session).next_job());
                tracing::info_span!(parent: &span, "inference").in_scope(|| job.map(Job::run))
            }));
        }
        backlog <= parallel
    }

    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// Waits for one task, if any is queued. Safe to cancel.
    pub async fn complete_one(&mut self) -> Result<(), Status> {
        if let Some(ended) = self.tasks.next().await
            && let Some(completion) = ended.map_err(|_| status::panicked())?
        {
            self.session().complete(completion);
        }
        Ok(())
    }

    pub fn take_verdicts(&self) -> Vec<(usize, Verdict)> {
        let verdicts = self.session().take_verdicts();
        meter::answers("saidso_verdicts_total", &self.model, &verdicts);
        verdicts
    }

    pub fn take_hits(&self) -> Vec<v1::Hit> {
        let hits = self.session().take_hits();
        meter::answers("saidso_hits_total", &self.model, &hits);
        hits.into_iter()
            .map(|(index, verdict)| (index as u32, convert::verdict_to_wire(verdict)))
            .filter(|(_, verdict)| self.include_rejected_hits || verdict.decision() != v1::Decision::Reject)
            .map(|(term_index, verdict)| v1::Hit { term_index, verdict: Some(verdict) })
            .collect()
    }
}

fn lock(session: &Mutex<Session>) -> MutexGuard<'_, Session> {
    session.lock().unwrap_or_else(PoisonError::into_inner)
}
