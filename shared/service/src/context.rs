//! What a handler needs from its server.

use std::num::NonZeroUsize;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, Stream, StreamExt};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tracing::Instrument;

use crate::{Limits, status};

/// Enough to write a burst of responses at once, and all that a client that never reads can cost.
const RESPONSE_BUFFER: usize = 32;

pub type ResponseStream<T> = Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>;

#[derive(Clone)]
pub struct Context {
    limits: Limits,
    cores: Arc<Semaphore>,
}

impl Context {
    pub(crate) fn new(limits: Limits) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { limits, cores: Arc::new(Semaphore::new(cores)) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Runs CPU-bound work off the async threads, first come first served, one piece a core.
    /// Work that has not started is dropped with its caller.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let core = Arc::clone(&self.cores).acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _core = core;
            work()
        });
        task.await.map_err(|_| status::panicked())
    }

    /// Runs the handler of a stream as a task that ends when the caller goes.
    /// Its error follows everything that it has sent.
    pub fn respond<T, F>(&self, handler: impl FnOnce(Responder<T>) -> F) -> ResponseStream<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<(), Status>> + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel(RESPONSE_BUFFER);
        let responder = Responder { sender, idle_timeout: self.limits.idle_timeout };
        let task = AbortOnDropHandle::new(tokio::spawn(handler(responder).in_current_span()));
        let error = task
            .into_stream()
            .filter_map(async |ended| ended.unwrap_or_else(|_| Err(status::panicked())).err().map(Err));
        Box::pin(ReceiverStream::new(receiver).map(Ok).chain(error))
    }
}

/// The sending side of a stream.
pub struct Responder<T> {
    sender: mpsc::Sender<T>,
    idle_timeout: Duration,
}

impl<T> Responder<T> {
    /// Waits while the client is behind, and fails once it has read nothing for the idle limit.
    pub async fn send(&self, response: T) -> Result<(), Status> {
        let sent = self.sender.send_timeout(response, self.idle_timeout).await;
        sent.map_err(|_| status::idle("read", self.idle_timeout))
    }
}
