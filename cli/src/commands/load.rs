//! Puts a verifier under a load of known size, and reports what came back.

mod abandon;
mod calls;
mod health;
mod report;
mod script;
mod streams;
mod tape;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use saidso_proto::v1;
use saidso_service::client::ClientArgs;
use saidso_verifier_svc::client::{Replicas, get_info};
use saidso_verifier_svc::convert;
use tokio::runtime::{Builder, Runtime};

use self::health::Prober;
use self::report::Report;
use self::tape::Tape;
use crate::output::OutputArgs;

const EXAMPLES: &str = "\
Examples:
  saidso load streams --server 127.0.0.1:50051 --streams 1000 --every 120 --duration 120
  saidso load streams --server 127.0.0.1:50051 --streams 10 --every 3600 --duration 36000 --speed 10000 --chunk 1
  saidso load calls --server 127.0.0.1:50051 --rate 50 --admin http://127.0.0.1:9051
  saidso load abandon --server 127.0.0.1:50051 --streams 10000";

/// Put your own verifier under load, and report throughput, latency and anything lost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    scenario: Scenario,
}

#[derive(clap::Subcommand)]
enum Scenario {
    Streams(streams::Args),
    Calls(calls::Args),
    Abandon(abandon::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.scenario {
        Scenario::Streams(args) => streams::run(&args),
        Scenario::Calls(args) => calls::run(&args),
        Scenario::Abandon(args) => abandon::run(&args),
    }
}

/// What every scenario is told.
#[derive(clap::Args)]
struct Target {
    /// Take speech and terms from the first ten minutes of this trial list [default: the sample call]
    #[arg(long, value_name = "TRIALS.tsv")]
    trials: Option<PathBuf>,

    /// A model or pack that the server offers [default: its first]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// Connections to each server
    #[arg(long, value_name = "N", default_value = "4")]
    connections: NonZeroUsize,

    /// Also time a health check on this admin port, ten times a second
    #[arg(long, value_name = "URL")]
    admin: Option<String>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    client: ClientArgs,
}

/// What a scenario works with.
struct Bench {
    tape: Tape,
    config: v1::VerificationConfig,
    /// The seconds of audio that must follow a hypothesis before the server can judge it.
    longest_wait: f64,
}

impl Target {
    /// Runs `scenario` between the checks before it and the report after it.
    fn measure(&self, scenario: impl FnOnce(&Bench) -> Result<Report>) -> Result<()> {
        let rows = self.output.rows(&["measure", "value"])?;
        let bench = self.prepare()?;
        let prober = self.admin.clone().map(Prober::start).transpose()?;
        let mut report = scenario(&bench)?;
        if let Some(prober) = prober {
            prober.stop(&mut report);
        }
        report.write(rows)
    }

    fn prepare(&self) -> Result<Bench> {
        let info = runtime()?.block_on(get_info(&self.client))?;
        let tape = self.trials.as_deref().map_or_else(Tape::sample, Tape::from_trials)?;
        let config = v1::VerificationConfig {
            encoding: v1::AudioEncoding::Linear16.into(),
            sample_rate_hertz: saidso_audio::SAMPLE_RATE,
            audio_channel_count: 1,
            language: tape.language.clone().unwrap_or_default(),
            model: self.model.clone().unwrap_or_default(),
            ..Default::default()
        };
        Ok(Bench { tape, config, longest_wait: info.longest_wait.map_or(0.0, convert::seconds) })
    }

    /// Needs a runtime, and lasts no longer than it.
    fn replicas(&self) -> Result<Replicas> {
        let servers =
            self.client.server.iter().cycle().take(self.client.server.len() * self.connections.get());
        Replicas::new(&ClientArgs { server: servers.cloned().collect(), ..self.client.clone() })
    }
}

/// One thread, so that a server on the same machine keeps the other cores.
fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.001..=1e6).contains(number))
        .ok_or("expected a number from 0.001 to 1000000")
}
