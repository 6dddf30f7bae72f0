//! The commands of whoever runs a server.

use std::path::PathBuf;

use anyhow::Context;
use service::{Location, operator};

#[derive(clap::Subcommand)]
pub enum Operate {
    /// Add episodes that `process` made to a server's library, and print their ids
    #[command(after_help = "Example:\n  megovista import episodes/* --collection Kitchens --data /srv/megovista")]
    Import {
        /// Each is copied, and stays as it is
        #[arg(required = true, value_name = "EPISODE")]
        episodes: Vec<PathBuf>,
        /// It is made if there is none [default: the oldest]
        #[arg(long, value_name = "NAME")]
        collection: Option<String>,
        #[command(flatten)]
        location: Location,
    },
    /// Print a new link that signs the owner in; earlier ones stop working
    #[command(after_help = "Example:\n  megovista sign-in-link --data /srv/megovista")]
    SignInLink(Location),
    /// Print a new API token of the owner's
    #[command(after_help = "Example:\n  megovista token prometheus --data /srv/megovista")]
    Token {
        /// What it is for, as the account page will list it
        label: String,
        #[command(flatten)]
        location: Location,
    },
    /// Copy a server's catalogue and files into a new folder, while it runs or not
    #[command(after_help = "Example:\n  megovista backup /mnt/backups/monday --data /srv/megovista")]
    Backup {
        out: PathBuf,
        #[command(flatten)]
        location: Location,
    },
    /// Fill a new data folder, or an empty database and store, from a backup
    #[command(after_help = "Example:\n  megovista restore /mnt/backups/monday --data /srv/megovista")]
    Restore {
        backup: PathBuf,
        #[command(flatten)]
        location: Location,
    },
    /// What the server runs to tell whether it has a recording already
    #[command(hide = true)]
    Fingerprint { recording: PathBuf },
}

impl Operate {
    pub fn run(self) -> anyhow::Result<()> {
        service::block_on(async {
            match self {
                Self::Import { episodes, collection, location } => {
                    let importer = operator::Importer::new(&location, collection.as_deref()).await?;
                    for folder in episodes {
                        let id = importer.import(&folder).await;
                        println!("{}", id.with_context(|| format!("cannot import {}", folder.display()))?);
                    }
                }
                Self::SignInLink(location) => println!("{}", operator::sign_in_link(&location).await?),
                Self::Token { label, location } => println!("{}", operator::token(&location, label).await?),
                Self::Backup { out, location } => {
                    let episodes = operator::back_up(&location, &out).await?;
                    println!("Backed up to {}. Episodes with a result: {episodes}.", out.display());
                }
                Self::Restore { backup, location } => {
                    operator::restore(&location, &backup).await?;
                    println!("Restored {}.", backup.display());
                }
                Self::Fingerprint { recording } => println!("{}", service::fingerprint(&recording)?),
            }
            Ok(())
        })
    }
}
