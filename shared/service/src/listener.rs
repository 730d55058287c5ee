//! Accepts connections, and sees each one through its life.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::body::Body;

use crate::Reloading;
use crate::auth::Client;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find peers that vanished without closing their connection.
const PING_INTERVAL: Duration = Duration::from_secs(60);
const PING_TIMEOUT: Duration = Duration::from_secs(60);
/// What a stream that is being pushed back can have in flight.
const STREAM_WINDOW: u32 = 256 << 10;
/// So large that streams which are pushed back never hold up the others on their connection.
const CONNECTION_WINDOW: u32 = 1 << 30;
const SEND_BUFFER: usize = 64 << 10;

/// What a call knows about its connection.
#[derive(Clone)]
pub(crate) struct Peer {
    pub client: Client,
    pub draining: CancellationToken,
}

pub(crate) struct Policy {
    /// Labels the metrics.
    pub port: &'static str,
    pub tls: Option<Reloading<TlsAcceptor>>,
    pub max_connections: usize,
    pub max_calls_per_connection: u32,
    pub age: Duration,
    pub grace: Duration,
    pub drain_timeout: Duration,
}

/// Serves until `draining` is cancelled and every connection has closed or run out of time.
pub(crate) async fn serve<H, F>(
    listener: TcpListener,
    policy: Policy,
    draining: CancellationToken,
    handler: H,
) where
    H: Fn(Request<Incoming>, Peer) -> F + Clone + Send + Sync + 'static,
    F: Future<Output = Response<Body>> + Send + 'static,
{
    let (policy, connections) = (Arc::new(policy), TaskTracker::new());
    let open = metrics::gauge!("saidso_connections", "port" => policy.port);
    for number in 0.. {
        let socket = match draining.run_until_cancelled(listener.accept()).await {
            None => break,
            Some(Ok((socket, _))) if connections.len() < policy.max_connections => socket,
            Some(Ok(_)) => {
                count_refusal(&policy, "limit");
                continue;
            }
            Some(Err(error)) => {
                // Most often the process is out of file descriptors, which takes time to pass.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let peer = Peer { client: Client::anonymous(number), draining: draining.child_token() };
        let (policy, handler, open) = (Arc::clone(&policy), handler.clone(), open.clone());
        connections.spawn(async move {
            open.increment(1);
            greet(socket, &policy, peer, handler).await;
            open.decrement(1);
        });
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn greet<H, F>(socket: TcpStream, policy: &Policy, mut peer: Peer, handler: H)
where
    H: Fn(Request<Incoming>, Peer) -> F + Send + Sync + 'static,
    F: Future<Output = Response<Body>> + Send + 'static,
{
    // This fails only on a socket that is already dead, which the first read will find.
    let _ = socket.set_nodelay(true);
    let Some(tls) = &policy.tls else { return converse(socket, policy, peer, handler).await };
    let handshake = timeout(HANDSHAKE_TIMEOUT, tls.get().accept(socket));
    match peer.draining.run_until_cancelled(handshake).await {
        Some(Ok(Ok(socket))) => {
            if let Some([certificate, ..]) = socket.get_ref().1.peer_certificates() {
                peer.client = Client::certified(certificate);
            }
            converse(socket, policy, peer, handler).await;
        }
        Some(Ok(Err(error))) => {
            tracing::debug!(%error, "TLS handshake failed");
            count_refusal(policy, "tls");
        }
        Some(Err(_)) | None => {}
    }
}

async fn converse<H, F>(
    socket: impl AsyncRead + AsyncWrite + Unpin + 'static,
    policy: &Policy,
    peer: Peer,
    handler: H,
) where
    H: Fn(Request<Incoming>, Peer) -> F + Send + Sync + 'static,
    F: Future<Output = Response<Body>> + Send + 'static,
{
    let draining = peer.draining.clone();
    let service = hyper::service::service_fn(move |request| {
        let response = handler(request, peer.clone());
        async move { Ok::<_, Infallible>(response.await) }
    });
    let builder = protocols(policy);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));

    // The jitter keeps clients that connected together from reconnecting together.
    let age = policy.age.mul_f64(rand::random_range(0.9..1.1));
    if let Some(Ok(_)) = draining.run_until_cancelled(timeout(age, connection.as_mut())).await {
        return;
    }
    connection.as_mut().graceful_shutdown();
    if let Some(Ok(_)) = draining.run_until_cancelled(timeout(policy.grace, connection.as_mut())).await {
        return;
    }
    draining.cancel();
    let _ = timeout(policy.drain_timeout, connection).await;
}

fn protocols(policy: &Policy) -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(HANDSHAKE_TIMEOUT);
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(SEND_BUFFER)
        .max_concurrent_streams(policy.max_calls_per_connection)
        // A client that cancels all its calls at once must not lose the connection for it.
        .max_pending_accept_reset_streams(policy.max_calls_per_connection as usize);
    builder
}

fn count_refusal(policy: &Policy, reason: &'static str) {
    metrics::counter!("saidso_connections_refused_total", "port" => policy.port, "reason" => reason)
        .increment(1);
}
