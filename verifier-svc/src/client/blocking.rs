//! A client for programs without an async runtime.

use std::collections::HashMap;

use anyhow::{Context, Result};
use saidso_audio::to_16_bits;
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_proto::v1::streaming_verify_response::Response;
use saidso_service::client::ClientArgs;
use saidso_types::{Failure, Hypothesis, Verdict};
use saidso_verification::SessionConfig;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::Replicas;
use crate::convert;

const SAMPLES_PER_MESSAGE: usize = 32 << 10;

/// Can be shared by many threads.
pub struct RemoteVerifier {
    replicas: Replicas,
    runtime: Runtime,
}

impl RemoteVerifier {
    /// `None` if no server is named. Fails at once if none answers, or if the credentials are wrong.
    pub fn connect(args: &ClientArgs) -> Result<Option<Self>> {
        if args.server.is_empty() {
            return Ok(None);
        }
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let replicas = runtime.block_on(async {
            super::get_info(args).await?;
            Replicas::new(args)
        })?;
        Ok(Some(Self { replicas, runtime }))
    }

    /// Streams blocks of interleaved samples, however many, to `model`, or to the default if that is empty.
    /// `on_hit` gets each hit, accepted or not, as it arrives, with the place of its term in the watch list.
    /// The verdicts are in the order of the hypotheses.
    ///
    /// A config that a local session would refuse gives an error that downcasts to [`Failure`].
    pub fn verify(
        &self,
        model: &str,
        config: SessionConfig,
        audio: impl IntoIterator<Item = Vec<f32>> + Send,
        hypotheses: &[Hypothesis],
        mut on_hit: impl FnMut(usize, Verdict) -> Result<()>,
    ) -> Result<Vec<Verdict>> {
        let samples_per_second = f64::from(config.sample_rate * config.channels);
        let start = config.start_offset;
        let opening = v1::StreamingConfig {
            start_offset: Some(convert::duration(start)),
            // Each hypothesis goes ahead of its audio.
            history: Some(convert::duration(0.0)),
            watch_from_offset: Some(convert::duration(config.watch_from)),
            config: Some(convert::config_to_wire(model, config)),
        };
        let (request_sender, requests) = mpsc::channel(4);
        let (response_sender, responses) = std::sync::mpsc::channel();
        let replicas = self.replicas.clone();
        let call = self.runtime.spawn(async move {
            let pass_on = move |response| _ = response_sender.send(response);
            replicas.stream(opening, ReceiverStream::new(requests), pass_on).await
        });

        let mut verdicts = HashMap::new();
        // The audio is read on its own thread, so that a hit never waits for a live source.
        std::thread::scope(|scope| {
            scope.spawn(move || {
                interleave(hypotheses, audio, start, samples_per_second)
                    .try_for_each(|request| request_sender.blocking_send(request).ok())
            });
            let received = responses.iter().try_for_each(|response| {
                match response {
                    Response::Verdict(verdict) => _ = verdicts.insert(verdict.id.clone(), verdict),
                    Response::Hit(v1::Hit { term_index, verdict: Some(hit) }) => {
                        on_hit(term_index as usize, convert::verdict_from_wire(hit))?;
                    }
                    _ => {}
                }
                anyhow::Ok(())
            });
            received.inspect_err(|_| call.abort())
        })?;
        self.runtime.block_on(call)?.map_err(|status| match status.code() {
            tonic::Code::InvalidArgument => Failure::invalid(status.message()).into(),
            _ => saidso_service::client::explain(status),
        })?;
        let in_order = hypotheses.iter().enumerate().map(|(place, hypothesis)| {
            let verdict = verdicts.remove(&place.to_string()).context("the server ended the stream early")?;
            Ok(Verdict { id: hypothesis.id.clone(), ..convert::verdict_from_wire(verdict) })
        });
        in_order.collect()
    }
}

/// Puts each hypothesis just ahead of its audio, so that few wait at once, with its place in the list as its id.
fn interleave(
    hypotheses: &[Hypothesis],
    audio: impl IntoIterator<Item = Vec<f32>>,
    mut now: f64,
    samples_per_second: f64,
) -> impl Iterator<Item = Request> {
    let due = |hypothesis: &Hypothesis| hypothesis.start.or(hypothesis.end).unwrap_or(f64::NEG_INFINITY);
    let mut unsent: Vec<_> = hypotheses.iter().enumerate().collect();
    unsent.sort_by(|(_, a), (_, b)| due(b).total_cmp(&due(a)));
    audio.into_iter().map(Some).chain([None]).flat_map(move |block| {
        now += block.as_ref().map_or(f64::INFINITY, |block| block.len() as f64 / samples_per_second);
        let mut requests = Vec::new();
        while let Some((place, next)) = unsent.pop_if(|(_, next)| block.is_none() || due(next) <= now) {
            let numbered = Hypothesis { id: place.to_string(), ..next.clone() };
            requests.push(Request::Hypothesis(convert::hypothesis_to_wire(numbered)));
        }
        for samples in block.unwrap_or_default().chunks(SAMPLES_PER_MESSAGE) {
            let bytes: Vec<_> = samples.iter().map(|&sample| to_16_bits(sample).to_le_bytes()).collect();
            requests.push(Request::Audio(bytes.into_flattened().into()));
        }
        requests
    })
}
