//! The four calls.

use std::sync::Arc;

use saidso_proto::v1;
use saidso_proto::v1::term_reliability_service_server::TermReliabilityService;
use saidso_reliability::Accuracy;
use saidso_service::{Caller, Context, Reservation, ResponseStream, status};
use tonic::{Request, Response, Status, Streaming};

use crate::PredictorArgs;
use crate::catalogue::Catalogue;
use crate::rater::{DEFAULT_MIN_STRENGTH, Rater};

/// A long list gives up its core after this many terms, so that it delays someone typing by milliseconds.
const TERMS_A_TURN: usize = 128;
/// About what a term's answer holds in memory until it is sent.
const ANSWER_BYTES_A_TERM: usize = 2048;

#[derive(Clone)]
pub(crate) struct Service {
    context: Context,
    catalogue: Arc<Catalogue>,
    max_terms: usize,
}

impl Service {
    pub fn start(context: Context, args: &PredictorArgs) -> anyhow::Result<Self> {
        let catalogue = Arc::new(Catalogue::open(&args.reliability_model)?);
        Ok(Self { context, catalogue, max_terms: args.max_terms as usize })
    }

    fn rater(&self, config: Option<v1::PredictionConfig>) -> Result<Rater, Status> {
        let config = config.unwrap_or_default();
        Ok(Rater {
            model: self.catalogue.find(&config.model)?,
            max_term_chars: self.context.limits().max_term_chars,
            scores_only: config.scores_only,
        })
    }

    fn admit(&self, caller: &Caller, terms: usize) -> Result<Reservation, Status> {
        if terms > self.max_terms {
            return Err(status::too_large(
                "terms",
                format!("{terms} terms are more than the limit of {}", self.max_terms),
            ));
        }
        caller.reserve_bytes(terms * ANSWER_BYTES_A_TERM)
    }

    /// Gives `work` each stretch of the list, and the place at which it starts.
    async fn in_turns<T: Send + 'static>(
        &self,
        rater: &Rater,
        terms: &Arc<[v1::Term]>,
        work: impl Fn(&Rater, &[v1::Term], usize) -> Vec<T> + Copy + Send + 'static,
    ) -> Result<Vec<T>, Status> {
        let mut answers = Vec::new();
        for first in (0..terms.len()).step_by(TERMS_A_TURN) {
            let (rater, terms) = (rater.clone(), Arc::clone(terms));
            let turn = first..terms.len().min(first + TERMS_A_TURN);
            metrics::counter!("saidso_terms_rated_total").increment(turn.len() as u64);
            answers.extend(self.context.blocking(move || work(&rater, &terms[turn], first)).await?);
        }
        Ok(answers)
    }

    async fn predict(&self, rater: &Rater, terms: Vec<v1::Term>) -> Result<Vec<v1::Prediction>, Status> {
        self.in_turns(rater, &terms.into(), |rater, terms, _| {
            terms.iter().map(|term| rater.predict(term)).collect()
        })
        .await
    }
}

#[tonic::async_trait]
impl TermReliabilityService for Service {
    async fn predict_terms(
        &self,
        request: Request<v1::PredictTermsRequest>,
    ) -> Result<Response<v1::PredictTermsResponse>, Status> {
        let _memory = self.admit(&Caller::of(&request)?, request.get_ref().terms.len())?;
        let v1::PredictTermsRequest { config, terms } = request.into_inner();
        let rater = self.rater(config)?;
        let predictions = self.predict(&rater, terms).await?;
        Ok(Response::new(v1::PredictTermsResponse {
            predictions,
            model_version: rater.model.version().into(),
        }))
    }

    type StreamingPredictStream = ResponseStream<v1::StreamingPredictResponse>;

    async fn streaming_predict(
        &self,
        request: Request<Streaming<v1::StreamingPredictRequest>>,
    ) -> Result<Response<Self::StreamingPredictStream>, Status> {
        let (service, mut requests) = (self.clone(), request.into_inner());
        Ok(Response::new(self.context.respond(|responder| async move {
            while let Some(v1::StreamingPredictRequest { id, config, term }) = requests.message().await? {
                let rater = service.rater(config)?;
                let prediction = service.predict(&rater, vec![term.unwrap_or_default()]).await?.pop();
                let model_version = rater.model.version().into();
                responder.send(v1::StreamingPredictResponse { id, prediction, model_version }).await?;
            }
            Ok(())
        })))
    }

    async fn audit_terms(
        &self,
        request: Request<v1::AuditTermsRequest>,
    ) -> Result<Response<v1::AuditTermsResponse>, Status> {
        let _memory = self.admit(&Caller::of(&request)?, request.get_ref().terms.len())?;
        let v1::AuditTermsRequest { config, terms, min_strength } = request.into_inner();
        let min_strength = min_strength.unwrap_or(DEFAULT_MIN_STRENGTH);
        if min_strength > 100 {
            return Err(status::invalid("min_strength", "min_strength must be from 0 to 100"));
        }
        let (rater, terms) = (self.rater(config)?, Arc::<[_]>::from(terms));
        // Pairs come first, so that their index is gone before the ratings take its room.
        let (pairing, list) = (rater.clone(), Arc::clone(&terms));
        let collisions = self.context.blocking(move || pairing.collisions(&list)).await?;
        let weak =
            move |rater: &Rater, terms: &[v1::Term], first| rater.weak_terms(terms, first, min_strength);
        Ok(Response::new(v1::AuditTermsResponse {
            model_version: rater.model.version().into(),
            weak_terms: self.in_turns(&rater, &terms, weak).await?,
            collisions,
        }))
    }

    async fn get_info(
        &self,
        _: Request<v1::TermReliabilityServiceGetInfoRequest>,
    ) -> Result<Response<v1::TermReliabilityServiceGetInfoResponse>, Status> {
        let models = self.catalogue.models().map(|(name, model)| v1::PredictorModel {
            name: name.into(),
            version: model.version().into(),
            learner: model.summary().learner.to_string(),
            training_terms: model.summary().training_terms as u32,
            word_accuracy: Some(accuracy(model.summary().words)),
            phrase_accuracy: model.summary().phrases.map(accuracy),
        });
        Ok(Response::new(v1::TermReliabilityServiceGetInfoResponse {
            version: env!("CARGO_PKG_VERSION").into(),
            models: models.collect(),
            limits: Some(v1::PredictorLimits {
                max_message_bytes: self.context.limits().max_message_bytes as u64,
                max_term_chars: self.context.limits().max_term_chars as u32,
                max_terms: self.max_terms as u32,
            }),
        }))
    }
}

fn accuracy(accuracy: Accuracy) -> v1::Accuracy {
    let Accuracy { terms, correlation, rank_correlation, mean_squared_error, interval_coverage } = accuracy;
    v1::Accuracy { terms: terms as u32, correlation, rank_correlation, mean_squared_error, interval_coverage }
}
