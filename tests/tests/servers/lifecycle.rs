//! Starting, draining, recycling connections, and resuming.

#![cfg(unix)]

use std::net::TcpStream;
use std::process::Stdio;

use saidso_e2e::{Server, command, eventually};
use saidso_proto::v1::Decision;
use saidso_service::client::resending;
use saidso_verifier_svc::convert::seconds;
use tonic::Code;

use crate::wire::*;

const CONNECTIONS: &str = "saidso_connections{port=\"grpc\"}";

#[test]
fn a_server_is_live_but_not_ready_until_it_is_warm() {
    // Reading this pipe holds up the start until the test writes to it.
    let folder = tempfile::tempdir().unwrap();
    let tokens = folder.path().join("tokens");
    assert!(std::process::Command::new("mkfifo").arg(&tokens).status().unwrap().success());
    let server = Server::spawn("verifier-svc", &["--token-file", tokens.to_str().unwrap()]);
    assert_eq!([server.admin("/livez").0, server.admin("/readyz").0], [200, 503]);
    std::fs::write(&tokens, "0123456789abcdef").unwrap();
    eventually("readiness", || (server.admin("/readyz").0 == 200).then_some(()));
    assert!(server.output().contains("\"warm\""));
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_flushes_verdicts_says_where_to_resume_and_exits_despite_a_stalled_socket() {
    let mut server = verifier(&["--drain-delay", "3", "--drain-timeout", "5"]);
    let _stalled = TcpStream::connect(server.address()).unwrap();
    let mut stream = Stream::accepted(&mut client(&server)).await.unwrap();
    stream.send([Request::Audio(silence(90)), Request::Audio(pcm("computer"))]);
    stream.send(
        [at("computer", 90.4, 91.0), at("later", 200.0, 201.0), anywhere("???")].map(Request::Hypothesis),
    );
    assert_eq!(stream.answers.next_verdict().await.decision(), Decision::Error);

    server.terminate();
    eventually("unreadiness", || (server.admin("/readyz").0 == 503).then_some(()));
    let said = stream.answers.rest().await;
    assert_eq!(
        said.verdicts.iter().map(|verdict| verdict.decision()).collect::<Vec<_>>(),
        [Decision::Accept]
    );
    let replay_offset = seconds(said.progress.unwrap().replay_offset.unwrap());
    assert!((1.0..=31.0).contains(&replay_offset), "{replay_offset} s leaves a new stream its history");
    assert_refused(&said.fault.unwrap(), Code::Unavailable, "DRAINING");
    assert!(server.wait().success());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_connection_takes_no_new_calls_but_keeps_its_stream() {
    let server = verifier(&["--connection-age", "1"]);
    let mut client = client(&server);
    let stream = Stream::accepted(&mut client).await.unwrap();
    let reconnected = async {
        while server.metric(CONNECTIONS) < 2.0 {
            resending(|| async { client.clone().get_info(INFO).await }).await.unwrap();
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(saidso_e2e::PATIENCE, reconnected).await.unwrap();
    stream.send([Request::Audio(pcm("computer")), Request::Hypothesis(anywhere("computer"))]);
    assert_eq!(stream.half_close().await.verdicts[0].decision(), Decision::Accept);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_outlasts_the_grace_is_told_to_resume() {
    let server = verifier(&["--connection-age", "1", "--connection-grace", "1"]);
    let mut stream = Stream::open(&mut client(&server), [opening(raw())]).await.unwrap();
    assert_refused(&stream.answers.rest().await.fault.unwrap(), Code::Unavailable, "DRAINING");
    assert_eq!(server.metric("saidso_panics_total"), 0.0);
}

/// The figure that `saidso load` reports under a name.
fn figure(report: &[u8], name: &str) -> f64 {
    let report = String::from_utf8_lossy(report);
    let value = report.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')?.parse().ok());
    value.unwrap_or_else(|| panic!("no {name} in {report}"))
}

#[test]
fn every_hypothesis_gets_one_verdict_through_restarts_and_a_kill() {
    let mut replicas: Vec<_> = (0..3).map(|_| verifier(&["--threads", "1"])).collect();
    let urls = replicas.iter().map(Server::url).collect::<Vec<_>>().join(",");
    let load = command("saidso load streams --streams 6 --duration 60 --every 12 --speed 4")
        .args(["--server", &urls])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // Six streams are dealt to three replicas in turn.
    replicas.iter().for_each(|replica| replica.wait_for_metric(OPEN_STREAMS, |open| open > 0.0));
    eventually("a verdict", || replicas.iter().find(|replica| replica.metric("saidso_verdicts_total") > 0.0));
    for is_killed in [true, false, false] {
        let mut old = replicas.remove(0);
        let address = old.address().to_string();
        if !is_killed {
            old.terminate();
            assert!(old.wait().success());
        }
        drop(old);
        replicas.push(verifier(&["--threads", "1", "--listen", &address]));
    }
    let report = load.wait_with_output().unwrap();
    let figure = |name| figure(&report.stdout, name);
    assert!(figure("hypotheses") >= 18.0 && figure("resumptions") >= 1.0);
    assert_eq!(figure("verdicts"), figure("hypotheses"));
    assert_eq!(["lost", "repeated", "error_verdicts", "failed_streams"].map(figure), [0.0; 4]);
    assert!(report.status.success());
}

#[test]
fn load_reports_calls_and_abandoned_streams_leave_nothing_behind() {
    let server = verifier(&[]);
    let load = |scenario| command(scenario).args(["--server", &server.url()]).output().unwrap().stdout;
    let calls = load("saidso load calls --rate 5 --duration 1 --deadline 100");
    assert_eq!([figure(&calls, "answered"), server.metric("saidso_verdicts_total")], [5.0; 2]);
    assert_eq!(figure(&load("saidso load abandon --streams 150"), "abandoned"), 150.0);
    server.wait_for_metric("saidso_in_use", |held| held == 0.0);
}
