//! Streams whose client vanishes, as when a recogniser crashes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, stream};
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_proto::v1::streaming_verify_response::Response;
use saidso_service::client::explain;
use saidso_verifier_svc::client::VerifierClient;
use saidso_verifier_svc::convert;
use tonic::Status;

use super::script::{Rhythm, Script};
use super::{Bench, Report, Target, runtime};

const STREAMS_AT_ONCE: usize = 100;
/// A server reports its progress at least once in this much audio, after its start.
const AUDIO_SECONDS: f64 = 7.0;
const PATIENCE: Duration = Duration::from_secs(300);

/// Open streams, send audio and a hypothesis that must wait, then drop the connection
#[derive(clap::Args)]
pub struct Args {
    /// Streams in all, a hundred at a time
    #[arg(long, value_name = "N", default_value_t = 1000)]
    streams: usize,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> Result<()> {
    args.target.measure(|bench| {
        let (mut abandoned, started) = (0, Instant::now());
        while abandoned < args.streams {
            // Dropping the runtime closes its sockets without a word to the server.
            abandoned += runtime()?.block_on(async {
                let replicas = args.target.replicas()?;
                let batch =
                    (abandoned..args.streams).take(STREAMS_AT_ONCE).map(|_| open(replicas.next(), bench));
                let opened = tokio::time::timeout(PATIENCE, try_join_all(batch)).await;
                anyhow::Ok(opened.context("the server stopped reading")?.map_err(explain)?.len())
            })?;
        }
        let mut report = Report::default();
        report.count("abandoned", abandoned);
        report.number("seconds", started.elapsed().as_secs_f64());
        Ok(report)
    })
}

/// Returns the stream, still open, once the server holds its audio.
async fn open(mut client: VerifierClient, bench: &Bench) -> Result<impl Sized, Status> {
    let config = v1::StreamingConfig { config: Some(bench.config.clone()), ..Default::default() };
    let waiting = bench.tape.clips[0].claims[0].shifted(AUDIO_SECONDS).into_hypothesis(String::new());
    let mut requests = vec![Request::StreamingConfig(config), Request::Hypothesis(waiting)];
    let script = Script::new(&bench.tape, Rhythm { chunk: 1.0, every: 1.0, wait: Some(f64::INFINITY) });
    requests.extend(script.take_while(|(time, _)| *time <= AUDIO_SECONDS).map(|(_, request)| request));

    let requests =
        stream::iter(requests).map(|request| v1::StreamingVerifyRequest { request: Some(request) });
    let mut responses = client.streaming_verify(requests.chain(stream::pending())).await?.into_inner();
    while let Some(message) = responses.message().await? {
        if let Some(Response::Progress(progress)) = message.response
            && progress.audio_end_offset.is_some_and(|end| convert::seconds(end) > 0.0)
        {
            break;
        }
    }
    Ok(responses)
}
