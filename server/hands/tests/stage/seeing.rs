//! The whole stage, on pictures.

use hands::settings::Settings;
use hands::{Clip, Solution, joints};
use nalgebra::{Point3, Vector3};
use shared::episode::{Frame, State};
use shared::hand::{JOINTS, Side};
use shared::pose::Pose;
use shared::rig::Timing;
use studio::attire::Attire;
use studio::dice::Dice;
use studio::grasp::curled;
use studio::material::Material;
use studio::solid::sheet;
use studio::stage::{Player, picture};
use studio::surface::Surface;
use studio::textures::Colour;
use vision::image::RigFrame;
use vision::statistics::mean;

use crate::{MODELS, STUDIO, head, stamps_ns};

const FRAMES: usize = 20;
const RATE_HZ: f64 = 10.0;

/// One of the wearer's hands, palm down and gently working, at a time in frames.
fn wearers(side: Side, frame: f64) -> Player {
    let outward = if side == Side::Right { 1.0 } else { -1.0 };
    let (sine, cosine) = (frame * 0.25).sin_cos();
    Player {
        side,
        mesh: MODELS.hand.shaped(&[1.0, 0.5], Side::Right),
        attire: Attire::any(false, &mut Dice::new(1)),
        wrist: Point3::new(0.13 * outward, 0.13, 0.36) + Vector3::new(0.04, 0.02, 0.02) * sine,
        elbow: Point3::new(0.22 * outward, 0.35, 0.25),
        roll_rad: 0.3 * sine,
        angles: curled(0.18 + 0.1 * cosine, &mut Dice::new(2)),
    }
}

struct Take {
    frames: Vec<RigFrame>,
}

impl Take {
    /// `scene` is given the time in frames, which is later by each camera's delay.
    fn with_delays(delays: [f64; 3], scene: impl Fn(f64) -> Vec<Surface>) -> Self {
        let rig = scene::example_rig([640, 640]);
        let frame = |(index, stamp_ns): (usize, i64)| {
            let pictures = rig
                .cameras
                .iter()
                .zip(delays)
                .map(|(camera, delay)| picture(&STUDIO, camera, &scene(index as f64 + delay)));
            RigFrame { index, stamp_ns, images: pictures.map(Some).collect() }
        };
        Self { frames: stamps_ns(FRAMES, RATE_HZ).into_iter().enumerate().map(frame).collect() }
    }

    fn of(players: impl Fn(f64) -> Vec<Player>) -> Self {
        Self::with_delays([0.0; 3], |frame| players(frame).iter().map(|player| player.surface(&STUDIO)).collect())
    }

    fn solved_with(&self, world_from_head: Pose, timings: &[Timing], settings: &Settings) -> Solution {
        let rig = scene::example_rig([640, 640]);
        let stamps_ns = stamps_ns(FRAMES, RATE_HZ);
        let heads = vec![head(world_from_head); FRAMES];
        let clip = Clip::new(&rig, &stamps_ns, &heads, &MODELS, settings).timed(timings);
        hands::reconstruct(clip, &hands::in_memory(&self.frames), &|_| Ok(())).unwrap()
    }

    fn solved(&self) -> Solution {
        self.solved_with(looking_down(40.0), &[], &Settings::default())
    }
}

fn looking_down(degrees: f64) -> Pose {
    Pose::rotation(Vector3::x() * -(90.0 + degrees).to_radians())
}

/// The mean error of a hand where it is measured.
fn error_mm(solution: &Solution, side: Side, truth: impl Fn(f64) -> Player) -> f64 {
    let mesh = MODELS.hand.shaped(&solution.shape, side);
    let errors_m = solution.frames.iter().enumerate().filter_map(|(index, frame)| {
        let found = frame.hands[side as usize].filter(|hand| hand.state == State::Measured)?;
        let in_head = mesh.posed_joints(&found.pose).map(|joint| frame.head.unwrap().world_from_head.inverse() * joint);
        Some(joints::distance(&in_head, &truth(index as f64).joints(&STUDIO)))
    });
    1e3 * mean(errors_m).unwrap()
}

/// `m`easured, `b`ridged or `.` for each frame.
fn states(frames: &[Frame], side: Side) -> String {
    let letter = |frame: &Frame| {
        frame.hands[side as usize].map_or('.', |hand| if hand.state == State::Measured { 'm' } else { 'b' })
    };
    frames.iter().map(letter).collect()
}

fn is_measured_throughout(solution: &Solution, side: Side) -> bool {
    states(&solution.frames, side) == "m".repeat(FRAMES)
}

#[test]
fn short_gaps_are_bridged_and_long_ones_stay_missing() {
    let take = Take::of(|frame| {
        let present =
            [(Side::Right, 8.0..10.0), (Side::Left, 5.0..14.0)].into_iter().filter(|(_, away)| !away.contains(&frame));
        present.map(|(side, _)| wearers(side, frame)).collect()
    });
    let solution = take.solved();
    assert_eq!(states(&solution.frames, Side::Right), "mmmmmmmmbbmmmmmmmmmm");
    assert_eq!(states(&solution.frames, Side::Left), "mmmmm.........mmmmmm");
    let error_mm = error_mm(&solution, Side::Right, |frame| wearers(Side::Right, frame));
    assert!(error_mm < 5.5, "{error_mm} mm");
    let [seen, bridged] = [4, 8].map(|frame| solution.frames[frame].hands[Side::Right as usize].unwrap());
    assert!(bridged.sigma_mm > 1.5 * seen.sigma_mm);
    assert!(seen.seen.unwrap().len() > 15 && bridged.seen.unwrap().is_empty());
}

