//! Lets browsers in: pages, gRPC-web, and the same-origin rule.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::response::IntoResponse;
use http::uri::Authority;
use http::{Method, Request, Response, StatusCode, Uri, header};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};

use crate::call::Gate;
use crate::listener::Peer;

/// Sends each request on the main port to the pages or to gRPC.
pub(crate) struct Front {
    pub gate: Gate,
    pub pages: axum::Router,
    /// With no authentication, a site that points its own name at 127.0.0.1 must not get in.
    pub loopback_names_only: bool,
}

impl Front {
    pub async fn handle(self: Arc<Self>, request: Request<Incoming>, peer: Peer) -> Response<Body> {
        if !self.origin_is_ours(&request) {
            return (StatusCode::FORBIDDEN, "requests from other origins are refused\n")
                .into_response()
                .map(Body::new);
        }
        if matches!(*request.method(), Method::GET | Method::HEAD) {
            let Ok(page) = self.pages.clone().oneshot(request).await;
            return page.map(Body::new);
        }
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

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
