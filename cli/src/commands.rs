//! One module for each subcommand, with its `Args` and its `run`.

mod completions;
mod evaluate;
mod search;
mod verify;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Verify(verify::Args),
    Search(search::Args),
    /// Measure accuracy on labelled data
    #[command(subcommand)]
    Evaluate(evaluate::Command),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Verify(args) => verify::run(args)?,
            Self::Search(args) => search::run(args)?,
            Self::Evaluate(command) => command.run()?,
            Self::Completions(args) => completions::run(args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
