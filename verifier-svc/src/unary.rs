//! `Verify`: decodes a recording slice by slice, as fast as inference takes it.

use std::io::Cursor;
use std::sync::Arc;

use prost::bytes::Bytes;
use saidso_audio::{AudioError, Decoder};
use saidso_proto::v1;
use saidso_service::{Caller, status};
use tonic::Status;

use crate::convert;
use crate::service::Verifier;
use crate::work::{Work, footprint};

/// Enough for most clips in one go, and little enough to let other calls decode in between.
const SLICE_SAMPLES: usize = 1 << 18;
/// How far the length of a file that has not been decoded may be off.
const LONGEST_PACKET_SECONDS: f64 = 1.0;

pub(crate) async fn verify(
    verifier: Arc<Verifier>,
    caller: Caller,
    request: v1::VerifyRequest,
) -> Result<v1::VerifyResponse, Status> {
    admit(&verifier, &caller, &request)?;
    let _memory = caller.reserve_bytes(request.hypotheses.iter().map(footprint).sum())?;
    let context = verifier.context.clone();
    let mut call = context.blocking(move || Call::open(verifier, caller, request)?.decode_slice()).await??;
    while !call.work.session().is_done() {
        if call.work.schedule() && !call.decoded_all {
            call = context.blocking(move || call.decode_slice()).await??;
        } else {
            call.work.complete_one().await?;
        }
    }

    let mut verdicts = call.work.take_verdicts();
    verdicts.sort_by_key(|(number, _)| *number);
    Ok(v1::VerifyResponse {
        verdicts: verdicts.into_iter().map(|(_, verdict)| convert::verdict_to_wire(verdict)).collect(),
        hits: call.work.take_hits(),
        audio_duration: Some(convert::duration(call.seconds())),
    })
}

fn admit(verifier: &Verifier, caller: &Caller, request: &v1::VerifyRequest) -> Result<(), Status> {
    let (count, limit) = (request.hypotheses.len(), verifier.limits.max_hypotheses);
    if count > limit as usize {
        let why = format!("there are {count} hypotheses, and the limit is {limit}: use StreamingVerify");
        return Err(status::too_large("hypotheses", why));
    }
    // Work that would start close to its deadline tends to finish after it, and so helps nobody.
    let limit = verifier.limits.max_queue_wait;
    let patience = caller.time_left().map_or(limit, |left| limit.min(left / 2));
    let wait = verifier.pool.expected_wait(caller.name());
    if wait > patience {
        let why = format!("the server is overloaded: the call would queue for {:.2} s", wait.as_secs_f64());
        return Err(status::exhausted("queue", why));
    }
    Ok(())
}

fn open_audio(config: &v1::VerificationConfig, audio: Bytes) -> Result<Decoder, Status> {
    let decoder = match convert::raw_audio(config)? {
        Some((encoding, format)) => {
            convert::check_raw_start(&audio)?;
            Decoder::raw(Cursor::new(audio), encoding, format)
        }
        None => Decoder::from_bytes(audio),
    };
    decoder.map_err(convert::bad_audio)
}

fn check_length(seconds: f64, limit: f64) -> Result<(), Status> {
    if seconds > limit {
        let why = format!("{}: cut it into parts, or stream it", AudioError::TooLong(limit));
        return Err(status::too_large("audio", why));
    }
    Ok(())
}

struct Call {
    work: Work,
    decoder: Decoder,
    samples: u64,
    max_seconds: f64,
    decoded_all: bool,
}

impl Call {
    fn open(verifier: Arc<Verifier>, caller: Caller, request: v1::VerifyRequest) -> Result<Self, Status> {
        let config = request.config.unwrap_or_default();
        let max_seconds = verifier.limits.max_audio_duration.as_secs_f64();
        // Too long a file is refused before any inference. Decoding will report damage, and has the last word.
        if let Ok(seconds) = open_audio(&config, request.audio.clone())?.into_seconds() {
            check_length(seconds - LONGEST_PACKET_SECONDS, max_seconds)?;
        }
        let decoder = open_audio(&config, request.audio)?;
        // All the hypotheses come before the audio, so none of it has to be kept for later.
        let work = Work::start(verifier, caller, config, decoder.format(), |config| config.history = 0.0)?;
        for hypothesis in request.hypotheses {
            work.session().add(convert::hypothesis_from_wire(hypothesis));
        }
        Ok(Self { work, decoder, samples: 0, max_seconds, decoded_all: false })
    }

    fn decode_slice(mut self) -> Result<Self, Status> {
        let until = self.samples + SLICE_SAMPLES as u64;
        while self.samples < until {
            let Some(block) = self.decoder.next_block().map_err(convert::bad_audio)? else {
                self.work.session().finish();
                self.decoded_all = true;
                break;
            };
            self.work.push_audio(block);
            self.samples += block.len() as u64;
        }
        check_length(self.seconds(), self.max_seconds)?;
        Ok(self)
    }

    fn seconds(&self) -> f64 {
        self.decoder.format().seconds(self.samples)
    }
}
