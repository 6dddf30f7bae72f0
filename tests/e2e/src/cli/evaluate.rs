//! `megovista evaluate` against a made-up motion-capture system, with errors and faults planted in it.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use nalgebra::{Point3, Vector3};
use serde_json::Value;
use shared::hand::{HandPose, Joints, Side};
use shared::pose::Pose;
use synthetic::Synthetic;
use tempfile::TempDir;

use crate::{megovista, refuse, succeed};

const FRAMES: usize = 480;

/// A system at 120 Hz, with a world of its own.
#[derive(Clone)]
struct Mocap {
    scene: Synthetic,
    marker_from_head: Pose,
    /// What its clock reads at the first frame.
    start_s: f64,
    drift: f64,
    /// Added to every joint.
    hand_shift: Vector3<f64>,
    /// Rows of the left hand, the right hand and the right index finger's marker.
    frozen: Range<usize>,
    spikes: Vec<usize>,
    far_marker: Range<usize>,
}

impl Mocap {
    fn exact() -> Self {
        let scene = Synthetic {
            name: "<b>tea".into(),
            rig: scene::example_rig([96, 80]),
            with_source: false,
            ..Synthetic::new(FRAMES)
        };
        let start_s = scene.stamp_ns(0) as f64 / 1e9;
        let hand_shift = Vector3::zeros();
        Self {
            scene,
            marker_from_head: Pose::identity(),
            start_s,
            drift: 0.0,
            hand_shift,
            frozen: 0..0,
            spikes: vec![],
            far_marker: 0..0,
        }
    }

    fn world() -> Pose {
        Pose::new(Vector3::new(2.0, -1.0, 0.3), Vector3::z() * 2.0)
    }

    fn joints(&self, side: Side, row: usize) -> Joints {
        let mesh = if side == Side::Left { self.scene.hand.clone().mirrored() } else { self.scene.hand.clone() };
        let pose_at = |row: usize| self.scene.hand_pose(side, row as f64 / 120.0);
        let fingers_row = if side == Side::Left && self.frozen.contains(&row) { self.frozen.start - 1 } else { row };
        let mut joints = mesh.posed_joints(&HandPose { fingers: pose_at(fingers_row).fingers, ..pose_at(row) });
        if side == Side::Right && self.spikes.contains(&row) {
            joints[12].z += 0.025;
        }
        joints.map(|joint| Self::world() * (joint + self.hand_shift))
    }

    /// A folder with `episode` and `truth`.
    fn write(&self) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        self.scene.write(&folder.path().join("episode")).unwrap();
        let xyz = |point: &Point3<f64>| format!("{:.7},{:.7},{:.7}", point.x, point.y, point.z);
        let columns: String = (0..21).map(|joint| format!(",x{joint},y{joint},z{joint}")).collect();
        let mut head = String::new();
        let mut hands = format!("time_s,side{columns}\n");
        let mut markers = "time_s,side,finger,x,y,z\n".to_owned();
        let mut board = "frame,camera,u,v,x,y,z\n".to_owned();
        for row in 0..2 * self.scene.frame_count {
            let time_s = self.start_s + row as f64 / 120.0 * (1.0 + self.drift);
            let world_from_head = self.scene.world_from_head(row as f64 / 120.0);
            let Pose { translation: at, rotation: turn } =
                Self::world() * world_from_head * self.marker_from_head.inverse();
            head += &format!("{time_s} {} {} {} {} {} {} {}\n", at.x, at.y, at.z, turn.i, turn.j, turn.k, turn.w);
            for side in Side::BOTH {
                hands +=
                    &format!("{time_s},{},{}\n", side.name(), self.joints(side, row).each_ref().map(xyz).join(","));
            }
            let stalk = Vector3::z() * if self.far_marker.contains(&row) { 0.05 } else { 0.015 };
            markers += &format!("{time_s},right,index,{}\n", xyz(&(self.joints(Side::Right, row)[8] + stalk)));
            let corner = Point3::new(0.1, 0.7, 1.0);
            if row.is_multiple_of(20) {
                let pixel = self.scene.rig.cameras[1].sees(&world_from_head.inverse_transform_point(&corner)).unwrap();
                board += &format!("{},1,{},{},{}\n", row / 2, pixel.x, pixel.y, xyz(&(Self::world() * corner)));
            }
        }
        fs::create_dir(folder.path().join("truth")).unwrap();
        for (name, text) in [("head.tum", head), ("hands.csv", hands), ("markers.csv", markers), ("board.csv", board)] {
            fs::write(folder.path().join("truth").join(name), text).unwrap();
        }
        folder
    }
}

