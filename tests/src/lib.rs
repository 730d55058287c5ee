//! Runs the real binaries for the tests in `tests/`.
//!
//! `cargo test --workspace` builds them first. Set `SAIDSO_BIN` to test another folder's.

mod server;
pub mod takes;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use server::{Server, http};

/// Only a hang should reach this, even on a busy machine that has the weights to download.
pub const PATIENCE: Duration = Duration::from_secs(240);

static BINARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("SAIDSO_BIN").map(PathBuf::from).unwrap_or_else(|| {
        let cargo =
            Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output();
        let about: serde_json::Value =
            serde_json::from_slice(&cargo.expect("cargo runs").stdout).expect("JSON");
        let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
        Path::new(about["target_directory"].as_str().expect("a target folder")).join(profile)
    })
});

/// A program, with a subcommand if any, that sees none of the user's settings but the cache.
pub fn command(program: &str) -> Command {
    let mut words = program.split(' ');
    let path = BINARIES.join(words.next().unwrap_or_default()).with_extension(env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} is missing: run `cargo test --workspace`", path.display());
    let mut command = Command::new(path);
    command.args(words);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if (name.starts_with("SAIDSO_") || name.starts_with("OTEL_")) && name != "SAIDSO_CACHE" {
            command.env_remove(name);
        }
    }
    command
}

/// A file of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// One of the synthetic clips that `audio/make.py` lists.
pub fn clip(name: &str) -> PathBuf {
    repository(&format!("tests/audio/{name}.flac"))
}

/// Polls until `check` gives a value.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
