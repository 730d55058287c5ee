//! One module for each subcommand, with its `Args` and its `run`.

mod completions;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Completions(args) => completions::run(args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
