//! The subcommands of `saidso train`.

mod keywords;
mod reliability;

#[derive(clap::Subcommand)]
pub enum Command {
    Keywords(keywords::Args),
    Reliability(reliability::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Keywords(args) => keywords::run(args),
            Self::Reliability(args) => reliability::run(args),
        }
    }
}
