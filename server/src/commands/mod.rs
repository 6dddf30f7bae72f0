//! One module for each subcommand.

mod check;
mod completions;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Check),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Check(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
