//! MANO, HaMeR and WiLoR through their real loading paths, on stand-ins of the same layout.

use std::process::Command;

use episode::Episode;
use shared::hand::{Joints, Side};
use tempfile::tempdir;

use crate::take::Take;
use crate::{in_checkout, megovista, refuse, succeed};

#[test]
fn the_paper_s_models_take_the_place_of_ours_and_wrong_files_are_explained() {
    let folder = tempdir().unwrap();
    let [script, hand] = ["tests/e2e/src/cli/paper_models.py", "models/converted/hand.json"].map(in_checkout);
    succeed(Command::new("python").arg("-B").arg(script).arg(hand).arg(folder.path()));
    Take::first(12).keep_as(folder.path().join("short"));
    let process = |options: &str| {
        let mut command = megovista();
        command.current_dir(&folder).args("process short --out out".split(' ')).args(options.split_whitespace());
        command
    };
    let right_hand = |options: &str| -> (String, Joints) {
        succeed(&mut process(options));
        let episode = Episode::open(&folder.path().join("out")).unwrap();
        let hand = episode.piece(0).unwrap()[5].hands[Side::Right as usize]
            .unwrap_or_else(|| panic!("no hand with {options}"));
        let joints = episode.hands().unwrap()[Side::Right as usize].posed_joints(&hand.pose);
        (episode.manifest.hand.model, joints)
    };
    let apart_m = |a: &Joints, b: &Joints| a.iter().zip(b).map(|(a, b)| (a - b).norm()).sum::<f64>() / a.len() as f64;

    let [own, mano] = ["", "--mano MANO_RIGHT.pkl"].map(right_hand);
    assert_eq!((own.0.as_str(), mano.0.as_str()), ("MEgoVista hand 1", "MANO"));
    assert!(apart_m(&own.1, &mano.1) < 0.008, "{}", apart_m(&own.1, &mano.1));
    // The two stand-ins give one flat hand in two encodings, and it is not the grip in the pictures.
    let [hamer, wilor] =
        ["hamer", "wilor"].map(|name| right_hand(&format!("--mano MANO_RIGHT.pkl --hand-network {name}.onnx")).1);
    assert!(
        apart_m(&hamer, &wilor) < 1e-4 && (0.008..0.08).contains(&apart_m(&hamer, &mano.1)),
        "{}",
        apart_m(&hamer, &mano.1)
    );

    for (options, named) in [
        ("--mano MANO_LEFT.pkl", "MANO_LEFT.pkl cannot be read as MANO: it is a left hand"),
        ("--mano hamer.onnx", "hamer.onnx cannot be read as MANO"),
        ("--hand-network hamer.onnx", "--mano"),
        ("--mano MANO_RIGHT.pkl --hand-network other.onnx", "`pixels` [1, 3, 256, 256]"),
    ] {
        let said = refuse(&mut process(options));
        assert!(said.contains(named), "{said}");
    }
}
