//! Writes training examples to standard output until it is closed.

use std::io::Write;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use rayon::prelude::*;
use studio::dice::Dice;
use studio::examples::{self, Studio};
use studio::limb::Anatomy;
use studio::textures::Textures;

#[derive(Clone, Copy, ValueEnum)]
enum Network {
    Landmarks,
    Palm,
}

#[derive(Parser)]
struct Arguments {
    network: Network,
    /// The same seed gives the same examples, on any number of threads
    #[arg(long)]
    seed: u32,
    /// For the landmark network: more windows on what only looks like a right hand
    #[arg(long)]
    impostors: bool,
    /// Photographs for walls and things
    photographs: Vec<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    const BATCH: u64 = 32;
    let arguments = Arguments::parse();
    let model = hands::model::built_in();
    let studio =
        Studio { anatomy: Anatomy::new(&model), textures: Textures::with_photographs(&arguments.photographs)? };
    let draw = |dice: &mut Dice| match arguments.network {
        Network::Landmarks => examples::crop(&studio, arguments.impostors, dice),
        Network::Palm => examples::tile(&studio, dice),
    };
    let mut first = u64::from(arguments.seed) << 32;
    loop {
        let batch: Vec<Vec<u8>> =
            (first..first + BATCH).into_par_iter().map(|seed| draw(&mut Dice::new(seed))).collect();
        if std::io::stdout().write_all(&batch.concat()).is_err() {
            return Ok(());
        }
        first += BATCH;
    }
}
