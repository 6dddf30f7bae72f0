//! Seeded damage to a sound input, for the parsers' tests.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

const PIECES: &str =
    ",|;|\t| |\n|\r|\"|#|-|.|:|[|]|{|}|0|9|e|1e308|1e-320|-1|99999999999999999999|NaN|null|é|\u{feff}|&a|*a|\0\0\0\0";

/// Calls `test` on `sound` with up to four stretches of it replaced, in many ways.
pub fn mutations(sound: &[u8], test: impl Fn(&[u8]) -> TestCaseResult) {
    let known = select(PIECES.split('|').map(|piece| piece.as_bytes().to_vec()).collect::<Vec<_>>());
    let piece = prop_oneof![known, prop::collection::vec(any::<u8>(), 0..4), Just(vec![0xff; 4])];
    let edits = prop::collection::vec((any::<Index>(), prop::option::of(0..12usize), piece), 1..5);
    let config = Config { cases: 1000, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = sound.to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len() + 1);
            // Binary formats get further where lengths stay as they are.
            bytes.splice(start..bytes.len().min(start + removed.unwrap_or(piece.len())), piece);
        }
        test(&bytes)
    });
    outcome.unwrap();
}

/// A file with `bytes` that goes when the guard does.
pub fn file(name: &str, bytes: &[u8]) -> (tempfile::TempDir, crate::files::Entry) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let entry =
        crate::files::Entry { path: folder.path().join(name), name: name.into(), kind: crate::files::Kind::Table };
    (folder, entry)
}
