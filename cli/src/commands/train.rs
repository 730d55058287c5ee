//! The subcommands of `saidso train`.

mod calibration;
mod keywords;
mod reliability;

#[derive(clap::Subcommand)]
pub enum Command {
    Calibration(calibration::Args),
    Keywords(keywords::Args),
    Reliability(reliability::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Calibration(args) => calibration::run(args),
            Self::Keywords(args) => keywords::run(args),
            Self::Reliability(args) => reliability::run(args),
        }
    }
}
