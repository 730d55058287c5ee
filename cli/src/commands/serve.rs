use saidso_predictor_svc::PredictorArgs;
use saidso_service::{App, ServerArgs};
use saidso_verifier_svc::VerifierArgs;

const EXAMPLES: &str = "\
Examples:
  saidso serve
  saidso serve --model whisper-base --pack commands.pack
  saidso serve --listen 0.0.0.0:50051 --token-file tokens --tls-cert tls.crt --tls-key tls.key";

/// Serve both services and the web page on one port
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    verifier: VerifierArgs,

    #[command(flatten)]
    predictor: PredictorArgs,

    #[command(flatten)]
    pub server: ServerArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    run_with(args, |app| app)
}

/// Serves until a signal comes. `extend` may add to what is served.
pub fn run_with(args: Args, extend: impl FnOnce(App) -> App + Send + 'static) -> anyhow::Result<()> {
    let Args { verifier, predictor, server } = args;
    saidso_service::serve(saidso_service::BOTH, server, move |app| {
        let app = saidso_verifier_svc::mount(app, &verifier)?;
        saidso_predictor_svc::mount(app, &predictor).map(extend)
    })
}
