//! Lets browsers in: pages, gRPC-web, and the same-origin rule.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::response::IntoResponse;
use http::uri::Authority;
use http::{Method, Request, Response, StatusCode, Uri, Version, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Incoming;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};

use crate::call::Gate;
use crate::listener::Peer;

/// How long the rest of a refused upload may take to arrive.
const LINGER: Duration = Duration::from_secs(30);

/// Sends each request on the main port to the pages or to gRPC.
pub(crate) struct Front {
    pub gate: Gate,
    pub pages: axum::Router,
    /// With no authentication, a site that points its own name at 127.0.0.1 must not get in.
    pub loopback_names_only: bool,
}

impl Front {
    pub async fn handle(self: Arc<Self>, request: Request<Incoming>, peer: Peer) -> Response<Body> {
        // Under any name, so that the page can say why its calls are refused.
        if matches!(*request.method(), Method::GET | Method::HEAD) {
            let Ok(page) = self.pages.clone().oneshot(request).await;
            return page.map(Body::new);
        }
        if !self.origin_is_ours(&request) {
            return (StatusCode::FORBIDDEN, "requests from other origins are refused\n")
                .into_response()
                .map(Body::new);
        }
        let is_http1 = request.version() < Version::HTTP_2;
        let request = request.map(if is_http1 { lingering } else { Body::new });
        let grpc = service_fn(|request| {
            let (front, peer) = (Arc::clone(&self), peer.clone());
            async move { Ok::<_, Infallible>(front.gate.call(request, peer).await) }
        });
        let Ok(response) = GrpcWebLayer::new().layer(grpc).oneshot(request).await;
        response
    }

    /// Browsers name the origin of every POST. Other clients name none.
    fn origin_is_ours<B>(&self, request: &Request<B>) -> bool {
        let Some(origin) = request.headers().get(header::ORIGIN) else { return true };
        let origin = Uri::try_from(origin.as_bytes()).ok().filter(|origin| origin.scheme().is_some());
        let host =
            request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        match (origin.as_ref().and_then(Uri::authority), request.uri().authority().or(host.as_ref())) {
            (Some(origin), Some(host)) => {
                origin == host && (!self.loopback_names_only || is_loopback(host.host()))
            }
            _ => false,
        }
    }
}

/// Discards what a refused call leaves unread. HTTP/1 can stop an upload only by closing the
/// connection, and a browser then reports a network fault in place of the refusal.
fn lingering(mut body: Incoming) -> Body {
    let (sender, receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let forward = async {
            while let Some(frame) = body.frame().await
                && sender.send(frame).await.is_ok()
            {}
        };
        tokio::select! {
            () = forward => {}
            () = sender.closed() => {}
        }
        drop(sender);
        tokio::time::timeout(LINGER, async { while let Some(Ok(_)) = body.frame().await {} }).await
    });
    Body::new(StreamBody::new(ReceiverStream::new(receiver)))
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
