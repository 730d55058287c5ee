//! The subcommands of `saidso train`.

mod reliability;

#[derive(clap::Subcommand)]
pub enum Command {
    Reliability(reliability::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Reliability(args) => reliability::run(args),
        }
    }
}
