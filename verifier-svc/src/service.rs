//! The three calls.

use std::num::NonZeroUsize;
use std::sync::Arc;

use saidso_proto::v1;
use saidso_proto::v1::utterance_verification_service_server::UtteranceVerificationService;
use saidso_service::{Caller, Context, ResponseStream};
use saidso_verification::{LONGEST_WAIT_SECONDS, WindowCache};
use tonic::{Request, Response, Status, Streaming};

use crate::args::{VerifierArgs, VerifierLimits};
use crate::catalogue::Catalogue;
use crate::convert::duration;
use crate::pool::Pool;
use crate::{stream, unary};

/// A prepared window takes a few megabytes, and is seldom wanted once a few others have followed it.
const CACHED_WINDOWS_PER_THREAD: usize = 6;

/// What all calls share.
pub(crate) struct Verifier {
    pub context: Context,
    pub limits: VerifierLimits,
    pub catalogue: Catalogue,
    pub pool: Pool,
    pub cache: Arc<WindowCache>,
}

pub(crate) struct Service(Arc<Verifier>);

impl Service {
    pub fn start(context: Context, args: &VerifierArgs) -> anyhow::Result<Self> {
        let threads = args.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        Ok(Self(Arc::new(Verifier {
            context,
            limits: args.limits,
            catalogue: Catalogue::open(args)?,
            pool: Pool::start(threads)?,
            cache: Arc::new(WindowCache::new(threads * CACHED_WINDOWS_PER_THREAD)),
        })))
    }
}

#[tonic::async_trait]
impl UtteranceVerificationService for Service {
    async fn verify(
        &self,
        request: Request<v1::VerifyRequest>,
    ) -> Result<Response<v1::VerifyResponse>, Status> {
        let caller = Caller::of(&request)?;
        unary::verify(Arc::clone(&self.0), caller, request.into_inner()).await.map(Response::new)
    }

    type StreamingVerifyStream = ResponseStream<v1::StreamingVerifyResponse>;

    async fn streaming_verify(
        &self,
        request: Request<Streaming<v1::StreamingVerifyRequest>>,
    ) -> Result<Response<Self::StreamingVerifyStream>, Status> {
        let (verifier, caller) = (Arc::clone(&self.0), Caller::of(&request)?);
        let handler = |responder| stream::verify(verifier, caller, request.into_inner(), responder);
        Ok(Response::new(self.0.context.respond(handler)))
    }

    async fn get_info(
        &self,
        _: Request<v1::UtteranceVerificationServiceGetInfoRequest>,
    ) -> Result<Response<v1::UtteranceVerificationServiceGetInfoResponse>, Status> {
        let (ours, server) = (self.0.limits, self.0.context.limits());
        let models = self.0.catalogue.scorers().map(|scorer| {
            let about = scorer.description().clone();
            v1::VerifierModel {
                name: about.name,
                version: about.version,
                languages: about.languages,
                keywords: about.keywords,
            }
        });
        Ok(Response::new(v1::UtteranceVerificationServiceGetInfoResponse {
            version: env!("CARGO_PKG_VERSION").into(),
            models: models.collect(),
            limits: Some(v1::VerifierLimits {
                max_message_bytes: server.max_message_bytes as u64,
                max_audio_duration: Some(duration(ours.max_audio_duration.as_secs_f64())),
                max_term_chars: server.max_term_chars as u32,
                max_hypotheses: ours.max_hypotheses,
                max_pending_hypotheses: ours.max_pending_hypotheses,
                max_watched_terms: ours.max_watched_terms,
                max_streams: server.max_streams as u32,
                history: Some(duration(ours.history.as_secs_f64())),
                idle_timeout: Some(duration(server.idle_timeout.as_secs_f64())),
            }),
            longest_wait: Some(duration(LONGEST_WAIT_SECONDS)),
        }))
    }
}
