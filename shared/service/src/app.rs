//! The routes that a program serves.

use std::convert::Infallible;
use std::net::SocketAddr;

use tonic::body::Body;
use tonic::server::NamedService;
use tonic::service::Routes;
use tower::Service;

use crate::Context;

type ReadyHook = Box<dyn FnOnce(SocketAddr) -> anyhow::Result<()> + Send>;

pub struct App {
    context: Context,
    pub(crate) routes: Routes,
    pub(crate) services: Vec<&'static str>,
    pub(crate) pages: axum::Router,
    pub(crate) when_ready: Option<ReadyHook>,
}

impl App {
    pub(crate) fn new(context: Context) -> Self {
        Self {
            context,
            routes: Routes::default(),
            services: vec![],
            pages: axum::Router::new(),
            when_ready: None,
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Adds a service, for gRPC and gRPC-web.
    pub fn grpc<S>(mut self, service: S) -> Self
    where
        S: Service<http::Request<Body>, Error = Infallible> + NamedService + Clone + Send + Sync + 'static,
        S::Response: axum::response::IntoResponse,
        S::Future: Send + 'static,
    {
        self.routes = self.routes.add_service(service);
        self.services.push(S::NAME);
        self
    }

    /// Adds GET routes. A browser cannot send a token for a page, so they must hold nothing private.
    pub fn pages(mut self, pages: axum::Router) -> Self {
        self.pages = self.pages.merge(pages);
        self
    }

    /// Runs `hook` on its own thread, with the server's address, once calls are served. Its error stops the server.
    pub fn when_ready(
        mut self,
        hook: impl FnOnce(SocketAddr) -> anyhow::Result<()> + Send + 'static,
    ) -> Self {
        self.when_ready = Some(Box::new(hook));
        self
    }

    pub(crate) fn with_reflection(self) -> anyhow::Result<Self> {
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(saidso_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
            self.services.iter().fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let (current, older) = (reflection().build_v1()?, reflection().build_v1alpha()?);
        Ok(self.grpc(current).grpc(older))
    }
}
