//! The settings of a server. Each is a flag and an environment variable.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ServerArgs {
    /// Where to serve gRPC. Any address but loopback needs authentication
    /// [default: 127.0.0.1:50051, or port 50052 for predictor-svc]
    #[arg(long, env = "SAIDSO_LISTEN", value_name = "IP:PORT")]
    pub(crate) listen: Option<SocketAddr>,

    /// Where to serve health and metrics, without TLS or tokens
    /// [default: 127.0.0.1:9051, or port 9052 for predictor-svc]
    #[arg(long, env = "SAIDSO_ADMIN_LISTEN", value_name = "IP:PORT")]
    pub(crate) admin_listen: Option<SocketAddr>,

    /// After about this long, a connection takes no new calls, so that clients find new replicas
    #[arg(long, env = "SAIDSO_CONNECTION_AGE", value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub(crate) connection_age: Duration,

    /// How much longer the streams of such a connection may last before they are told to resume
    #[arg(long, env = "SAIDSO_CONNECTION_GRACE", value_name = "SECONDS", default_value = "86400", value_parser = seconds)]
    pub(crate) connection_grace: Duration,

    /// On SIGTERM, how long to go on serving while not ready, so that load balancers notice
    #[arg(long, env = "SAIDSO_DRAIN_DELAY", value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    pub(crate) drain_delay: Duration,

    /// How long calls then have to finish before the server exits
    #[arg(long, env = "SAIDSO_DRAIN_TIMEOUT", value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub(crate) drain_timeout: Duration,

    /// How to write logs [default: text on a terminal, otherwise json]
    #[arg(long, env = "SAIDSO_LOG_FORMAT", value_name = "FORMAT")]
    pub(crate) log_format: Option<LogFormat>,

    /// error, warn, info, or debug to log successful calls too
    #[arg(long, env = "SAIDSO_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    pub(crate) log_level: tracing::Level,

    /// Send traces to this OpenTelemetry collector, by OTLP over gRPC
    #[arg(long, env = "OTEL_EXPORTER_OTLP_ENDPOINT", value_name = "URL")]
    pub(crate) otlp_endpoint: Option<String>,

    #[command(flatten)]
    pub(crate) security: Security,

    #[command(flatten)]
    pub(crate) limits: Limits,
}

impl ServerArgs {
    /// Whether a client must bring a token or speak TLS.
    pub fn needs_credentials(&self) -> bool {
        self.security.token_file.is_some() || self.security.tls_cert.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Security (files are reloaded when they change)")]
pub(crate) struct Security {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "SAIDSO_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, env = "SAIDSO_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Require a client certificate from one of these PEM authorities
    #[arg(long, env = "SAIDSO_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub tls_client_ca: Option<PathBuf>,

    /// Require a bearer token from this file. Each line is TOKEN, or NAME TOKEN [QUOTA%]
    #[arg(long, env = "SAIDSO_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// A service mesh authenticates every caller, so serve any address without doing so here
    #[arg(long, env = "SAIDSO_MESH_AUTHENTICATES", value_parser = BoolishValueParser::new())]
    pub mesh_authenticates: bool,
}

impl Security {
    pub fn authenticates(&self) -> bool {
        self.token_file.is_some() || self.tls_client_ca.is_some() || self.mesh_authenticates
    }
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The size of one message, and so of the audio in one call
    #[arg(long, env = "SAIDSO_MAX_MESSAGE_BYTES", value_name = "N", default_value_t = 64 << 20, value_parser = count())]
    pub max_message_bytes: usize,

    /// The characters in one term
    #[arg(long, env = "SAIDSO_MAX_TERM_CHARS", value_name = "N", default_value_t = 200, value_parser = count())]
    pub max_term_chars: usize,

    /// Open streams
    #[arg(long, env = "SAIDSO_MAX_STREAMS", value_name = "N", default_value_t = 2000, value_parser = count())]
    pub max_streams: usize,

    /// Unary calls in progress
    #[arg(long, env = "SAIDSO_MAX_CALLS", value_name = "N", default_value_t = 512, value_parser = count())]
    pub max_calls: usize,

    /// Open connections
    #[arg(long, env = "SAIDSO_MAX_CONNECTIONS", value_name = "N", default_value_t = 8192, value_parser = count())]
    pub max_connections: usize,

    /// Memory for all calls' messages and audio histories together
    #[arg(long, env = "SAIDSO_MAX_BUFFER_MIB", value_name = "MIB", default_value_t = 5120, value_parser = count())]
    pub max_buffer_mib: usize,

    /// The share of the streams, calls and buffer memory that one authenticated client may hold
    #[arg(
        long,
        env = "SAIDSO_CLIENT_QUOTA",
        value_name = "PERCENT",
        default_value_t = 80,
        value_parser = clap::value_parser!(u8).range(1..=100)
    )]
    pub client_quota: u8,

    /// How long a call may send nothing, or a stream read nothing
    #[arg(long, env = "SAIDSO_IDLE_TIMEOUT", value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub idle_timeout: Duration,
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}

/// Parses a flag that is given in seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds @ 0.0..=1e9) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds, such as 30 or 0.5".into()),
    }
}
