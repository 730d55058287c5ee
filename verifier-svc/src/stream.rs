//! `StreamingVerify`: reads while there is room, and answers as work completes.

mod input;

use std::collections::HashMap;
use std::sync::Arc;

use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_response::Response;
use saidso_service::{Caller, Reservation, Responder, status};
use saidso_verification::Progress;
use tonic::{Status, Streaming};

use crate::convert;
use crate::service::Verifier;
use crate::work::{Work, footprint};
use input::{Event, Input};

const PROGRESS_EVERY_SECONDS: f64 = 5.0;

pub(crate) async fn verify(
    verifier: Arc<Verifier>,
    caller: Caller,
    requests: Streaming<v1::StreamingVerifyRequest>,
    responder: Responder<v1::StreamingVerifyResponse>,
) -> Result<(), Status> {
    let (mut input, opening, format) = Input::open(requests).await?;
    let limits = verifier.limits;
    let max_pending = limits.max_pending_hypotheses as usize;
    let history = opening.history.map_or(limits.history.as_secs_f64(), convert::seconds);
    if history > limits.history.as_secs_f64() {
        let why = format!("the history is {history} s, and the limit is {} s", limits.history.as_secs_f64());
        return Err(status::too_large("streaming_config.history", why));
    }
    let (context, starter) = (verifier.context.clone(), caller.clone());
    let work = context.blocking(move || {
        Work::start(verifier, starter, opening.config.unwrap_or_default(), format, |config| {
            config.history = history;
            config.start_offset = opening.start_offset.map_or(0.0, convert::seconds);
            config.watch_from = opening.watch_from_offset.map_or(0.0, convert::seconds);
            config.limits.max_pending = max_pending;
        })
    });
    let work = work.await??;
    let mut stream =
        Stream { work, caller, responder, max_pending, added: 0, memory: HashMap::new(), reported: None };

    // However the input ends, the client gets every verdict that can be given, then where to resume.
    let ended = stream.read(&mut input).await?;
    match ended {
        Ok(()) => stream.work.session().finish(),
        Err(_) => stream.work.session().suspend(),
    }
    while !stream.work.session().is_done() {
        stream.work.schedule();
        stream.work.complete_one().await?;
        stream.answer().await?;
    }
    stream.reported = None;
    stream.answer().await?;
    ended
}

struct Stream {
    work: Work,
    caller: Caller,
    responder: Responder<v1::StreamingVerifyResponse>,
    max_pending: usize,
    added: usize,
    /// For each hypothesis without a verdict, by its number.
    memory: HashMap<usize, Reservation>,
    reported: Option<Progress>,
}

impl Stream {
    /// The inner result says how the input ended. The outer one fails if nothing more can be answered.
    async fn read(&mut self, input: &mut Input) -> Result<Result<(), Status>, Status> {
        loop {
            self.answer().await?;
            if self.caller.is_draining() {
                return Ok(Err(status::draining()));
            }
            let has_room = self.work.schedule() && self.memory.len() < self.max_pending;
            let is_busy = self.work.is_busy();
            tokio::select! {
                biased;
                completed = self.work.complete_one(), if is_busy => completed?,
                // With nothing to wait for, only more input can help.
                event = input.next(), if has_room || !is_busy => match event.transpose() {
                    Some(event) => {
                        // A few bytes stand for seconds of silence, so a run of gaps must not hold the thread.
                        if let Ok(Event::Gap(_)) = event {
                            tokio::task::yield_now().await;
                        }
                        if let Err(fault) = event.and_then(|event| self.apply(event)) {
                            return Ok(Err(fault));
                        }
                    }
                    None => return Ok(Ok(())),
                },
            }
        }
    }

    fn apply(&mut self, event: Event) -> Result<(), Status> {
        match event {
            Event::Audio(samples) => self.work.push_audio(&samples),
            Event::Hypothesis(hypothesis) => {
                self.memory.insert(self.added, self.caller.reserve_bytes(footprint(&hypothesis))?);
                self.added += 1;
                self.work.session().add(convert::hypothesis_from_wire(*hypothesis));
            }
            Event::Gap(seconds) => {
                self.work
                    .session()
                    .push_gap(seconds)
                    .map_err(|failure| status::invalid("gap", failure.message))?;
            }
            Event::EndOfUtterance => self.work.session().end_utterance(),
        }
        Ok(())
    }

    /// Progress comes last, because it counts the answers before it as delivered.
    async fn answer(&mut self) -> Result<(), Status> {
        for (number, verdict) in self.work.take_verdicts() {
            self.memory.remove(&number);
            self.send(Response::Verdict(convert::verdict_to_wire(verdict))).await?;
        }
        for hit in self.work.take_hits() {
            self.send(Response::Hit(hit)).await?;
        }
        let audio_end = self.work.session().audio_end();
        if self.reported.is_none_or(|last| audio_end >= last.audio_end + PROGRESS_EVERY_SECONDS) {
            let progress = self.work.session().progress();
            self.reported = Some(progress);
            self.send(Response::Progress(v1::Progress {
                audio_end_offset: Some(convert::duration(progress.audio_end)),
                replay_offset: Some(convert::duration(progress.replay_offset)),
                searched_offset: Some(convert::duration(progress.searched_until)),
            }))
            .await?;
        }
        Ok(())
    }

    fn send(&self, response: Response) -> impl Future<Output = Result<(), Status>> {
        self.responder.send(v1::StreamingVerifyResponse { response: Some(response) })
    }
}
