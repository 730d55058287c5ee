//! Unary calls at a fixed rate, whether or not the server keeps up.

use std::time::Duration;

use anyhow::Result;
use saidso_proto::v1;
use saidso_service::client::{explain, resending};
use saidso_verifier_svc::client::VerifierClient;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tonic::{Code, Status};

use super::tape::{self, Claim, Clip};
use super::{Bench, Report, Target, positive, runtime};

/// The audio that goes with a term, on each side of it.
const CONTEXT_SECONDS: f64 = 2.0;

/// Send Verify calls at a fixed rate, each with one term and two seconds on each side of it
#[derive(clap::Args)]
pub struct Args {
    /// Calls a second
    #[arg(long, value_name = "N", default_value_t = 10.0, value_parser = positive)]
    rate: f64,

    /// How long to go on sending
    #[arg(long, value_name = "SECONDS", default_value_t = 20.0, value_parser = positive)]
    duration: f64,

    /// The deadline of each call
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, value_parser = positive)]
    deadline: f64,

    #[command(flatten)]
    target: Target,
}

#[derive(Default)]
struct Tally {
    answered: Vec<Duration>,
    refused: Vec<Duration>,
    late: usize,
    faults: Vec<Status>,
}

pub fn run(args: &Args) -> Result<()> {
    args.target.measure(|bench| {
        let started = Instant::now();
        let tally = runtime()?.block_on(send_all(args, bench))?;
        // The last call goes out one interval before the end, and may be answered sooner than that.
        let seconds = started.elapsed().as_secs_f64().max(args.duration);
        let mut report = Report::default();
        report.number("seconds", seconds);
        report.count("answered", tally.answered.len());
        report.count("refused", tally.refused.len());
        report.count("late", tally.late);
        report.count("failed", tally.faults.len());
        report.number("answered_per_second", tally.answered.len() as f64 / seconds);
        report.latencies("latency", tally.answered);
        report.latencies("refusal", tally.refused);
        report.fault =
            tally.faults.into_iter().next().map(|status| explain(status).context("some calls failed"));
        Ok(report)
    })
}

async fn send_all(args: &Args, bench: &Bench) -> Result<Tally> {
    let replicas = args.target.replicas()?;
    let claims = bench.tape.clips.iter().flat_map(|clip| clip.claims.iter().map(move |claim| (clip, claim)));
    let (mut calls, mut tally, started) = (JoinSet::new(), Tally::default(), Instant::now());
    for (number, (clip, claim)) in (0..(args.rate * args.duration).ceil() as u64).zip(claims.cycle()) {
        let due = started + Duration::from_secs_f64(number as f64 / args.rate);
        sleep_until(due).await;
        let deadline = Duration::from_secs_f64(args.deadline);
        calls.spawn(call(replicas.next(), excerpt(bench, clip, claim), due, deadline));
        while let Some(ended) = calls.try_join_next() {
            tally.add(ended?);
        }
    }
    calls.join_all().await.into_iter().for_each(|ended| tally.add(ended));
    Ok(tally)
}

fn excerpt(bench: &Bench, clip: &Clip, claim: &Claim) -> v1::VerifyRequest {
    let [from, to] = [claim.span.start - CONTEXT_SECONDS, claim.span.end + CONTEXT_SECONDS]
        .map(|time| tape::bytes(time).min(clip.audio.len()));
    v1::VerifyRequest {
        config: Some(bench.config.clone()),
        audio: clip.audio.slice(from.min(to)..to),
        hypotheses: vec![claim.shifted(-tape::seconds(from)).into_hypothesis(String::new())],
    }
}

async fn call(
    client: VerifierClient,
    message: v1::VerifyRequest,
    due: Instant,
    deadline: Duration,
) -> (Result<(), Status>, Duration) {
    let send = || async {
        let mut request = tonic::Request::new(message.clone());
        request.set_timeout(deadline);
        client.clone().verify(request).await
    };
    let outcome = resending(send).await.and_then(|response| {
        let failure = response.verdicts.into_iter().find_map(|verdict| verdict.failure);
        failure.map_or(Ok(()), |failure| Err(Status::invalid_argument(failure.message)))
    });
    (outcome, due.elapsed())
}

impl Tally {
    fn add(&mut self, (outcome, took): (Result<(), Status>, Duration)) {
        match outcome {
            Ok(()) => self.answered.push(took),
            Err(status) => match status.code() {
                Code::ResourceExhausted => self.refused.push(took),
                // tonic's client calls its own timeout a cancellation.
                Code::DeadlineExceeded | Code::Cancelled => self.late += 1,
                _ => self.faults.push(status),
            },
        }
    }
}
