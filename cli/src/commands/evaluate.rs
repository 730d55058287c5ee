//! The subcommands of `saidso evaluate`.

mod reliability;
mod search;

#[derive(clap::Subcommand)]
pub enum Command {
    Reliability(reliability::Args),
    Search(search::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Reliability(args) => reliability::run(args),
            Self::Search(args) => search::run(args),
        }
    }
}
