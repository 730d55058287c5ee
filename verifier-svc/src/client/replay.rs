//! Remembers what a resumed stream would have to send again.

use std::collections::{BTreeMap, HashMap};

use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_proto::v1::streaming_verify_response::Response;
use tonic::Status;

use crate::convert::{self, duration, seconds};

/// Places on the stream's clock are in bytes of audio, since chunks may split a frame.
struct Clock {
    sample_rate: f64,
    frame_bytes: u64,
}

impl Clock {
    fn bytes(&self, time: Option<prost_types::Duration>) -> u64 {
        (time.map_or(0.0, seconds) * self.sample_rate).round() as u64 * self.frame_bytes
    }

    fn length(&self, request: &Request) -> u64 {
        match request {
            Request::Audio(bytes) => bytes.len() as u64,
            Request::Gap(gap) => self.bytes(gap.duration),
            _ => 0,
        }
    }
}

pub(super) struct Replay {
    config: v1::StreamingConfig,
    clock: Clock,
    /// By order of sending, each with the place where it ends.
    log: BTreeMap<u64, (u64, Request)>,
    recorded: u64,
    next_to_send: u64,
    end: u64,
    unanswered: HashMap<String, u64>,
    /// The hits that a resumed stream could repeat, each with its end.
    hits: HashMap<(u32, String), f64>,
    furthest_read: u64,
    headway: bool,
}

impl Replay {
    pub fn new(config: v1::StreamingConfig) -> Result<Self, Status> {
        let raw = config.config.as_ref().map(convert::raw_audio).transpose()?.flatten();
        let (encoding, format) =
            raw.ok_or_else(|| Status::invalid_argument("only raw audio can be resumed"))?;
        let frame_bytes = encoding.width() as u64 * u64::from(format.channels);
        let clock = Clock { sample_rate: format.sample_rate.into(), frame_bytes };
        let start = clock.bytes(config.start_offset);
        Ok(Self {
            config,
            clock,
            log: BTreeMap::new(),
            recorded: 0,
            next_to_send: 0,
            end: start,
            unanswered: HashMap::new(),
            hits: HashMap::new(),
            furthest_read: start,
            headway: false,
        })
    }

    /// Starts a new stream, and returns its first message.
    pub fn rewind(&mut self) -> Request {
        self.next_to_send = 0;
        Request::StreamingConfig(self.config.clone())
    }

    pub fn next_unsent(&mut self) -> Option<Request> {
        let (&number, (_, request)) = self.log.range(self.next_to_send..).next()?;
        self.next_to_send = number + 1;
        Some(request.clone())
    }

    /// Notes a new message as sent.
    pub fn record(&mut self, request: Request) {
        if let Request::Hypothesis(hypothesis) = &request {
            self.unanswered.insert(hypothesis.id.clone(), self.recorded);
        }
        self.end += self.clock.length(&request);
        self.log.insert(self.recorded, (self.end, request));
        self.recorded += 1;
        self.next_to_send = self.recorded;
    }

    /// Says whether the response is news.
    pub fn receive(&mut self, response: &Response) -> bool {
        let is_new = match response {
            Response::Verdict(verdict) => {
                self.unanswered.remove(&verdict.id).and_then(|number| self.log.remove(&number)).is_some()
            }
            Response::Hit(v1::Hit { term_index, verdict }) => verdict.as_ref().is_some_and(|hit| {
                let end = hit.end_offset.map_or(f64::INFINITY, seconds);
                self.hits.insert((*term_index, hit.id.clone()), end).is_none()
            }),
            Response::Progress(progress) => {
                self.forget_before(progress);
                let read = self.clock.bytes(progress.audio_end_offset);
                let is_further = read > self.furthest_read;
                self.furthest_read = self.furthest_read.max(read);
                is_further
            }
        };
        self.headway |= is_new;
        is_new
    }

    /// Whether anything new has been received since the last time that this was asked.
    pub fn take_headway(&mut self) -> bool {
        std::mem::take(&mut self.headway)
    }

    pub fn check_answered(&self) -> Result<(), Status> {
        match self.unanswered.len() {
            0 => Ok(()),
            count => Err(Status::data_loss(format!("the server left {count} hypotheses without a verdict"))),
        }
    }

    fn forget_before(&mut self, progress: &v1::Progress) {
        self.config.start_offset = progress.replay_offset;
        self.config.watch_from_offset = progress.searched_offset;
        let searched = progress.searched_offset.map_or(0.0, seconds);
        self.hits.retain(|_, end| *end >= searched);

        let (offset, mut forgotten) = (self.clock.bytes(progress.replay_offset), Vec::new());
        for (&number, (end, request)) in self.log.range_mut(..self.next_to_send) {
            let kept = end.saturating_sub(offset);
            match request {
                Request::Hypothesis(_) => continue,
                _ if kept == 0 => forgotten.push(number),
                Request::Audio(bytes) => *bytes = bytes.slice(bytes.len().saturating_sub(kept as usize)..),
                Request::Gap(gap) if kept < self.clock.bytes(gap.duration) => {
                    gap.duration =
                        Some(duration((kept / self.clock.frame_bytes) as f64 / self.clock.sample_rate));
                }
                _ => {}
            }
            if kept > 0 {
                break;
            }
        }
        for number in forgotten {
            self.log.remove(&number);
        }
    }
}
