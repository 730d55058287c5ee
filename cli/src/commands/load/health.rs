//! Times health checks from a thread that the load cannot delay.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::{Report, runtime};

const INTERVAL: Duration = Duration::from_millis(100);
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Prober {
    running: mpsc::Sender<()>,
    /// Gives the time of each check that was answered, and the number that were not.
    thread: JoinHandle<(Vec<Duration>, usize)>,
}

impl Prober {
    pub fn start(url: String) -> Result<Self> {
        let endpoint = Endpoint::from_shared(url).context("--admin is not a URL")?;
        let endpoint = endpoint.connect_timeout(TIMEOUT).timeout(TIMEOUT);
        let (runtime, (running, stopped)) = (runtime()?, mpsc::channel());
        // Like a kubelet, it connects anew for each check.
        let check = async move || {
            let started = Instant::now();
            HealthClient::new(endpoint.connect().await?).check(HealthCheckRequest::default()).await?;
            anyhow::Ok(started.elapsed())
        };
        runtime.block_on(check()).context("cannot check health at --admin, which must start with http://")?;
        let thread = thread::spawn(move || {
            let (mut times, mut failures) = (Vec::new(), 0);
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                match runtime.block_on(check()) {
                    Ok(time) => times.push(time),
                    Err(_) => failures += 1,
                }
            }
            (times, failures)
        });
        Ok(Self { running, thread })
    }

    pub fn stop(self, report: &mut Report) {
        drop(self.running);
        let (times, failures) = self.thread.join().expect("a check returns its error");
        report.count("health_failures", failures);
        report.latencies("health", times);
    }
}