fn evaluate(folder: &TempDir) -> Command {
    let mut command = megovista();
    command.current_dir(folder).args(["evaluate", "episode", "--truth", "truth"]);
    command
}

fn scored(command: &mut Command) -> Value {
    serde_json::from_str::<Value>(&succeed(command.arg("--json"))).unwrap()["episodes"][0].take()
}

#[track_caller]
fn assert_near(scored: &Value, path: &str, wanted: f64, within: f64) {
    let found = scored.pointer(path).and_then(Value::as_f64);
    assert!(found.is_some_and(|found| (found - wanted).abs() <= within), "{path} is {found:?}, and not {wanted}");
}

fn edit(path: &Path, change: impl Fn(&str) -> String) {
    fs::write(path, change(&fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn a_known_error_is_measured_and_each_miss_is_charged_the_placeholder() {
    let folder = Mocap { hand_shift: Vector3::new(0.003, 0.0, 0.004), ..Mocap::exact() }.write();
    let scored = scored(&mut evaluate(&folder));
    assert_eq!([&scored["clock_origin"], &scored["hand_eye_origin"]], ["shared", "shared"]);
    assert_eq!(scored["left_out"].as_array().unwrap().len(), 0);
    let recall = 1.0 - (2 * synthetic::HEAD_MISSING.len() + synthetic::LEFT_MISSING.len()) as f64 / 480.0;
    let wanted = [
        ("/head/posed", 0.975),
        ("/head/ate_mm", 0.0),
        ("/steady/rpe_1s_deg", 0.0),
        ("/head/fitted_scale", 1.0),
        ("/hands/precision", 1.0),
        ("/hands/recall", recall),
        ("/hands/f1", 2.0 * recall / (1.0 + recall)),
        ("/hands/mpjpe_mm", 5.0),
        ("/hands/pa_mpjpe_p_mm", 100.0 * (1.0 - recall)),
        ("/hands/ct_p_mm", 5.0 * recall + 100.0 * (1.0 - recall)),
        ("/hands/violation_rate", 0.0),
    ];
    wanted.into_iter().for_each(|(path, value)| assert_near(&scored, path, value, 1e-3));
    assert_near(&scored, "/hands/jitter_mm", scored["hands"]["reference_jitter_mm"].as_f64().unwrap(), 1e-3);
    // 5 mm at 0.4 m, through a lens of 34 px to the radian, less what lies along the ray.
    assert_near(&scored, "/hands/epe_px", 0.3, 0.1);
}

#[test]
fn a_planted_hand_eye_and_clock_come_back_and_serve_for_another_recording() {
    let planted = Pose::new(Vector3::new(0.04, -0.09, 0.06), Vector3::new(0.8, -1.5, 0.4));
    let mocap = Mocap { marker_from_head: planted, start_s: 12.3456, drift: 4e-4, ..Mocap::exact() };
    let calibration = mocap.write();
    let solved = scored(evaluate(&calibration).args(["--save-hand-eye", "rig.json"]));
    assert_near(&solved, "/clock/offset_s", mocap.start_s - Mocap::exact().start_s, 1e-4);
    assert_near(&solved, "/clock/drift", mocap.drift, 2e-5);
    let found: Pose = serde_json::from_value(solved["hand_eye"]["marker_from_head"].clone()).unwrap();
    assert!(
        (found.translation.vector - planted.translation.vector).norm() < 1e-4
            && found.rotation.angle_to(&planted.rotation) < 1e-4
    );
    assert_near(&solved, "/hand_eye_check/held_out_px", 0.0, 0.01);
    assert_near(&solved, "/hand_eye_check/board_moving_px", 0.0, 0.01);
    assert_eq!(scored(&mut evaluate(&calibration))["findings"][0]["code"], "hand-eye-fitted");

    let short = Mocap {
        scene: Synthetic { frame_count: 20, ..mocap.scene.clone() },
        start_s: Mocap::exact().start_s - 2.0,
        ..mocap
    }
    .write();
    assert!(refuse(&mut evaluate(&short)).contains("no time in common"));
    assert!(refuse(evaluate(&short).args(["--clock-offset", "-2", "--save-hand-eye", "x.json"])).contains("two axes"));
    let saved = calibration.path().join("rig.json");
    assert_near(
        &scored(evaluate(&short).args(["--clock-offset", "-2", "--hand-eye"]).arg(&saved)),
        "/hands/mpjpe_mm",
        0.0,
        0.2,
    );

    let wrong = scored(evaluate(&Mocap::exact().write()).arg("--hand-eye").arg(&saved));
    assert!(wrong["hand_eye_check"]["board_moving_px"].as_f64().unwrap() > 10.0);
    assert_eq!(wrong["findings"][0]["code"], "hand-eye-stale");
}

#[test]
fn the_audit_leaves_out_planted_faults_and_says_so_in_every_form() {
    let folder =
        Mocap { frozen: 20..90, spikes: vec![300, 600, 601, 602], far_marker: 700..730, ..Mocap::exact() }.write();
    let scored = scored(evaluate(&folder).args(["--html", "report.html"]));
    let rows = |span: &Value| {
        let first = (span["first_s"].as_f64().unwrap() * 120.0).round() as u64;
        format!("{} {} {first}..{}", span["side"], span["fault"], first + span["rows"].as_u64().unwrap())
            .replace('"', "")
    };
    // Thawing fingers jump, which is a spike of its own.
    let wanted = [
        "left frozen_fingers 20..90",
        "left spike 89..91",
        "right spike 300..301",
        "right spike 600..603",
        "right far_marker 700..730",
    ];
    assert_eq!(scored["left_out"].as_array().unwrap().iter().map(rows).collect::<Vec<_>>(), wanted);
    assert_near(&scored, "/hands/mpjpe_mm", 0.0, 1e-3);
    assert!(scored["hands_unaudited"]["mpjpe_mm"].as_f64().unwrap() > 0.1);

    let table = succeed(evaluate(&folder).arg("episode"));
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    for text in [&table, &page] {
        assert!(
            ["70 rows of the left hand, for fingers frozen", "PA-MPJPE-p", "charged 100 mm"]
                .iter()
                .all(|part| text.contains(part))
        );
    }
    assert!(table.contains("Mean of 2 episodes") && page.contains("&lt;b&gt;tea"));
    assert_eq!((page.matches("<svg").count(), page.matches("<rect").count(), page.matches("src=").count()), (5, 5, 0));
}

#[test]
fn a_reference_as_a_spreadsheet_saves_it_scores_the_same_and_a_wrong_one_is_refused_by_name() {
    let folder = Mocap { scene: Synthetic { frame_count: 90, ..Mocap::exact().scene }, ..Mocap::exact() }.write();
    let clean = scored(&mut evaluate(&folder));
    let hands = folder.path().join("truth/hands.csv");
    edit(&hands, |text| {
        format!("\u{feff}Take 3\r\n{}", text.to_uppercase().replace(',', ";").replace('.', ",").replace('\n', "\r\n"))
    });
    assert_eq!(scored(&mut evaluate(&folder)), clean);
    edit(&hands, |text| text.replacen("RIGHT", "BOTH", 1));
    assert!(refuse(&mut evaluate(&folder)).contains("hands.csv cannot be read: in line 4, \"BOTH\""));
    fs::remove_file(hands).unwrap();
    let in_mm = |(column, cell): (usize, &str)| {
        if (1..4).contains(&column) { format!("{cell}e3 ") } else { format!("{cell} ") }
    };
    edit(&folder.path().join("truth/head.tum"), |text| {
        text.lines().map(|line| line.split(' ').enumerate().map(in_mm).collect::<String>() + "\n").collect()
    });
    assert!(refuse(&mut evaluate(&folder)).contains("not in metres"));
}
