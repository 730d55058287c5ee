//! Messages and clients for the tests.

use prost::bytes::Bytes;
use saidso_e2e::{PATIENCE, Server, clip};
use saidso_proto::v1;
pub use saidso_proto::v1::streaming_verify_request::Request;
pub use saidso_proto::v1::streaming_verify_response::Response;
use saidso_service::client::ClientArgs;
use saidso_verifier_svc::client::{Replicas, VerifierClient};
use saidso_verifier_svc::convert::duration;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status, Streaming};
use tonic_types::StatusExt;

pub const BYTES_PER_SECOND: usize = 32_000;
pub const OPEN_STREAMS: &str = "saidso_in_use{resource=\"streams\"}";
pub const INFO: v1::UtteranceVerificationServiceGetInfoRequest =
    v1::UtteranceVerificationServiceGetInfoRequest {};

pub fn verifier(flags: &[&str]) -> Server {
    Server::start("verifier-svc", flags)
}

/// Each client has a connection of its own.
pub fn client(server: &Server) -> VerifierClient {
    client_with(ClientArgs { server: vec![server.url()], ..ClientArgs::default() })
}

pub fn client_with(args: ClientArgs) -> VerifierClient {
    Replicas::new(&args).unwrap().next()
}

/// A clip as 16-bit samples at 16 kHz.
pub fn pcm(name: &str) -> Bytes {
    let samples = saidso_audio::read_clip(clip(name), None).unwrap().samples;
    samples.iter().flat_map(|&sample| saidso_audio::to_16_bits(sample).to_le_bytes()).collect()
}

pub fn silence(seconds: usize) -> Bytes {
    vec![0; seconds * BYTES_PER_SECOND].into()
}

pub fn raw() -> v1::VerificationConfig {
    let encoding = v1::AudioEncoding::Linear16.into();
    v1::VerificationConfig {
        encoding,
        sample_rate_hertz: 16_000,
        audio_channel_count: 1,
        ..Default::default()
    }
}

pub fn opening(config: v1::VerificationConfig) -> Request {
    Request::StreamingConfig(v1::StreamingConfig { config: Some(config), ..Default::default() })
}

pub fn anywhere(term: &str) -> v1::Hypothesis {
    v1::Hypothesis { id: term.into(), term: term.into(), ..Default::default() }
}

pub fn at(term: &str, start: f64, end: f64) -> v1::Hypothesis {
    let id = format!("{term}@{start}");
    v1::Hypothesis {
        id,
        start_offset: Some(duration(start)),
        end_offset: Some(duration(end)),
        ..anywhere(term)
    }
}

/// Asks about a clip's file.
pub fn question(name: &str, hypotheses: impl Into<Vec<v1::Hypothesis>>) -> v1::VerifyRequest {
    let audio = std::fs::read(clip(name)).unwrap().into();
    v1::VerifyRequest { config: None, audio, hypotheses: hypotheses.into() }
}

pub fn reason(verdict: &v1::Verdict) -> Option<v1::FailureReason> {
    verdict.failure.as_ref().map(v1::Failure::reason)
}

/// Checks a refusal's code, and the reason in its details.
#[track_caller]
pub fn assert_refused(status: &Status, code: Code, reason: &str) {
    let found = status.get_details_error_info().map(|info| info.reason);
    assert_eq!((status.code(), found.as_deref()), (code, Some(reason)), "{status:?}");
}

/// An open `StreamingVerify` call.
pub struct Stream {
    sender: mpsc::UnboundedSender<Request>,
    pub answers: Answers,
}

pub struct Answers(Streaming<v1::StreamingVerifyResponse>);

/// All that a stream said.
#[derive(Debug, Default)]
pub struct Transcript {
    pub verdicts: Vec<v1::Verdict>,
    pub hits: Vec<v1::Hit>,
    pub progress: Option<v1::Progress>,
    pub fault: Option<Status>,
}

impl Stream {
    pub async fn open(
        client: &mut VerifierClient,
        first: impl IntoIterator<Item = Request>,
    ) -> Result<Self, Status> {
        let (sender, receiver) = mpsc::unbounded_channel();
        first.into_iter().for_each(|request| sender.send(request).unwrap());
        let requests = UnboundedReceiverStream::new(receiver);
        let call = client
            .streaming_verify(requests.map(|request| v1::StreamingVerifyRequest { request: Some(request) }));
        Ok(Self { sender, answers: Answers(call.await?.into_inner()) })
    }

    /// Opens a stream of raw audio, and waits until the server has accepted it.
    pub async fn accepted(client: &mut VerifierClient) -> Result<Self, Status> {
        let mut stream = Self::open(client, [opening(raw())]).await?;
        stream.answers.next().await?;
        Ok(stream)
    }

    pub fn send(&self, requests: impl IntoIterator<Item = Request>) {
        requests.into_iter().for_each(|request| self.sender.send(request).unwrap());
    }

    pub async fn half_close(self) -> Transcript {
        let Self { sender, mut answers } = self;
        drop(sender);
        answers.rest().await
    }
}

impl Answers {
    pub async fn next(&mut self) -> Result<Option<Response>, Status> {
        let message = tokio::time::timeout(PATIENCE, self.0.message()).await.expect("the server answers")?;
        Ok(message.and_then(|message| message.response))
    }

    pub async fn next_verdict(&mut self) -> v1::Verdict {
        loop {
            if let Response::Verdict(verdict) = self.next().await.unwrap().expect("the stream is open") {
                return verdict;
            }
        }
    }

    pub async fn rest(&mut self) -> Transcript {
        let mut said = Transcript::default();
        loop {
            match self.next().await {
                Ok(Some(Response::Verdict(verdict))) => said.verdicts.push(verdict),
                Ok(Some(Response::Hit(hit))) => said.hits.push(hit),
                Ok(Some(Response::Progress(progress))) => said.progress = Some(progress),
                ended => return Transcript { fault: ended.err(), ..said },
            }
        }
    }
}

/// Sends everything, and half-closes.
pub async fn exchange(
    client: &mut VerifierClient,
    requests: impl IntoIterator<Item = Request>,
) -> Transcript {
    Stream::open(client, requests).await.unwrap().half_close().await
}
