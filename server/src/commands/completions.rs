use clap::CommandFactory;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  megovista completions bash > ~/.local/share/bash-completion/completions/megovista")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "megovista", &mut std::io::stdout());
        Ok(())
    }
}
