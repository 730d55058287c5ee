//! The checks and the bookkeeping around every gRPC call.

mod inbound;
mod methods;
mod outbound;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::{HeaderMap, Request, Response};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::ServiceExt;
use tracing::Instrument;

use crate::auth::{Client, Tokens};
use crate::ledger::{Ledger, Reservation, Resource};
use crate::listener::Peer;
use crate::{Limits, status};
use inbound::Inbound;
use methods::{Kind, Methods};
use outbound::{Outbound, Record};

/// Who is calling, and until when.
#[derive(Clone)]
pub struct Caller {
    client: Client,
    deadline: Option<Instant>,
    draining: CancellationToken,
    ledger: Arc<Ledger>,
}

impl Caller {
    pub fn of<T>(request: &tonic::Request<T>) -> Result<Self, Status> {
        request.extensions().get().cloned().ok_or_else(|| Status::internal("the call was not admitted"))
    }

    /// The same for all calls that share one fair share.
    pub fn name(&self) -> &Arc<str> {
        &self.client.name
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether a stream should wind up. Its next message would then be [`status::draining`].
    pub fn is_draining(&self) -> bool {
        self.draining.is_cancelled()
    }

    /// Sets aside part of the server's buffer memory.
    pub fn reserve_bytes(&self, bytes: usize) -> Result<Reservation, Status> {
        self.ledger.reserve(&self.client, Resource::BufferBytes, bytes)
    }

    /// Ends when the call must end, whatever its handler is doing.
    fn cutoff(&self, kind: Kind) -> impl Future<Output = Status> + Send + use<> {
        let Self { deadline, draining, .. } = self.clone();
        async move {
            tokio::select! {
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    Status::deadline_exceeded("the call's deadline has passed")
                }
                // A health watch reads no more messages, so nothing else would end it.
                () = draining.cancelled(), if kind == Kind::Health => status::draining(),
                else => std::future::pending().await,
            }
        }
    }
}

pub(crate) struct Gate {
    routes: Routes,
    methods: Methods,
    tokens: Option<Tokens>,
    ledger: Arc<Ledger>,
    limits: Limits,
}

impl Gate {
    pub fn new(routes: Routes, tokens: Option<Tokens>, limits: Limits) -> anyhow::Result<Self> {
        Ok(Self {
            routes: routes.prepare(),
            methods: Methods::new()?,
            tokens,
            ledger: Ledger::new(limits),
            limits,
        })
    }

    pub async fn call(&self, request: Request<Body>, peer: Peer) -> Response<Body> {
        let method = self.methods.find(request.uri().path());
        let record = Record::start(method, request.headers());
        let span = record.span.clone();
        let (caller, slot) = match self.admit(request.headers(), method.kind, peer, &span) {
            Ok(admitted) => admitted,
            Err(status) => return record.refuse(status),
        };
        let mut cutoff = Box::pin(caller.cutoff(method.kind));
        let (inbound, memory) = Inbound::wrap(request, caller, method.kind, self.limits);
        let handled = AssertUnwindSafe(self.routes.clone().oneshot(inbound).instrument(span)).catch_unwind();
        let response = tokio::select! {
            biased;
            handled = handled => handled.map_or_else(|_| status::panicked().into_http(), |Ok(response)| response),
            status = &mut cutoff => return record.refuse(status),
        };
        Outbound::wrap(response, record, cutoff, (slot, memory))
    }

    fn admit(
        &self,
        headers: &HeaderMap,
        kind: Kind,
        peer: Peer,
        span: &tracing::Span,
    ) -> Result<(Caller, Reservation), Status> {
        // Load balancers check health without a token, and must get an answer from a full server.
        let client = match &self.tokens {
            Some(tokens) if kind != Kind::Health => tokens.authenticate(headers)?,
            _ => peer.client,
        };
        span.record("client", &*client.name);
        let resource = match kind {
            Kind::Health => Resource::HealthChecks,
            Kind::Unary => Resource::Calls,
            Kind::Stream => Resource::Streams,
        };
        let slot = self.ledger.reserve(&client, resource, 1)?;
        let timeout = headers.get("grpc-timeout").and_then(|value| parse_timeout(value.to_str().ok()?));
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Ok((Caller { client, deadline, draining: peer.draining, ledger: Arc::clone(&self.ledger) }, slot))
    }
}

/// Reads a `grpc-timeout` header. tonic's own parser is private.
fn parse_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_as_the_protocol_writes_them() {
        let cases = [("2H", Some(7_200_000)), ("1500m", Some(1500)), ("", None), ("5", None), ("-1S", None)];
        for (text, millis) in cases {
            assert_eq!(parse_timeout(text), millis.map(Duration::from_millis), "{text}");
        }
    }
}
