//! Times every command and scores every case. With `--held`, checks only the figures that CI holds.

mod context;
mod figures;
mod longer;
mod sections;
mod tables;
mod timing;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Run only these sections
    sections: Vec<String>,
    /// Leave out long runs, and fail unless every figure in tests/bench/held holds
    #[arg(long)]
    held: bool,
    /// The folder with the reference recordings (data/) and their scorers (tools/)
    #[arg(long, default_value = "../shared")]
    reference: PathBuf,
    /// A Python that has the peers' packages, to time them in the same run
    #[arg(long, value_name = "PYTHON")]
    peers: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let names: Vec<&str> = sections::ALL.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = arguments.sections.iter().find(|name| !names.contains(&name.as_str())) {
        anyhow::bail!("there is no section {unknown}; there are {}", names.join(", "));
    }
    let mut bench = context::Bench::new(&arguments.reference, !arguments.held, arguments.peers)?;
    let mut broken = Vec::new();
    for (name, run) in sections::ALL {
        let held = e2e::in_checkout(&format!("tests/bench/held/{name}.txt"));
        let chosen = arguments.sections.is_empty() || arguments.sections.iter().any(|chosen| chosen == name);
        if chosen && (held.exists() || !arguments.held) {
            println!("\n## {name}");
            run(&mut bench)?;
            let figures = bench.take_figures();
            if held.exists() {
                broken.extend(figures.broken(&std::fs::read_to_string(held)?)?);
            }
        }
    }
    anyhow::ensure!(broken.is_empty(), "figures that no longer hold:\n  {}", broken.join("\n  "));
    Ok(())
}
