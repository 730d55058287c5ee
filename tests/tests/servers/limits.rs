//! Past a limit there is a clear refusal, and everyone else is still served.

use std::time::Duration;

use futures_util::future::join_all;
use saidso_e2e::{Server, repository};
use saidso_proto::v1::{self, Decision, FailureReason};
use tonic::Code;
use tonic_types::StatusExt;

use crate::wire::*;

const BUFFERS: &str = "saidso_in_use{resource=\"buffer_bytes\"}";

#[track_caller]
fn assert_memory_grew_less(server: &Server, before: Option<u64>, mebibytes: u64) {
    if let Some((before, after)) = before.zip(server.peak_memory_bytes()) {
        assert!(after - before < mebibytes << 20, "from {before} to {after} bytes");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn sizes_are_stated_and_enforced() {
    let flags = "--max-message-bytes 100000 --max-audio-duration 2 --max-hypotheses 2 --max-term-chars 8 \
                 --max-pending-hypotheses 1 --max-watched-terms 1 --history 30";
    let server = verifier(&flags.split(' ').collect::<Vec<_>>());
    let mut client = client(&server);
    let limits = client.get_info(INFO).await.unwrap().into_inner().limits.unwrap();
    assert_eq!((limits.max_message_bytes, limits.max_hypotheses, limits.max_term_chars), (100_000, 2, 8));

    let watching = v1::VerificationConfig { watched_terms: vec![anywhere("go"); 2], ..Default::default() };
    for (request, field) in [
        (v1::VerifyRequest { audio: silence(4), ..Default::default() }, "message"),
        (question("money", []), "audio"),
        (question("computer", vec![anywhere("go"); 3]), "hypotheses"),
        (v1::VerifyRequest { config: Some(watching), ..question("computer", []) }, "config.watched_terms"),
    ] {
        let status = client.verify(request).await.expect_err(field);
        assert_refused(&status, Code::ResourceExhausted, "TOO_LARGE");
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    }

    let claims = ["computers", "computer", "go"].map(|term| Request::Hypothesis(anywhere(term)));
    let said =
        exchange(&mut client, [&[opening(raw())], &claims[..], &[Request::Audio(pcm("computer"))]].concat())
            .await;
    let found: Vec<_> = said.verdicts.iter().map(|verdict| (&*verdict.id, reason(verdict))).collect();
    let exceeded = Some(FailureReason::LimitExceeded);
    assert_eq!(found, [("computers", exceeded), ("go", exceeded), ("computer", None)]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tiny_file_that_decodes_to_hours_is_refused_unheard_and_in_little_memory() {
    let server = verifier(&[]);
    let before = server.peak_memory_bytes();
    let audio = std::fs::read(repository("tests/audio/three-silent-hours.flac")).unwrap().into();
    let request = v1::VerifyRequest { audio, hypotheses: vec![at("go", 9000.0, 9001.0)], config: None };
    assert_refused(&client(&server).verify(request).await.unwrap_err(), Code::ResourceExhausted, "TOO_LARGE");
    assert_eq!(server.metric("saidso_audio_seconds_total"), 0.0);
    assert_memory_grew_less(&server, before, 50);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_server_refuses_a_stream_until_another_ends() {
    // Each history takes 2.1 MiB.
    for flags in [["--max-streams", "2"], ["--max-buffer-mib", "5"]] {
        let server = verifier(&flags);
        let mut client = client(&server);
        let (first, _second) =
            (Stream::accepted(&mut client).await.unwrap(), Stream::accepted(&mut client).await.unwrap());
        let refusal = Stream::accepted(&mut client).await.err().unwrap();
        assert_refused(&refusal, Code::ResourceExhausted, "FULL");
        assert!(refusal.get_details_retry_info().is_some());
        first.half_close().await;
        server.wait_for_metric(OPEN_STREAMS, |open| open == 1.0);
        Stream::accepted(&mut client).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn clients_that_send_nothing_or_read_nothing_are_dropped() {
    let server = verifier(&["--idle-timeout", "2"]);
    let before = server.peak_memory_bytes();
    let mut quiet = Stream::accepted(&mut client(&server)).await.unwrap();

    // Each of these is echoed in a verdict. Together they are 200 MB, and nothing reads them.
    let unusable = v1::Hypothesis { id: "x".repeat(1000), ..anywhere("") };
    let requests =
        [opening(raw())].into_iter().chain(std::iter::repeat_n(Request::Hypothesis(unusable), 200_000));
    let requests =
        tokio_stream::iter(requests.map(|request| v1::StreamingVerifyRequest { request: Some(request) }));
    let mut deaf = client(&server).streaming_verify(requests).await.unwrap().into_inner();
    server.wait_for_metric("saidso_verdicts_total", |verdicts| verdicts > 0.0);
    server.wait_for_metric(BUFFERS, |bytes| bytes == 0.0);
    assert_memory_grew_less(&server, before, 50);

    assert_refused(&quiet.answers.rest().await.fault.unwrap(), Code::DeadlineExceeded, "IDLE");
    let fault = loop {
        if let Err(fault) = deaf.message().await.map(|message| message.expect("a fault comes first")) {
            break fault;
        }
    };
    assert!(fault.message().contains("read nothing"), "{fault:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_queue_sheds_calls_and_answers_the_rest() {
    // Far below any estimate of a wait, however fast the machine is.
    let server = verifier(&["--threads", "1", "--max-queue-wait", "0.000001"]);
    let client = client(&server);
    let call = async || client.clone().verify(question("computer", [anywhere("computer")])).await;
    // The server learns how long inference takes, and is then given a queue.
    call().await.unwrap();
    let _greedy = join_all((0..4).map(|_| greedy_stream(client.clone()))).await;
    server.wait_for_metric("saidso_queue_depth", |depth| depth > 1.0);
    let outcomes = join_all((0..20).map(|_| call())).await;
    assert!(outcomes.iter().any(Result::is_err));
    for outcome in outcomes {
        match outcome {
            Ok(response) => assert_eq!(response.into_inner().verdicts[0].decision(), Decision::Accept),
            Err(status) => assert_refused(&status, Code::ResourceExhausted, "FULL"),
        }
    }
}

/// Asks for a search of an hour of speech, sent as fast as the server will take it.
async fn greedy_stream(mut client: saidso_verifier_svc::client::VerifierClient) -> Stream {
    let opening = opening(v1::VerificationConfig { watched_terms: vec![anywhere("lawyer")], ..raw() });
    let audio = std::iter::repeat_n(Request::Audio(pcm("money")), 1200);
    Stream::open(&mut client, [opening].into_iter().chain(audio)).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_greedy_stream_is_pushed_back_and_starves_nobody() {
    let server = verifier(&["--threads", "1"]);
    let mut client = client(&server);
    let _greedy = greedy_stream(client.clone()).await;
    server.wait_for_metric("saidso_inference_seconds_count", |count| count > 0.0);
    client.verify(question("computer", [anywhere("computer")])).await.unwrap();
    let read = server.metric("saidso_audio_seconds_total");
    assert!(read < 1800.0, "the call waited for {read} s of the stream");
}

#[tokio::test(flavor = "multi_thread")]
async fn work_stops_when_its_deadline_passes() {
    let server = verifier(&["--threads", "1"]);
    let audio = pcm("money").repeat(600).into();
    let mut request = tonic::Request::new(v1::VerifyRequest {
        config: Some(raw()),
        audio,
        hypotheses: vec![anywhere("go")],
    });
    request.set_timeout(Duration::from_millis(500));
    let code = client(&server).verify(request).await.unwrap_err().code();
    // tonic's client calls its own timeout a cancellation.
    assert!([Code::DeadlineExceeded, Code::Cancelled].contains(&code), "{code:?}");
    server.wait_for_metric("saidso_in_use", |held| held == 0.0);
    server.wait_for_metric("saidso_queue_depth", |depth| depth == 0.0);
    let windows = server.metric("saidso_inference_seconds_count");
    assert!(windows < 200.0, "{windows} of 300 windows were judged");
}
