//! The `megovista` command: argument parsing and wiring only.

mod commands;
mod terminal;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

/// The wearer's head and hands, in metres, from a head-worn multi-camera recording.
#[derive(Parser)]
#[command(name = "megovista", version)]
struct Arguments {
    /// How many threads compute at once; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, NonZeroUsize::get)).build_global()?;
    arguments.command.run()
}
