//! The `saidso` command.

mod commands;
mod hits;
mod keyword_list;
mod output;
mod parallel;
mod predictor;
mod progress;
mod recordings;
mod reliability;
mod report;
mod sample;
mod scorer;
mod verifier;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// It asks for huge pages, which halve a model's start-up and speed every pass over its weights.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  saidso demo
  saidso verify call.wav --term refund --start 8.1 --end 8.7
  saidso verify call.wav --hypotheses whisper.json --terms terms.txt
  saidso search calls/ --terms terms.txt
  saidso strength go computer \"hey computer\"";

/// Verifies keyword hits in speech, and predicts how reliably a term will be found.
#[derive(Parser)]
#[command(name = "saidso", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// A reader such as `head` has all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_options_clash() {
        super::Cli::command().debug_assert();
    }
}
