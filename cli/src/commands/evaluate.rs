//! The subcommands of `saidso evaluate`.

mod reliability;
mod search;
mod verification;

#[derive(clap::Subcommand)]
pub enum Command {
    Reliability(reliability::Args),
    Verification(verification::Args),
    Search(search::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Reliability(args) => reliability::run(args),
            Self::Verification(args) => verification::run(args),
            Self::Search(args) => search::run(args),
        }
    }
}
