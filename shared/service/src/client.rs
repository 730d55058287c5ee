//! Connects to a server, with its TLS and token.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Request, Response, Status};

use crate::text_file::read;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find a server that vanished without closing the connection.
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// The first may still meet the connection that is closing.
const MAX_RESENDS: usize = 2;

/// What any generated client can be built on.
pub type Connection = InterceptedService<Channel, Bearer>;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Using a server")]
pub struct ClientArgs {
    /// Call this server, such as http://127.0.0.1:50051. Separate replicas with commas
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    pub server: Vec<String>,

    /// A file that holds the bearer token [default: the token in SAIDSO_TOKEN, if any]
    #[arg(long, value_name = "FILE", requires = "server")]
    pub token_file: Option<PathBuf>,

    /// Trust these PEM authorities instead of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    pub tls_ca: Option<PathBuf>,

    /// A PEM client certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    pub tls_cert: Option<PathBuf>,

    /// The client certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
}

impl ClientArgs {
    /// The first server that answers.
    pub async fn connect(&self) -> Result<Connection> {
        let bearer = self.bearer()?;
        let mut failure = anyhow!("name a server with --server");
        for server in &self.server {
            match self.endpoint(server)?.connect().await {
                Ok(channel) => return Ok(InterceptedService::new(channel, bearer)),
                Err(error) => failure = anyhow!(error).context(format!("cannot connect to {server}")),
            }
        }
        Err(failure)
    }

    /// A connection to each server, made on first use and again after a failure. Needs a tokio runtime.
    pub fn replicas(&self) -> Result<Vec<Connection>> {
        let bearer = self.bearer()?;
        let connection =
            |server| Ok(InterceptedService::new(self.endpoint(server)?.connect_lazy(), bearer.clone()));
        self.server.iter().map(String::as_str).map(connection).collect()
    }

    fn endpoint(&self, server: &str) -> Result<Endpoint> {
        let wants_tls = self.tls_ca.is_some() || self.tls_cert.is_some();
        let (scheme, host) =
            server.split_once("://").unwrap_or((if wants_tls { "https" } else { "http" }, server));
        ensure!(matches!(scheme, "http" | "https"), "{server} must start with http:// or https://");
        ensure!(
            scheme == "https" || !wants_tls,
            "TLS options were given, so {server} must start with https://"
        );
        let endpoint = Endpoint::from_shared(format!("{scheme}://{host}"))
            .with_context(|| format!("{server} is not a URL"))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL);
        if scheme == "http" {
            return Ok(endpoint);
        }
        let mut tls = match &self.tls_ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let (Some(cert), Some(key)) = (&self.tls_cert, &self.tls_key) {
            tls = tls.identity(Identity::from_pem(read(cert)?, read(key)?));
        }
        endpoint.tls_config(tls).context("cannot use the TLS options")
    }

    fn bearer(&self) -> Result<Bearer> {
        let token =
            self.token_file.as_deref().map(read).transpose()?.or_else(|| std::env::var("SAIDSO_TOKEN").ok());
        let Some(token) = token.as_deref().map(str::trim) else { return Ok(Bearer(None)) };
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the token must be one word, with no name or quota"
        );
        let mut header = AsciiMetadataValue::try_from(format!("Bearer {token}"))?;
        header.set_sensitive(true);
        Ok(Bearer(Some(header)))
    }
}

/// Makes a unary call, and repeats it if its connection closed under it. tonic learns that a server
/// has recycled a connection only by failing a call. No call has side effects, so this is safe.
pub async fn resending<T, F>(call: impl Fn() -> F) -> Result<T, Status>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    for _ in 0..MAX_RESENDS {
        match call().await {
            Err(status) if causes(&status).any(|cause| cause.is::<hyper::Error>()) => {}
            outcome => return outcome.map(Response::into_inner),
        }
    }
    call().await.map(Response::into_inner)
}

/// A failed call, as a person wants to read it.
pub fn explain(status: Status) -> anyhow::Error {
    match causes(&status).last() {
        Some(cause) => anyhow!("the connection failed, so check the server's address and TLS: {cause}"),
        None if status.code() == Code::Unimplemented => {
            anyhow!("the server does not offer this service")
        }
        None => anyhow!("the server answered {:?}: {}", status.code(), status.message()),
    }
}

fn causes(status: &Status) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(status.source(), |error| (*error).source())
}

/// Adds the token, if there is one, to each call.
#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
