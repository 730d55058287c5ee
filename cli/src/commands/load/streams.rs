//! Many live streams, each of which resumes when it breaks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use saidso_proto::v1;
use saidso_proto::v1::streaming_verify_request::Request;
use saidso_proto::v1::streaming_verify_response::Response;
use saidso_service::client::explain;
use saidso_verifier_svc::client::Replicas;
use tokio::time::{Instant, sleep_until, timeout};

use super::script::{Rhythm, Script};
use super::{Bench, Report, Target, positive, runtime};

/// Hold streams open, and check that each hypothesis gets exactly one verdict
#[derive(clap::Args)]
pub struct Args {
    /// Streams at once
    #[arg(long, value_name = "N", default_value_t = 100)]
    streams: u32,

    /// The audio in each stream
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = positive)]
    duration: f64,

    /// The audio from one hypothesis of a stream to its next
    #[arg(long, value_name = "SECONDS", default_value_t = 120.0, value_parser = positive)]
    every: f64,

    /// How many times faster than real time to send
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = positive)]
    speed: f64,

    /// The audio in each message
    #[arg(long, value_name = "SECONDS", default_value_t = 0.1, value_parser = positive)]
    chunk: f64,

    /// End an utterance after each clip, as a recogniser with endpointing would
    #[arg(long)]
    utterances: bool,

    /// How late a stream may finish before it counts as failed
    #[arg(long, value_name = "SECONDS", default_value_t = 300.0, value_parser = positive)]
    patience: f64,

    #[command(flatten)]
    target: Target,
}

#[derive(Default)]
struct Tally {
    /// When each hypothesis without a verdict was due, by its stream and id.
    unanswered: HashMap<(u32, String), Instant>,
    hypotheses: usize,
    latencies: Vec<Duration>,
    error_verdicts: usize,
    repeated: usize,
    resumptions: usize,
    faults: Vec<anyhow::Error>,
    audio_seconds: f64,
}

pub fn run(args: &Args) -> Result<()> {
    args.target.measure(|bench| {
        let (tally, started) = (RefCell::default(), Instant::now());
        runtime()?.block_on(async {
            let replicas = args.target.replicas()?;
            join_all((0..args.streams).map(|number| play(args, bench, &replicas, number, &tally))).await;
            anyhow::Ok(())
        })?;
        Ok(tally.into_inner().into_report(args.streams, started.elapsed().as_secs_f64()))
    })
}

async fn play(args: &Args, bench: &Bench, replicas: &Replicas, number: u32, tally: &RefCell<Tally>) {
    let rhythm = Rhythm {
        chunk: args.chunk,
        every: args.every,
        wait: (!args.utterances).then_some(bench.longest_wait),
    };
    let script = Script::new(&bench.tape, rhythm).take_while(|(time, _)| *time <= args.duration);
    let (started, offset) = (Instant::now(), rand::random_range(0.0..args.chunk));
    let input = stream::iter(script).then(async |(time, request)| {
        // Latency counts from when a message was due, so that pushback cannot hide it.
        let due = started + Duration::from_secs_f64((offset + time) / args.speed);
        if due > Instant::now() {
            sleep_until(due).await;
        }
        tally.borrow_mut().sent(number, &request, due);
        request
    });
    let config = v1::StreamingConfig { config: Some(bench.config.clone()), ..Default::default() };
    let call = replicas.stream(config, input, |response| tally.borrow_mut().received(number, response));
    let ended = timeout(Duration::from_secs_f64(args.duration / args.speed + args.patience), call).await;
    let mut tally = tally.borrow_mut();
    match ended {
        Ok(Ok(resumptions)) => tally.resumptions += resumptions as usize,
        Ok(Err(status)) => tally.faults.push(explain(status)),
        Err(_) => tally.faults.push(anyhow::anyhow!("a stream was over {} s late", args.patience)),
    }
}

impl Tally {
    fn sent(&mut self, stream: u32, request: &Request, due: Instant) {
        match request {
            Request::Audio(bytes) => self.audio_seconds += super::tape::seconds(bytes.len()),
            Request::Hypothesis(hypothesis) => {
                self.hypotheses += 1;
                self.unanswered.insert((stream, hypothesis.id.clone()), due);
            }
            _ => {}
        }
    }

    fn received(&mut self, stream: u32, response: Response) {
        let Response::Verdict(verdict) = response else { return };
        self.error_verdicts += usize::from(verdict.failure.is_some());
        match self.unanswered.remove(&(stream, verdict.id)) {
            Some(due) => self.latencies.push(due.elapsed()),
            None => self.repeated += 1,
        }
    }

    fn into_report(self, streams: u32, seconds: f64) -> Report {
        let mut report = Report::default();
        report.count("streams", streams as usize);
        report.count("failed_streams", self.faults.len());
        report.count("resumptions", self.resumptions);
        report.number("seconds", seconds);
        report.number("audio_hours", self.audio_seconds / 3600.0);
        report.count("hypotheses", self.hypotheses);
        report.count("verdicts", self.latencies.len());
        report.count("error_verdicts", self.error_verdicts);
        report.count("lost", self.unanswered.len());
        report.count("repeated", self.repeated);
        report.number("verdicts_per_second", self.latencies.len() as f64 / seconds);
        report.latencies("latency", self.latencies);
        report.fault = self.faults.into_iter().next().map(|fault| fault.context("not every stream finished"));
        report
    }
}
