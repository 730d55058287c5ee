//! Tokens, quotas, TLS and mutual TLS, and their rotation.

use std::fs::write;
use std::path::{Path, PathBuf};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use saidso_e2e::Server;
use saidso_service::client::ClientArgs;
use tempfile::TempDir;
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::wire::*;

const FIRST: &str = "first-0123456789abcdef";
const SECOND: &str = "second-0123456789abcdef";

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn with_token(server: &Server, folder: &TempDir, token: &str) -> ClientArgs {
    let file = folder.path().join(token);
    write(&file, token).unwrap();
    ClientArgs { server: vec![server.url()], token_file: Some(file), ..ClientArgs::default() }
}

async fn outcome(args: ClientArgs) -> Result<(), Code> {
    client_with(args).get_info(INFO).await.map(drop).map_err(|status| status.code())
}

#[tokio::test(flavor = "multi_thread")]
async fn tokens_rotate_without_dropping_a_stream() {
    let folder = TempDir::new().unwrap();
    let tokens = folder.path().join("tokens");
    write(&tokens, FIRST).unwrap();
    let mut server = verifier(&["--token-file", text(&tokens)]);
    let [first, second] = [FIRST, SECOND].map(|token| with_token(&server, &folder, token));
    assert_eq!(client(&server).get_info(INFO).await.unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(outcome(second.clone()).await, Err(Code::Unauthenticated));
    let stream = Stream::accepted(&mut client_with(first.clone())).await.unwrap();

    // As PowerShell's `>` writes it.
    let utf16 = format!("\u{feff}{SECOND}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    write(&tokens, utf16).unwrap();
    server.wait_for_log("reloaded");
    assert_eq!((outcome(first).await, outcome(second.clone()).await), (Err(Code::Unauthenticated), Ok(())));
    assert!(stream.half_close().await.fault.is_none());

    write(&tokens, "too-short").unwrap();
    server.wait_for_log("not reloaded");
    assert_eq!((outcome(second).await, server.metric("saidso_reload_failing")), (Ok(()), 1.0));
    assert!(!server.output().contains("0123456789abcdef"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_at_its_quota_leaves_room_for_others() {
    let folder = TempDir::new().unwrap();
    let tokens = folder.path().join("tokens");
    write(&tokens, format!("small {FIRST} 10%\nlarge {SECOND}\n")).unwrap();
    let server = verifier(&["--token-file", text(&tokens), "--max-streams", "10"]);
    let open = async |token| Stream::accepted(&mut client_with(with_token(&server, &folder, token))).await;
    let _held = open(FIRST).await.unwrap();
    assert_refused(&open(FIRST).await.err().unwrap(), Code::ResourceExhausted, "FULL");
    open(SECOND).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn health_needs_no_token_and_its_watches_are_bounded() {
    let folder = TempDir::new().unwrap();
    let tokens = folder.path().join("tokens");
    write(&tokens, FIRST).unwrap();
    let server = verifier(&["--token-file", text(&tokens), "--max-connections", "2"]);
    let mut health = HealthClient::new(Endpoint::from_shared(server.url()).unwrap().connect_lazy());
    let mut watches = Vec::new();
    for _ in 0..4 {
        watches.push(health.watch(HealthCheckRequest::default()).await.unwrap());
    }
    assert_refused(
        &health.watch(HealthCheckRequest::default()).await.unwrap_err(),
        Code::ResourceExhausted,
        "FULL",
    );
    assert_eq!(
        (outcome(with_token(&server, &folder, FIRST)).await, server.admin("/readyz").0),
        (Ok(()), 200)
    );
}

/// An authority's certificate, and a certificate and key that it issued for 127.0.0.1.
fn issue(folder: &TempDir, name: &str) -> [PathBuf; 3] {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate =
        CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
    [("ca", authority.pem()), ("crt", certificate.pem()), ("key", key.serialize_pem())].map(
        |(extension, pem)| {
            let path = folder.path().join(name).with_extension(extension);
            write(&path, pem).unwrap();
            path
        },
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn mutual_tls_admits_its_own_clients_and_rotates_while_probes_stay_plain() {
    let folder = TempDir::new().unwrap();
    let [server_ca, cert, key] = issue(&folder, "server");
    let [client_ca, client_cert, client_key] = issue(&folder, "client");
    let [_, other_cert, other_key] = issue(&folder, "other");
    let mut server =
        verifier(&["--tls-cert", text(&cert), "--tls-key", text(&key), "--tls-client-ca", text(&client_ca)]);
    let nameless = ClientArgs {
        server: vec![server.address().to_string()],
        tls_ca: Some(server_ca),
        ..Default::default()
    };
    let known = ClientArgs { tls_cert: Some(client_cert), tls_key: Some(client_key), ..nameless.clone() };
    let stranger = ClientArgs { tls_cert: Some(other_cert), tls_key: Some(other_key), ..nameless.clone() };
    assert_eq!(outcome(known.clone()).await, Ok(()));
    assert!(outcome(nameless).await.is_err() && outcome(stranger).await.is_err());
    assert!(client(&server).get_info(INFO).await.is_err());

    let old_ca = folder.path().join("old.ca");
    std::fs::copy(known.tls_ca.as_ref().unwrap(), &old_ca).unwrap();
    issue(&folder, "server");
    server.wait_for_log("reloaded");
    assert_eq!(outcome(known.clone()).await, Ok(()));
    assert!(outcome(ClientArgs { tls_ca: Some(old_ca), ..known }).await.is_err());

    let admin = Endpoint::from_shared(server.admin_url()).unwrap().connect_lazy();
    HealthClient::new(admin).check(HealthCheckRequest::default()).await.unwrap();
    let on_admin_port = ClientArgs { server: vec![server.admin_url()], ..Default::default() };
    assert_eq!(outcome(on_admin_port).await, Err(Code::Unimplemented));
}
