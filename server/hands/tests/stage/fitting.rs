//! The fit alone, on joints that are given.

use std::f64::consts::TAU;

use hands::model::{Angles, Articulated, PoseParameters};
use hands::settings::Settings;
use hands::{Clip, Observation, Track, joints};
use nalgebra::Vector3;
use shared::hand::{Joints, Side};
use shared::pose::Pose;
use studio::dice::Dice;
use studio::grasp::curled;
use studio::known::observation;
use vision::statistics::mean;

use crate::{MODELS, head, stamps_ns};

const RATE_HZ: f64 = 30.0;
const FRAMES: usize = 46;

/// A hand `size` standard deviations from the mean, which turns slowly and opens and closes at `grasps_hz`.
fn moving(side: Side, size: f64, grasps_hz: f64) -> Vec<Joints> {
    let [open, closed] = [0.15, 0.6].map(|curl| curled(curl, &mut Dice::new(2)));
    let at = |frame: usize| {
        let time_s = frame as f64 / RATE_HZ;
        let place = Vector3::new(0.1, 0.0, 0.05) * time_s.sin() + Vector3::y() * side as usize as f64;
        let angles = open.lerp(&closed, 0.5 - 0.5 * (TAU * grasps_hz * time_s).cos());
        posed(side, size, Pose::new(place, Vector3::new(0.4, 1.0, -0.3) * time_s), angles)
    };
    (0..FRAMES).map(at).collect()
}

fn posed(side: Side, size: f64, world_from_wrist: Pose, angles: Angles) -> Joints {
    let pose = Articulated::new(&MODELS.hand, side).pose(&PoseParameters { world_from_wrist, angles });
    MODELS.hand.shaped(&[size, -0.5], side).posed_joints(&pose)
}

fn observed(side: Side, joints: &[Joints], sigma_m: f64) -> Track {
    let observations = joints.iter().enumerate().map(|(frame, joints)| observation(frame, joints, sigma_m)).collect();
    Track { side, own: true, observations }
}

/// For each track, the joints at every frame.
fn fitted(tracks: &[Track], settings: &Settings) -> Vec<Vec<Joints>> {
    let rig = scene::example_rig([640, 640]);
    let stamps_ns = stamps_ns(FRAMES, RATE_HZ);
    let heads = vec![head(Pose::identity()); FRAMES];
    let solution = hands::solve(Clip::new(&rig, &stamps_ns, &heads, &MODELS, settings), tracks, &|_| Ok(())).unwrap();
    let of_track = |track: &Track| {
        let mesh = MODELS.hand.shaped(&solution.shape, track.side);
        solution.frames.iter().map(|frame| mesh.posed_joints(&frame.hands[track.side as usize].unwrap().pose)).collect()
    };
    tracks.iter().map(of_track).collect()
}

fn error_mm(found: &[Joints], truth: &[Joints]) -> f64 {
    1e3 * mean(found.iter().zip(truth).map(|(found, truth)| joints::distance(found, truth))).unwrap()
}

fn shaken(truth: &[Joints]) -> Vec<Joints> {
    let mut dice = Dice::new(3);
    truth.iter().map(|joints| joints.map(|joint| joint + dice.vector(0.004))).collect()
}

#[test]
fn exact_joints_of_small_and_large_hands_are_reached() {
    for size in [-3.0, 2.5] {
        let truths = Side::BOTH.map(|side| moving(side, size, 0.3));
        let tracks = Side::BOTH.map(|side| observed(side, &truths[side as usize], 2e-5));
        for (found, truth) in fitted(&tracks, &Settings::default()).iter().zip(&truths) {
            assert!(error_mm(found, truth) < 0.2, "{} mm", error_mm(found, truth));
        }
    }
}

#[test]
fn noise_is_more_than_halved_on_a_slow_hand_and_a_fast_grasp_is_not_smoothed_away() {
    for (grasps_hz, max_share) in [(0.3, 0.5), (3.0, 0.7)] {
        let truth = moving(Side::Right, 1.0, grasps_hz);
        let noisy = shaken(&truth);
        let found = &fitted(&[observed(Side::Right, &noisy, 0.003)], &Settings::default())[0];
        let share = error_mm(found, &truth) / error_mm(&noisy, &truth);
        assert!(share < max_share, "{share} of the noise is left at {grasps_hz} Hz");
    }
}

#[test]
fn a_finger_keeps_its_bend_while_it_is_hidden_and_the_network_guesses_it_straight() {
    const HIDDEN: std::ops::Range<usize> = 15..30;
    let bent = curled(0.6, &mut Dice::new(2));
    let truth = vec![posed(Side::Right, 0.0, Pose::identity(), bent); FRAMES];
    let guess = posed(
        Side::Right,
        0.0,
        Pose::identity(),
        Angles::from_fn(|angle, _| if angle < 4 { 0.0 } else { bent[angle] }),
    );
    let mut track = observed(Side::Right, &truth, 0.003);
    for frame in HIDDEN {
        let mut seen: Observation = observation(frame, &guess, 0.003);
        for landmark in seen.views.iter_mut().flat_map(|view| &mut view.landmarks[6..=8]) {
            landmark.visibility = 0.0;
            landmark.sigma = 0.015;
        }
        track.observations[frame] = seen;
    }
    let off_mm = |joints: &Joints| 1e3 * (joints[8] - truth[0][8]).norm();
    let found = fitted(&[track], &Settings::default())[0][22];
    assert!(off_mm(&found) < off_mm(&guess) / 4.0, "{} of {} mm", off_mm(&found), off_mm(&guess));
}

#[test]
fn two_hands_that_are_seen_in_one_place_are_moved_apart() {
    let flat = |side: Side, place: Vector3<f64>| vec![posed(side, 0.0, Pose::from(place), Angles::zeros()); FRAMES];
    // Their fingers lie side by side along x, with the bones 12 mm apart.
    let truths = [flat(Side::Left, Vector3::new(-0.2, 0.012, 0.0)), flat(Side::Right, Vector3::zeros())];
    let tracks = Side::BOTH.map(|side| observed(side, &truths[side as usize], 0.01));
    let gap_mm = |collision_weight: f64| {
        let mut settings = Settings::default();
        settings.terms.collision_weight = collision_weight;
        let found = fitted(&tracks, &settings);
        1e3 * (found[0][20][9].y - found[1][20][9].y)
    };
    let [with_mm, without_mm] = [Settings::default().terms.collision_weight, 0.0].map(gap_mm);
    assert!(with_mm > without_mm + 2.5, "{with_mm} against {without_mm} mm");
}
