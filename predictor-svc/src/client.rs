//! The predictor's calls, answered in this process or by a server, with the same results.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use saidso_proto::v1;
use saidso_proto::v1::term_reliability_service_client::TermReliabilityServiceClient;
use saidso_reliability::Model;
use saidso_service::client::{ClientArgs, Connection, explain, resending};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use crate::catalogue::BUILT_IN;
use crate::rater::Rater;

/// A server's default.
const MAX_TERM_CHARS: usize = 200;

/// Every call blocks.
pub struct Predictor(Backend);

enum Backend {
    Local(Rater),
    Remote(Box<Remote>),
}

struct Remote {
    runtime: Runtime,
    client: TermReliabilityServiceClient<Connection>,
    config: Option<v1::PredictionConfig>,
}

impl Predictor {
    /// `model` is a file, or with a server, the name of one of its models.
    pub fn open(model: Option<&str>, scores_only: bool, server: &ClientArgs) -> Result<Self> {
        if server.server.is_empty() {
            let model = match model {
                None | Some(BUILT_IN) => Model::built_in(),
                Some(file) => Arc::new(Model::read(Path::new(file))?),
            };
            return Ok(Self(Backend::Local(Rater { model, max_term_chars: MAX_TERM_CHARS, scores_only })));
        }
        // A worker of its own answers the server's pings between calls.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let connection = runtime.block_on(server.connect())?;
        let client = TermReliabilityServiceClient::new(connection).max_decoding_message_size(usize::MAX);
        let config = Some(v1::PredictionConfig { model: model.unwrap_or_default().into(), scores_only });
        Ok(Self(Backend::Remote(Box::new(Remote { runtime, client, config }))))
    }

    /// One prediction for each term.
    pub fn predict(&self, terms: &[v1::Term]) -> Result<Vec<v1::Prediction>> {
        match &self.0 {
            Backend::Local(rater) => Ok(terms.iter().map(|term| rater.predict(term)).collect()),
            Backend::Remote(remote) => {
                let request =
                    v1::PredictTermsRequest { config: remote.config.clone(), terms: terms.to_vec() };
                let call = || async { remote.client.clone().predict_terms(request.clone()).await };
                let predictions = remote.runtime.block_on(resending(call)).map_err(explain)?.predictions;
                ensure!(predictions.len() == terms.len(), "the server did not answer every term");
                Ok(predictions)
            }
        }
    }

    pub fn audit(&self, terms: &[v1::Term], min_strength: u32) -> Result<v1::AuditTermsResponse> {
        match &self.0 {
            Backend::Local(rater) => Ok(v1::AuditTermsResponse {
                collisions: rater.collisions(terms),
                weak_terms: rater.weak_terms(terms, 0, min_strength),
                model_version: rater.model.version().into(),
            }),
            Backend::Remote(remote) => {
                let (config, terms) = (remote.config.clone(), terms.to_vec());
                let request = v1::AuditTermsRequest { config, terms, min_strength: Some(min_strength) };
                let call = || async { remote.client.clone().audit_terms(request.clone()).await };
                remote.runtime.block_on(resending(call)).map_err(explain)
            }
        }
    }

    /// A function that rates one term at a time; with a server, over a `StreamingPredict` call.
    pub fn typing(&self) -> impl FnMut(v1::Term) -> Result<v1::Prediction> {
        let mut open: Option<Typing> = None;
        move |term| match &self.0 {
            Backend::Local(rater) => Ok(rater.predict(&term)),
            Backend::Remote(remote) => remote.runtime.block_on(async {
                let request = v1::StreamingPredictRequest {
                    id: String::new(),
                    config: remote.config.clone(),
                    term: Some(term),
                };
                // A server ends a stream that is left idle, or when it restarts; then a new one is opened.
                if let Some(stream) = &mut open
                    && let Ok(prediction) = stream.ask(request.clone()).await
                {
                    return Ok(prediction);
                }
                open.insert(Typing::open(remote).await?).ask(request).await
            }),
        }
    }
}

struct Typing {
    requests: mpsc::Sender<v1::StreamingPredictRequest>,
    responses: Streaming<v1::StreamingPredictResponse>,
}

impl Typing {
    async fn open(remote: &Remote) -> Result<Self> {
        let (requests, receiver) = mpsc::channel(1);
        let call = remote.client.clone().streaming_predict(ReceiverStream::new(receiver)).await;
        Ok(Self { requests, responses: call.map_err(explain)?.into_inner() })
    }

    async fn ask(&mut self, request: v1::StreamingPredictRequest) -> Result<v1::Prediction> {
        // If the call has ended, its response says why.
        _ = self.requests.send(request).await;
        let response = self.responses.message().await.map_err(explain)?;
        response.and_then(|response| response.prediction).context("the server ended the stream")
    }
}
