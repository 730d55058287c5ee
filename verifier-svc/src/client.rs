//! Calls the verifier, through restarts and lost connections.

mod blocking;
mod replay;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::ensure;
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_proto::v1::streaming_verify_response::Response;
use saidso_proto::v1::utterance_verification_service_client::UtteranceVerificationServiceClient;
use saidso_service::client::{ClientArgs, Connection, explain};
use saidso_service::status;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;

pub use blocking::RemoteVerifier;
use replay::Replay;

const FIRST_BACKOFF: Duration = Duration::from_millis(25);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);
/// About half a minute of failures with no headway between them.
const MAX_FAILURES: u32 = 20;

pub type VerifierClient = UtteranceVerificationServiceClient<Connection>;

/// Asks the first server that answers, which also shows at once whether the credentials are right.
pub async fn get_info(args: &ClientArgs) -> anyhow::Result<v1::UtteranceVerificationServiceGetInfoResponse> {
    let request = v1::UtteranceVerificationServiceGetInfoRequest {};
    let response = VerifierClient::new(args.connect().await?).get_info(request).await;
    Ok(response.map_err(explain)?.into_inner())
}

/// Servers that are used in turn. Cheap to clone.
#[derive(Clone)]
pub struct Replicas {
    clients: Arc<[VerifierClient]>,
    turn: Arc<AtomicUsize>,
}

impl Replicas {
    /// Needs a tokio runtime. Connections are made on first use.
    pub fn new(args: &ClientArgs) -> anyhow::Result<Self> {
        let client = |connection| VerifierClient::new(connection).max_decoding_message_size(usize::MAX);
        let clients: Arc<[_]> = args.replicas()?.into_iter().map(client).collect();
        ensure!(!clients.is_empty(), "name a server with --server");
        Ok(Self { clients, turn: Arc::new(rand::random_range(0..1 << 16).into()) })
    }

    pub fn next(&self) -> VerifierClient {
        self.clients[self.turn.fetch_add(1, Ordering::Relaxed) % self.clients.len()].clone()
    }

    /// Runs `StreamingVerify` on raw audio and hypotheses with unique ids, and resumes it on the
    /// next replica when it breaks. `on_response` gets each verdict and hit exactly once.
    /// Returns the number of times that the stream was resumed.
    pub async fn stream(
        &self,
        config: v1::StreamingConfig,
        input: impl Stream<Item = Request>,
        mut on_response: impl FnMut(Response),
    ) -> Result<u32, Status> {
        let mut replay = Replay::new(config)?;
        let mut input = std::pin::pin!(input.fuse());
        let (mut resumed, mut failures) = (0, 0);
        loop {
            let Err(fault) = attempt(self.next(), &mut replay, &mut input, &mut on_response).await else {
                return replay.check_answered().map(|()| resumed);
            };
            failures = if replay.take_headway() { 0 } else { failures + 1 };
            if !status::is_retryable(&fault) || failures > MAX_FAILURES {
                return Err(fault);
            }
            let backoff = LONGEST_BACKOFF.min(FIRST_BACKOFF * (1 << failures));
            tokio::time::sleep(backoff.mul_f64(rand::random_range(0.5..1.5))).await;
            resumed += 1;
        }
    }
}

async fn attempt(
    mut client: VerifierClient,
    replay: &mut Replay,
    input: &mut (impl Stream<Item = Request> + Unpin),
    on_response: &mut impl FnMut(Response),
) -> Result<(), Status> {
    let (sender, receiver) = mpsc::channel(16);
    let requests = tokio_stream::once(replay.rewind()).chain(ReceiverStream::new(receiver));
    let requests = requests.map(|request| v1::StreamingVerifyRequest { request: Some(request) });
    let mut responses = client.streaming_verify(requests).await?.into_inner();
    let mut sender = Some(sender);
    loop {
        tokio::select! {
            biased;
            response = responses.message() => match response? {
                Some(message) => message.response.filter(|new| replay.receive(new)).into_iter().for_each(&mut *on_response),
                None => return Ok(()),
            },
            open = forward(sender.as_ref(), replay, input), if sender.is_some() => sender = sender.filter(|_| open),
        }
    }
}

/// Sends one message, old or new, and says whether to go on. Safe to cancel.
async fn forward(
    sender: Option<&mpsc::Sender<Request>>,
    replay: &mut Replay,
    input: &mut (impl Stream<Item = Request> + Unpin),
) -> bool {
    // If the server has stopped reading, its status is on the way.
    let Some(Ok(slot)) = futures_util::future::OptionFuture::from(sender.map(mpsc::Sender::reserve)).await
    else {
        return false;
    };
    let request = match replay.next_unsent() {
        Some(request) => Some(request),
        None => input.next().await.inspect(|request| replay.record(request.clone())),
    };
    request.map(|request| slot.send(request)).is_some()
}
