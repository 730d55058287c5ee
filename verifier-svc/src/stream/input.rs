//! Turns a stream's messages into events of bounded size.

use std::collections::VecDeque;

use prost::Message;
use prost::bytes::Bytes;
use saidso_audio::{Format, StreamDecoder};
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_service::status;
use tonic::{Status, Streaming};

use crate::convert;

/// Longer audio is taken in slices, so that inference can push back in between.
const SLICE_BYTES: usize = 32 << 10;
/// What may come before the end of a WAV header, when nothing can be done with it yet.
const MAX_EARLY_BYTES: usize = 1 << 20;

pub(super) enum Event {
    Audio(Vec<f32>),
    Hypothesis(Box<v1::Hypothesis>),
    Gap(f64),
    EndOfUtterance,
}

pub(super) struct Input {
    requests: Streaming<v1::StreamingVerifyRequest>,
    decoder: StreamDecoder,
    is_raw_start: bool,
    /// The rest of the latest audio message.
    undecoded: Bytes,
    early: VecDeque<Event>,
}

impl Input {
    /// Reads the config, and as much more as it takes to learn the audio's format.
    pub async fn open(
        mut requests: Streaming<v1::StreamingVerifyRequest>,
    ) -> Result<(Self, v1::StreamingConfig, Format), Status> {
        let Some(Request::StreamingConfig(opening)) =
            requests.message().await?.and_then(|first| first.request)
        else {
            return Err(status::invalid(
                "streaming_config",
                "the first message must be the streaming_config",
            ));
        };
        let raw = opening.config.as_ref().map(convert::raw_audio).transpose()?.flatten();
        let decoder =
            raw.map_or_else(StreamDecoder::wav, |(encoding, format)| StreamDecoder::raw(encoding, format));
        let mut input = Self {
            requests,
            decoder,
            is_raw_start: raw.is_some(),
            undecoded: Bytes::new(),
            early: VecDeque::new(),
        };
        let mut early_bytes = 0;
        loop {
            if let Some(format) = input.decoder.format() {
                return Ok((input, opening, format));
            }
            let event =
                input.read().await?.ok_or_else(|| status::invalid("audio", "the stream has no audio"))?;
            early_bytes += match &event {
                Event::Audio(samples) if samples.is_empty() => continue,
                Event::Hypothesis(hypothesis) => size_of::<v1::Hypothesis>() + hypothesis.encoded_len(),
                _ => size_of::<Event>(),
            };
            if early_bytes > MAX_EARLY_BYTES {
                return Err(status::too_large(
                    "hypothesis",
                    "too much came before the WAV header: send it first",
                ));
            }
            input.early.push_back(event);
        }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Event>, Status> {
        // A message that is already in memory would otherwise never give other tasks a turn.
        tokio::task::consume_budget().await;
        match self.early.pop_front() {
            Some(event) => Ok(Some(event)),
            None => self.read().await,
        }
    }

    async fn read(&mut self) -> Result<Option<Event>, Status> {
        if self.undecoded.is_empty() {
            let Some(message) = self.requests.message().await? else {
                return self.decoder.finish().map(|()| None).map_err(convert::bad_audio);
            };
            match message.request {
                Some(Request::Audio(bytes)) => self.undecoded = bytes,
                Some(Request::Hypothesis(hypothesis)) => {
                    return Ok(Some(Event::Hypothesis(Box::new(hypothesis))));
                }
                Some(Request::Gap(gap)) => {
                    return Ok(Some(Event::Gap(gap.duration.map_or(0.0, convert::seconds))));
                }
                Some(Request::EndOfUtterance(_)) => return Ok(Some(Event::EndOfUtterance)),
                Some(Request::StreamingConfig(_)) => {
                    return Err(status::invalid(
                        "streaming_config",
                        "the streaming_config may be sent only once",
                    ));
                }
                None => {
                    return Err(status::invalid(
                        "request",
                        "the message holds nothing that this server knows",
                    ));
                }
            }
        }
        if !self.undecoded.is_empty() && std::mem::take(&mut self.is_raw_start) {
            convert::check_raw_start(&self.undecoded)?;
        }
        let slice = self.undecoded.split_to(self.undecoded.len().min(SLICE_BYTES));
        let mut samples = Vec::new();
        self.decoder.push(&slice, &mut samples).map_err(convert::bad_audio)?;
        Ok(Some(Event::Audio(samples)))
    }
}
