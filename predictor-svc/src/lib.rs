//! Serves `saidso.v1.TermReliabilityService`, and calls it.

mod args;
mod catalogue;
pub mod client;
mod page;
mod rater;
mod service;

use saidso_proto::v1::term_reliability_service_server::TermReliabilityServiceServer;
use saidso_service::App;

pub use args::PredictorArgs;
pub use rater::DEFAULT_MIN_STRENGTH;

/// Loads and warms the models, and adds the predictor and the web page to `app`.
pub fn mount(app: App, args: &PredictorArgs) -> anyhow::Result<App> {
    let service = service::Service::start(app.context().clone(), args)?;
    let limit = app.context().limits().max_message_bytes;
    Ok(app
        .grpc(TermReliabilityServiceServer::new(service).max_decoding_message_size(limit))
        .pages(page::routes()))
}
