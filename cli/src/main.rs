//! The `saidso` command.

use clap::Parser;

/// Verifies keyword hits in speech, and predicts how reliably a term will be found.
#[derive(Parser)]
#[command(name = "saidso", version)]
struct Cli {}

fn main() {
    Cli::parse();
}
