//! One module for each subcommand.

mod completions;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Completions(command) => command.run(),
        }
    }
}
