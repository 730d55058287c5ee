//! A client for programs without an async runtime.

use anyhow::{Result, anyhow};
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

const SAMPLES_PER_MESSAGE: usize = 16 << 10;

/// What a local session would have given.
#[derive(Debug, Default)]
pub struct Answers {
    /// In the order of the hypotheses.
    pub verdicts: Vec<Verdict>,
    /// Accepted or not, each with the place of its term in the watch list.
    pub hits: Vec<(usize, Verdict)>,
}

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
    /// A config that a local session would refuse gives an error that downcasts to [`Failure`].
    pub fn verify(
        &self,
        model: &str,
        config: SessionConfig,
        audio: impl IntoIterator<Item = Vec<f32>>,
        hypotheses: Vec<Hypothesis>,
    ) -> Result<Answers> {
        let samples_per_second = f64::from(config.sample_rate * config.channels);
        let start = config.start_offset;
        let opening = v1::StreamingConfig {
            start_offset: Some(convert::duration(start)),
            // Each hypothesis goes ahead of its audio.
            history: Some(convert::duration(0.0)),
            watch_from_offset: Some(convert::duration(config.watch_from)),
            config: Some(convert::config_to_wire(model, config)),
        };
        let (sender, receiver) = mpsc::channel(4);
        let replicas = self.replicas.clone();
        let call = self.runtime.spawn(async move {
            let mut responses = Vec::new();
            let keep = |response| {
                responses.extend(Some(response).filter(|new| !matches!(new, Response::Progress(_))))
            };
            replicas.stream(opening, ReceiverStream::new(receiver), keep).await.map(|_| responses)
        });

        let ids: Vec<String> = hypotheses.iter().map(|hypothesis| hypothesis.id.clone()).collect();
        for request in interleave(hypotheses, audio, start, samples_per_second) {
            if sender.blocking_send(request).is_err() {
                break;
            }
        }
        drop(sender);
        let responses = self.runtime.block_on(call)?.map_err(|status| match status.code() {
            tonic::Code::InvalidArgument => Failure::invalid(status.message()).into(),
            _ => saidso_service::client::explain(status),
        })?;
        gather(responses, ids)
    }
}

/// Puts each hypothesis just ahead of its audio, so that few wait at once, with its place in the list as its id.
fn interleave(
    hypotheses: Vec<Hypothesis>,
    audio: impl IntoIterator<Item = Vec<f32>>,
    mut now: f64,
    samples_per_second: f64,
) -> impl Iterator<Item = Request> {
    let due = |hypothesis: &Hypothesis| hypothesis.start.or(hypothesis.end).unwrap_or(f64::NEG_INFINITY);
    let mut unsent: Vec<_> = hypotheses.into_iter().enumerate().collect();
    unsent.sort_by(|(_, a), (_, b)| due(b).total_cmp(&due(a)));
    audio.into_iter().map(Some).chain([None]).flat_map(move |block| {
        now += block.as_ref().map_or(f64::INFINITY, |block| block.len() as f64 / samples_per_second);
        let mut requests = Vec::new();
        while let Some((place, next)) = unsent.pop_if(|(_, next)| block.is_none() || due(next) <= now) {
            let numbered = Hypothesis { id: place.to_string(), ..next };
            requests.push(Request::Hypothesis(convert::hypothesis_to_wire(numbered)));
        }
        for samples in block.unwrap_or_default().chunks(SAMPLES_PER_MESSAGE) {
            requests.push(Request::Audio(
                samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>().into(),
            ));
        }
        requests
    })
}

fn gather(responses: Vec<Response>, ids: Vec<String>) -> Result<Answers> {
    let (mut verdicts, mut hits) = (vec![None; ids.len()], Vec::new());
    for response in responses {
        match response {
            Response::Verdict(verdict) => {
                let place: usize = verdict.id.parse()?;
                verdicts[place] = Some(convert::verdict_from_wire(verdict));
            }
            Response::Hit(hit) => {
                hits.extend(
                    hit.verdict.map(|verdict| (hit.term_index as usize, convert::verdict_from_wire(verdict))),
                );
            }
            Response::Progress(_) => {}
        }
    }
    let verdicts = verdicts.into_iter().zip(ids).map(|(verdict, id)| Some(Verdict { id, ..verdict? }));
    let verdicts =
        verdicts.collect::<Option<_>>().ok_or_else(|| anyhow!("the server ended the stream early"))?;
    Ok(Answers { verdicts, hits })
}
