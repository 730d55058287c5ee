//! The verifier as a program of its own.

use std::process::ExitCode;

use clap::Parser;
use saidso_service::ServerArgs;
use saidso_verifier_svc::VerifierArgs;

/// It asks for huge pages, which halve a model's start-up and speed every pass over its weights.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Serves saidso.v1.UtteranceVerificationService: was this term really said here?
#[derive(Parser)]
#[command(
    name = "verifier-svc",
    version,
    after_help = "Examples:
  verifier-svc
  verifier-svc --model whisper-base --pack commands.pack
  verifier-svc --model none --pack digits=digits-v2.pack
  verifier-svc --listen 0.0.0.0:50051 --token-file tokens --tls-cert tls.crt --tls-key tls.key"
)]
struct Cli {
    #[command(flatten)]
    verifier: VerifierArgs,
    #[command(flatten)]
    server: ServerArgs,
}

fn main() -> ExitCode {
    let Cli { verifier, server } = Cli::parse();
    saidso_service::run(saidso_service::VERIFIER, server, move |app| {
        saidso_verifier_svc::mount(app, &verifier)
    })
}
