use std::io::{self, Write};

use clap::CommandFactory;

const EXAMPLES: &str = "\
Examples:
  saidso completions bash > ~/.local/share/bash-completion/completions/saidso
  saidso completions zsh > ~/.zfunc/_saidso
  saidso completions fish > ~/.config/fish/completions/saidso.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics if it cannot write, so it is kept away from pipes.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "saidso", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
