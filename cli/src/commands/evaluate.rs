//! The subcommands of `saidso evaluate`.

mod search;

#[derive(clap::Subcommand)]
pub enum Command {
    Search(search::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Search(args) => search::run(args),
        }
    }
}
