//! A server process on free loopback ports.

use std::net::SocketAddr;
use std::process::{Child, Command, ExitStatus};

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{command, eventually};

/// Killed when dropped.
pub struct Server {
    process: Child,
    output: NamedTempFile,
    address: SocketAddr,
    admin: SocketAddr,
}

/// A client that returns responses of any status.
pub fn http() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent()
}

impl Server {
    /// Runs a program such as `saidso serve` or `verifier-svc`, and waits until it is ready.
    pub fn start(program: &str, flags: &[&str]) -> Self {
        let mut server = Self::spawn(program, flags);
        server.wait_for_log("ready");
        server
    }

    /// Waits only until the ports are bound.
    pub fn spawn(program: &str, flags: &[&str]) -> Self {
        let output = NamedTempFile::new().expect("a temporary file");
        let file = || output.as_file().try_clone().expect("another handle");
        let any_port = SocketAddr::from(([127, 0, 0, 1], 0));
        let process = command(program)
            .args(flags)
            .envs(["SAIDSO_LISTEN", "SAIDSO_ADMIN_LISTEN"].map(|name| (name, any_port.to_string())))
            .stdout(file())
            .stderr(file())
            .spawn();
        let mut server =
            Self { process: process.expect("it runs"), output, address: any_port, admin: any_port };
        let line = server.wait_for_log("starting");
        [server.address, server.admin] =
            ["address", "admin"].map(|key| line[key].as_str().and_then(|text| text.parse().ok()).expect(key));
        server
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn admin_url(&self) -> String {
        format!("http://{}", self.admin)
    }

    /// The status and body of a path on the admin port.
    pub fn admin(&self, path: &str) -> (u16, String) {
        let mut response = http().get(self.admin_url() + path).call().expect("the admin port answers");
        (response.status().as_u16(), response.body_mut().read_to_string().expect("text"))
    }

    /// The sum of the series that start with `series`, such as `saidso_in_use{resource="streams"}`.
    pub fn metric(&self, series: &str) -> f64 {
        let (_, text) = self.admin("/metrics");
        let lines = text.lines().filter(|line| line.starts_with(series));
        lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
    }

    pub fn wait_for_metric(&self, series: &str, holds: impl Fn(f64) -> bool) {
        eventually(series, || holds(self.metric(series)).then_some(()));
    }

    /// Standard output and standard error so far.
    pub fn output(&self) -> String {
        std::fs::read_to_string(self.output.path()).expect("the output is text")
    }

    /// The first log line with this message.
    pub fn wait_for_log(&mut self, message: &str) -> Value {
        eventually(message, || {
            let (exited, output) = (self.process.try_wait().expect("our child"), self.output());
            let mut lines = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            let found = lines.find(|line| line["message"] == message);
            assert!(found.is_some() || exited.is_none(), "the server exited before {message:?}:\n{output}");
            found
        })
    }

    /// The most memory that the process has held, where the system says.
    pub fn peak_memory_bytes(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
        Some(kibibytes.trim().parse::<u64>().ok()? << 10)
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        let sent = Command::new("sh").args(["-c", &format!("kill -TERM {}", self.process.id())]).status();
        assert!(sent.expect("a shell").success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.process.try_wait().expect("our child"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
