//! One module for each subcommand, with its `Args` and its `run`.

mod audit;
mod completions;
mod demo;
mod evaluate;
mod load;
mod search;
mod serve;
mod strength;
mod train;
mod verify;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Serve(serve::Args),
    Verify(verify::Args),
    Search(search::Args),
    Strength(strength::Args),
    Audit(audit::Args),
    /// Train a model on your own data
    #[command(subcommand)]
    Train(train::Command),
    /// Measure accuracy on labelled data
    #[command(subcommand)]
    Evaluate(evaluate::Command),
    Load(load::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Load(args) => load::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Search(args) => search::run(args),
            Self::Strength(args) => strength::run(args),
            Self::Audit(args) => audit::run(args),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Completions(args) => completions::run(args),
        }
    }
}
