//! Health and metrics, on a plain port for probes that send neither TLS nor tokens.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::routing::get;
use http::{StatusCode, header};
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tower::ServiceExt;

use crate::listener::{self, Policy};

/// The health service that stays up while models load and while the server drains.
const LIVENESS: &str = "liveness";
/// Anyone may check health, and a request holds only a service's name.
pub(crate) const MAX_HEALTH_MESSAGE_BYTES: usize = 1024;

#[derive(Clone)]
pub(crate) struct Health {
    reporter: HealthReporter,
    ready: Arc<AtomicBool>,
}

impl Health {
    pub async fn starting() -> Self {
        let health = Self { reporter: HealthReporter::new(), ready: Arc::default() };
        health.reporter.set_service_status(LIVENESS, ServingStatus::Serving).await;
        health.set_ready(false, &[]).await;
        health
    }

    pub async fn set_ready(&self, ready: bool, services: &[&str]) {
        self.ready.store(ready, Ordering::Relaxed);
        metrics::gauge!("saidso_ready").set(u8::from(ready));
        let status = if ready { ServingStatus::Serving } else { ServingStatus::NotServing };
        for service in services.iter().chain(&[""]) {
            self.reporter.set_service_status(service, status).await;
        }
    }

    pub fn service(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.reporter.clone()))
            .max_decoding_message_size(MAX_HEALTH_MESSAGE_BYTES)
    }
}

/// Never ends.
pub(crate) async fn serve(listener: TcpListener, health: Health, metrics: PrometheusHandle) {
    let (ready, scraped) = (Arc::clone(&health.ready), metrics.clone());
    let routes = Routes::new(health.service())
        .into_axum_router()
        .route("/livez", get(async || "live\n"))
        .route(
            "/readyz",
            get(async move || match ready.load(Ordering::Relaxed) {
                true => (StatusCode::OK, "ready\n"),
                false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
            }),
        )
        .route(
            "/metrics",
            get(async move || ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], scraped.render())),
        )
        .fallback(async || StatusCode::NOT_FOUND);
    let policy = Policy {
        port: "admin",
        tls: None,
        max_connections: 256,
        max_calls_per_connection: 32,
        age: Duration::from_secs(60),
        grace: Duration::ZERO,
        drain_timeout: Duration::from_secs(5),
    };
    tokio::spawn(listener::serve(listener, policy, CancellationToken::new(), move |request, _| {
        let response = routes.clone().oneshot(request);
        async move {
            let Ok(response) = response.await;
            response.map(Body::new)
        }
    }));
    // Histograms hold every sample until this runs, whether or not anything scrapes them.
    loop {
        tokio::time::sleep(Duration::from_secs(5)).await;
        metrics.run_upkeep();
    }
}
