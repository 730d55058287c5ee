//! The predictor as a program of its own.

use std::process::ExitCode;

use clap::Parser;
use saidso_predictor_svc::PredictorArgs;
use saidso_service::ServerArgs;

/// Serves saidso.v1.TermReliabilityService: how reliably will this term be recognised?
#[derive(Parser)]
#[command(
    name = "predictor-svc",
    version,
    after_help = "Examples:
  predictor-svc
  predictor-svc --reliability-model support.model --reliability-model sales=sales-v2.model
  predictor-svc --listen 0.0.0.0:50052 --token-file tokens --tls-cert tls.crt --tls-key tls.key"
)]
struct Cli {
    #[command(flatten)]
    predictor: PredictorArgs,
    #[command(flatten)]
    server: ServerArgs,
}

fn main() -> ExitCode {
    let Cli { predictor, server } = Cli::parse();
    saidso_service::run(saidso_service::PREDICTOR, server, move |app| {
        saidso_predictor_svc::mount(app, &predictor)
    })
}
