//! One module for each subcommand.

mod check;
mod completions;
mod depth;
mod evaluate;
mod export;
mod frame;
mod models;
mod operate;
mod process;
mod serve;
mod upload;

#[derive(clap::Subcommand)]
pub enum Command {
    Process(process::Process),
    Check(check::Check),
    Depth(depth::Depth),
    Serve(serve::Serve),
    Worker(serve::Worker),
    Upload(upload::Upload),
    #[command(flatten)]
    Operate(operate::Operate),
    Export(export::Export),
    Evaluate(evaluate::Evaluate),
    Frame(frame::Frame),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Process(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Depth(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Worker(command) => command.run(),
            Self::Upload(command) => command.run(),
            Self::Operate(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Frame(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