#[test]
fn the_pixels_take_the_fit_past_the_landmarks() {
    let take = Take::of(|frame| vec![wearers(Side::Left, frame)]);
    let mut blind = Settings::default();
    blind.terms.outline_weight = 0.0;
    blind.terms.surface_weight = 0.0;
    let error_with = |settings: Settings| {
        error_mm(&take.solved_with(looking_down(40.0), &[], &settings), Side::Left, |frame| wearers(Side::Left, frame))
    };
    let [with_mm, without_mm] = [Settings::default(), blind].map(error_with);
    assert!(with_mm < 0.7 * without_mm, "{with_mm} against {without_mm} mm");
}

#[test]
fn gloved_hands_are_found_on_their_own_sides_in_any_posture() {
    let gloved =
        |side: Side, frame: f64| Player { attire: Attire::any(true, &mut Dice::new(5)), ..wearers(side, frame) };
    let take = Take::of(|frame| Side::BOTH.map(|side| gloved(side, frame)).into());
    let on_one_side = Pose::rotation(Vector3::y() * 90f64.to_radians()) * looking_down(0.0);
    for posture in [looking_down(40.0), looking_down(95.0), looking_down(-80.0), on_one_side] {
        let solution = take.solved_with(posture, &[], &Settings::default());
        for side in Side::BOTH {
            assert!(is_measured_throughout(&solution, side), "{side:?} at {posture}");
            assert!(error_mm(&solution, side, |frame| gloved(side, frame)) < 8.0);
        }
    }
}

#[test]
fn hands_that_reach_in_from_opposite_or_beside_are_not_the_wearers() {
    let take = Take::of(|frame| {
        let sway = Vector3::x() * 0.03 * (frame * 0.3).sin();
        let opposite = Player {
            wrist: Point3::new(0.05, -0.12, 0.55) + sway,
            elbow: Point3::new(0.1, -0.3, 0.74),
            ..wearers(Side::Left, frame)
        };
        let beside = Player {
            wrist: Point3::new(-0.17, 0.12, 0.42) + sway,
            elbow: Point3::new(-0.42, 0.21, 0.38),
            ..wearers(Side::Right, frame)
        };
        vec![opposite, beside]
    });
    let frames = take.solved().frames;
    assert!(frames.iter().all(|frame| frame.hands == [None; 2]));
    assert!(frames.iter().all(|frame| frame.others.len() == 2));
}

#[test]
fn fingers_behind_a_board_are_said_to_be_hidden_and_a_hand_that_is_all_behind_it_is_missing() {
    let board = |lower_edge_m: f64| {
        let board = sheet(0.25, Material::plain(Colour::new(0.1, 0.4, 0.15), &mut Dice::new(0)));
        board.moved(&Pose::from(Vector3::new(0.05, lower_edge_m - 0.25, 0.2)))
    };
    let scene =
        |frame: f64| vec![wearers(Side::Right, frame).surface(&STUDIO), board(if frame < 12.0 { 0.023 } else { 0.15 })];
    let frames = Take::with_delays([0.0; 3], scene).solved().frames;
    assert_eq!(states(&frames, Side::Right), "mmmmmmmmmmmm........");
    let seen = frames[1].hands[Side::Right as usize].unwrap().seen.unwrap();
    assert!(seen.contains(0) && !seen.contains(12) && seen.len() < JOINTS - 3, "{seen:?}");
}

#[test]
fn a_late_cameras_pictures_count_at_their_own_time() {
    let swept = |frame: f64| Player {
        wrist: wearers(Side::Right, frame).wrist + Vector3::x() * 0.012 * (frame - 12.0),
        ..wearers(Side::Right, frame)
    };
    let take = Take::with_delays([0.0, 0.0, 0.4], |frame| vec![swept(frame).surface(&STUDIO)]);
    let timings = [0.0, 0.0, 0.4 / RATE_HZ].map(|delay_s| Timing::x() * delay_s);
    let error_with = |timings: &[Timing]| {
        error_mm(&take.solved_with(looking_down(40.0), timings, &Settings::default()), Side::Right, swept)
    };
    let [timed_mm, untimed_mm] = [&timings[..], &[]].map(error_with);
    assert!(timed_mm < 0.6 * untimed_mm, "{timed_mm} against {untimed_mm} mm");
}

#[test]
fn stretches_are_joined_and_the_number_of_threads_changes_nothing() {
    let take = Take::of(|frame| Side::BOTH.map(|side| wearers(side, frame)).into());
    let mut settings = Settings::default();
    settings.following.stretch_s = 0.5;
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| take.solved_with(looking_down(40.0), &[], &settings))
    };
    let [one, three] = [1, 3].map(on);
    assert!(Side::BOTH.into_iter().all(|side| is_measured_throughout(&one, side)));
    assert!(one.frames == three.frames && one.frames.iter().all(|frame| frame.others.is_empty()));
}
