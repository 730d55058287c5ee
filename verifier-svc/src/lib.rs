//! Serves `saidso.v1.UtteranceVerificationService`, and calls it.

mod args;
mod catalogue;
pub mod client;
pub mod convert;
mod meter;
mod pool;
mod service;
mod stream;
mod unary;
mod work;

use saidso_proto::v1::utterance_verification_service_server::UtteranceVerificationServiceServer;
use saidso_service::App;

pub use args::VerifierArgs;

/// Loads and warms the models, and adds the verifier to `app`.
pub fn mount(app: App, args: &VerifierArgs) -> anyhow::Result<App> {
    let limit = app.context().limits().max_message_bytes;
    let service = service::Service::start(app.context().clone(), args)?;
    Ok(app.grpc(UtteranceVerificationServiceServer::new(service).max_decoding_message_size(limit)))
}
