//! Logs, metrics and traces. None of them ever holds audio, a term or a token.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use http::HeaderMap;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::ServerArgs;
use crate::args::LogFormat;

const SECONDS_BUCKETS: [f64; 14] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

/// Flushes traces when dropped.
pub(crate) struct Telemetry {
    pub metrics: PrometheusHandle,
    traces: Option<SdkTracerProvider>,
}

impl Telemetry {
    /// Needs a tokio runtime that outlives it.
    pub fn install(program: &'static str, args: &ServerArgs) -> Result<Self> {
        let traces = args.otlp_endpoint.as_deref().map(|endpoint| traces(program, endpoint)).transpose()?;
        // Libraries may log headers and bodies at their finer levels.
        let ours = |level| Targets::new().with_target("saidso", level).with_default(Level::WARN);
        let logs = fmt::layer().with_writer(stderr).with_target(false).with_ansi(stderr().is_terminal());
        let logs = match (args.log_format, stderr().is_terminal()) {
            (Some(LogFormat::Text), _) | (None, true) => logs.boxed(),
            _ => logs.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let spans = traces.as_ref().map(|traces| {
            tracing_opentelemetry::layer().with_tracer(traces.tracer("saidso")).with_filter(ours(Level::INFO))
        });
        tracing_subscriber::registry().with(logs.with_filter(ours(args.log_level))).with(spans).try_init()?;

        let metrics = PrometheusBuilder::new().set_buckets(&SECONDS_BUCKETS)?.install_recorder()?;
        metrics::gauge!("saidso_build_info", "program" => program, "version" => env!("CARGO_PKG_VERSION"))
            .set(1);
        let panics = metrics::counter!("saidso_panics_total");
        // A panic's message may quote the input that caused it.
        std::panic::set_hook(Box::new(move |panic| {
            panics.increment(1);
            tracing::error!(location = panic.location().map(ToString::to_string), "panicked");
        }));
        Ok(Self { metrics, traces })
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.traces.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!(%error, "the last traces were not sent");
        }
    }
}

fn traces(program: &'static str, endpoint: &str) -> Result<SdkTracerProvider> {
    let exporter = SpanExporter::builder().with_tonic().with_endpoint(endpoint).build();
    let mut resource = Resource::builder();
    if std::env::var_os("OTEL_SERVICE_NAME").is_none() {
        resource = resource.with_service_name(program);
    }
    Ok(SdkTracerProvider::builder()
        .with_batch_exporter(exporter.context("cannot use --otlp-endpoint")?)
        .with_resource(resource.build())
        .build())
}

/// Makes `span` a child of the caller's span, and puts the trace's id in its log lines.
pub(crate) fn continue_trace(span: &tracing::Span, headers: &HeaderMap) {
    let parent = TraceContextPropagator::new().extract(&Headers(headers));
    if parent.has_active_span() {
        span.record("trace_id", parent.span().span_context().trace_id().to_string());
        // This fails only where traces are not exported.
        let _ = span.set_parent(parent);
    }
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}
