//! Metrics, logs and traces say what happened, and never what was said.

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use tokio::sync::mpsc;
use tonic::Status;
use tonic::transport::server::TcpIncoming;

use crate::wire::*;

const TRACE: u128 = 0x4bf9_2f35_77b3_4da6_a3ce_929d_0e0e_4736;
const PARENT: u64 = 0x00f0_67aa_0ba9_02b7;

struct Collector(mpsc::UnboundedSender<ExportTraceServiceRequest>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: tonic::Request<ExportTraceServiceRequest>,
    ) -> Result<tonic::Response<ExportTraceServiceResponse>, Status> {
        self.0.send(request.into_inner()).unwrap();
        Ok(tonic::Response::new(ExportTraceServiceResponse::default()))
    }
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_call_is_counted_logged_and_traced_without_its_terms() {
    let (sender, mut exports) = mpsc::unbounded_channel();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let endpoint = format!("http://{}", incoming.local_addr().unwrap());
    let collector = TraceServiceServer::new(Collector(sender));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(collector, incoming));

    let mut server = verifier(&["--otlp-endpoint", &endpoint, "--log-level", "trace"]);
    let mut client = client(&server);
    let mut request = tonic::Request::new(question("computer", ["computer", "zorvik"].map(anywhere)));
    request
        .metadata_mut()
        .insert("traceparent", format!("00-{TRACE:032x}-{PARENT:016x}-01").parse().unwrap());
    client.verify(request).await.unwrap();
    let config = Some(saidso_proto::v1::VerificationConfig { model: "zorvik".into(), ..raw() });
    let request = saidso_proto::v1::VerifyRequest { config, audio: silence(1), hypotheses: vec![] };
    assert!(client.verify(request).await.unwrap_err().message().contains("zorvik"));

    server.wait_for_metric("saidso_grpc_calls_total", |calls| calls == 2.0);
    for series in [
        "saidso_verdicts_total{model=\"whisper-tiny\",decision=\"accept\"}",
        "saidso_verdicts_total{model=\"whisper-tiny\",decision=\"reject\"}",
        "saidso_grpc_calls_total{method=\"saidso.v1.UtteranceVerificationService/Verify\",code=\"NotFound\"}",
        "saidso_grpc_unary_seconds_count",
        "saidso_audio_seconds_total",
    ] {
        assert_eq!(server.metric(series), 1.0, "{series}");
    }
    let (_, metrics) = server.admin("/metrics");
    assert_eq!(server.wait_for_log("call ended")["span"]["trace_id"], format!("{TRACE:032x}"));
    server.terminate();
    assert!(server.wait().success());

    let exports = std::iter::from_fn(|| exports.try_recv().ok()).flat_map(|export| export.resource_spans);
    let spans: Vec<_> =
        exports.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans).collect();
    let call =
        spans.iter().find(|span| span.parent_span_id == PARENT.to_be_bytes()).expect("the caller's child");
    assert_eq!(call.trace_id, TRACE.to_be_bytes());
    assert!(
        spans.iter().any(|span| span.name == "inference" && span.parent_span_id == call.span_id),
        "{spans:?}"
    );
    for text in [metrics, server.output(), format!("{spans:?}")] {
        assert!(!text.contains("computer") && !text.contains("zorvik"), "{text}");
    }
}
