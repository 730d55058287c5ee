use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use saidso_predictor_svc::client::Predictor;
use saidso_service::client::ClientArgs;
use saidso_types::Decision;
use saidso_verification::SessionConfig;
use saidso_verifier_svc::client::RemoteVerifier;

use super::serve;
use crate::output::{Cell, Format, Rows};
use crate::{predictor, sample};

const EXAMPLES: &str = "\
Examples:
  saidso demo
  saidso demo --listen 127.0.0.1:50061 --admin-listen 127.0.0.1:9061";

/// Run a sample call through both services, then leave them serving
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(id = "demo")]
pub struct Args {
    #[command(flatten)]
    serve: serve::Args,
}

pub fn run(Args { serve }: Args) -> Result<()> {
    ensure!(
        !serve.server.needs_credentials(),
        "the demo has no token or certificate: use `saidso serve` with those"
    );
    serve::run_with(serve, |app| app.when_ready(tour))
}

fn tour(mut address: SocketAddr) -> Result<()> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let server = ClientArgs { server: vec![format!("http://{address}")], ..ClientArgs::default() };
    verify_hits(&server)?;
    rate_terms(&server)?;
    println!(
        "\nBoth services are at {address} until Ctrl-C. Open http://{address}/ in a browser, or try:\n\n  \
         saidso verify YOUR.wav --term refund --server {address}\n  \
         grpcurl -plaintext {address} list"
    );
    Ok(())
}

fn verify_hits(server: &ClientArgs) -> Result<()> {
    let (mut audio, hits) = (sample::audio()?, sample::hits()?);
    println!(
        "\nA recogniser found these keywords in a support call (synthetic speech), and was equally sure of each.\n\
         StreamingVerify says which were really said:\n"
    );
    let format = audio.format();
    let config =
        SessionConfig { include_heard: true, ..SessionConfig::new(format.sample_rate, format.channels) };
    let mut blocks = Vec::new();
    while let Some(block) = audio.next_block()? {
        blocks.push(block.to_vec());
    }
    let verifier = RemoteVerifier::connect(server)?.context("no server is named")?;
    let verdicts = verifier.verify("", config, blocks, &hits, |_, _| Ok(()))?;

    let columns = ["term", "time", "channel", "decision", "probability", "heard"];
    let mut rows = Rows::new(Some(Format::Table), None, &columns)?;
    for (hit, verdict) in hits.into_iter().zip(verdicts) {
        let finding = verdict.outcome.with_context(|| format!("cannot verify {:?}", hit.term))?;
        rows.write(&[
            Cell::text(hit.term),
            Cell::optional_number(hit.start, 1),
            Cell::Integer(verdict.channel.into()),
            Cell::text(if finding.decision == Decision::Accept { "accept" } else { "reject" }),
            Cell::number(finding.probability, 3),
            Cell::text(finding.heard.unwrap_or_default()),
        ])?;
    }
    rows.finish()
}

fn rate_terms(server: &ClientArgs) -> Result<()> {
    println!("\nPredictTerms says, from spelling alone, how reliably a recogniser will find each:\n");
    let mut rows = Rows::new(Some(Format::Table), None, &["term", "strength", "error_rate", "mistaken for"])?;
    let terms: Vec<_> = sample::hits()?.iter().map(|hit| predictor::term(&hit.term)).collect();
    for prediction in Predictor::open(None, false, server)?.predict(&terms)? {
        rows.write(&[
            Cell::text(prediction.term),
            Cell::optional_number(prediction.strength.map(f64::from), 0),
            Cell::optional_number(prediction.error_rate, 3),
            Cell::list(prediction.confusions.into_iter().take(3)),
        ])?;
    }
    rows.finish()
}
