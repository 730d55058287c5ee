//! Follows a response to its end, and records how the call went.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use http::{HeaderMap, Response};
use http_body::Frame;
use prost::bytes::Bytes;
use tonic::body::Body;
use tonic::{Code, Status};
use tracing::field::Empty;

use super::inbound::MessageMemory;
use super::methods::{Kind, Method};
use crate::{Reservation, telemetry};

type Cutoff = Pin<Box<dyn Future<Output = Status> + Send>>;
type Held = (Reservation, MessageMemory);

/// Writes the call's metrics and log line when dropped.
/// Status messages may quote a term, so only codes are recorded.
pub(super) struct Record {
    method: Method,
    started: Instant,
    code: Code,
    pub span: tracing::Span,
}

impl Record {
    pub fn start(method: &Method, headers: &HeaderMap) -> Self {
        let span = tracing::info_span!(
            "call",
            otel.name = &*method.name,
            otel.kind = "server",
            otel.status_code = Empty,
            rpc.system = "grpc",
            rpc.grpc.status_code = Empty,
            client = Empty,
            trace_id = Empty,
        );
        telemetry::continue_trace(&span, headers);
        // A call that is dropped before it has a status was abandoned by its caller.
        Self { method: method.clone(), started: Instant::now(), code: Code::Cancelled, span }
    }

    pub fn refuse(mut self, status: Status) -> Response<Body> {
        self.code = status.code();
        status.into_http()
    }

    fn read(&mut self, headers: &HeaderMap) {
        if let Some(code) = headers.get(Status::GRPC_STATUS) {
            self.code = Code::from_bytes(code.as_bytes());
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let (method, code) = (self.method.name.clone(), format!("{:?}", self.code));
        let seconds = self.started.elapsed().as_secs_f64();
        metrics::counter!("saidso_grpc_calls_total", "method" => method.clone(), "code" => code.clone())
            .increment(1);
        if self.method.kind == Kind::Unary && self.code == Code::Ok {
            metrics::histogram!("saidso_grpc_unary_seconds", "method" => method).record(seconds);
        }
        self.span.record("rpc.grpc.status_code", self.code as i32);
        match self.code {
            Code::Ok | Code::Cancelled => tracing::debug!(parent: &self.span, code, seconds, "call ended"),
            Code::Internal | Code::Unknown => {
                self.span.record("otel.status_code", "error");
                tracing::error!(parent: &self.span, code, seconds, "call failed");
            }
            _ => tracing::info!(parent: &self.span, code, seconds, "call refused"),
        }
    }
}

pub(super) struct Outbound {
    body: Body,
    record: Record,
    cutoff: Option<Cutoff>,
    _held: Held,
}

impl Outbound {
    /// Keeps `held` for as long as the response lasts.
    pub fn wrap(response: Response<Body>, mut record: Record, cutoff: Cutoff, held: Held) -> Response<Body> {
        record.read(response.headers());
        response.map(|body| Body::new(Self { body, record, cutoff: Some(cutoff), _held: held }))
    }
}

impl http_body::Body for Outbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = &mut *self;
        let Some(cutoff) = &mut this.cutoff else { return Poll::Ready(None) };
        let mut polled = Pin::new(&mut this.body).poll_frame(cx);
        if polled.is_pending()
            && let Poll::Ready(status) = cutoff.as_mut().poll(cx)
        {
            this.cutoff = None;
            let mut trailers = HeaderMap::new();
            polled = Poll::Ready(Some(status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))));
        }
        if let Poll::Ready(Some(Ok(frame))) = &polled
            && let Some(trailers) = frame.trailers_ref()
        {
            this.record.read(trailers);
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.cutoff.is_none() || self.body.is_end_stream()
    }
}
