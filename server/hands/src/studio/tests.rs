//! The whole hand stage on pictures of our own hand, whose truth is exact.

use std::ops::Range;

use nalgebra::{Point3, Vector3};
use rand::prelude::*;
use shared::episode::{Frame, HeadSample, State};
use shared::hand::{HandPose, Side};
use shared::pose::{self, Pose, Rotation};
use vision::image::RigFrame;
use vision::statistics::mean;

use super::{Scene, likely_angles};
use crate::model::Grip;
use crate::settings::Settings;
use crate::{Clip, Models, Tracker, sighting, solve};

const FRAMES: usize = 20;
const SHAPE: [f64; 2] = [1.0, 0.5];

/// A hand at 10 Hz, palm down, in the head's frame: x right, y down, z ahead.
struct Actor {
    side: Side,
    wrist: Point3<f64>,
    elbow: Point3<f64>,
    /// The frames that it is in.
    present: fn(usize) -> bool,
}

fn wearers(side: Side, present: fn(usize) -> bool) -> Actor {
    let outward = if side == Side::Right { 1.0 } else { -1.0 };
    Actor {
        side,
        wrist: Point3::new(0.13 * outward, 0.13, 0.38),
        elbow: Point3::new(0.22 * outward, 0.35, 0.27),
        present,
    }
}

impl Actor {
    fn pose(&self, models: &Models, frame: usize) -> HandPose {
        let phase = frame as f64 * 0.25;
        let to_elbow = (self.elbow - self.wrist).normalize() * if self.side == Side::Right { 1.0 } else { -1.0 };
        let thumbward = to_elbow.cross(&-self.wrist.coords).normalize();
        let rotation = Rotation::from_basis_unchecked(&[to_elbow, thumbward.cross(&to_elbow), thumbward])
            * pose::exp(&(Vector3::x() * 0.3 * phase.sin()));
        let world_from_wrist =
            Pose::from_parts((self.wrist + Vector3::new(0.02, 0.01, 0.02) * phase.sin()).into(), rotation);
        let angles = likely_angles(0.18 + 0.1 * phase.cos(), &mut StdRng::seed_from_u64(0));
        models.hands()[self.side as usize].pose(&Grip { world_from_wrist, angles })
    }
}

/// The head looks 40° down.
fn world_from_head() -> Pose {
    Pose::rotation(Vector3::x() * -130f64.to_radians())
}

/// Each frame's result, and the mean error of the first actor's hand where it is measured.
fn reconstruct(actors: &[Actor], settings: &Settings) -> (Vec<Frame>, f64) {
    let (models, rig) = (Models::load(&Default::default()).unwrap(), scene::example_rig([1000, 800]));
    let stamps_ns: Vec<i64> = (0..FRAMES as i64).map(|frame| frame * 100_000_000).collect();
    let pictures: Vec<RigFrame> = (0..FRAMES)
        .map(|index| {
            let mut scene = Scene::default();
            for actor in actors.iter().filter(|actor| (actor.present)(index)) {
                let (to_elbow, skin, light) = (
                    (actor.elbow - actor.wrist).normalize().cast(),
                    Vector3::new(0.85, 0.62, 0.5),
                    Vector3::new(0.3, -0.6, -0.74),
                );
                scene.add_hand(
                    &models.hand.shaped(&SHAPE, actor.side),
                    &actor.pose(&models, index),
                    to_elbow,
                    skin,
                    light,
                );
            }
            let images =
                rig.cameras.iter().map(|camera| Some(scene.picture(camera, Vector3::new(0.3, 0.35, 0.4)))).collect();
            RigFrame { index, stamp_ns: stamps_ns[index], images }
        })
        .collect();
    let replay = |range: Range<usize>, take: &mut dyn FnMut(RigFrame)| {
        pictures[range].iter().cloned().for_each(take);
        Ok(())
    };
    let clip = Clip::new(&rig, &stamps_ns, &models, settings);
    let mut tracker = Tracker::new(clip, &replay, &std::env::temp_dir()).unwrap();
    pictures.iter().for_each(|frame| tracker.push(frame, Some(world_from_head())).unwrap());
    let head = HeadSample {
        world_from_head: world_from_head(),
        state: State::Measured,
        segment: 0,
        sigma_mm: 0.0,
        keyframe: false,
    };
    let mut frames = vec![Frame { head: Some(head), ..Frame::default() }; FRAMES];
    let shape = solve(clip, &tracker.finish(), &mut frames, &|_| Ok(())).unwrap().shape;

    let errors_m = frames.iter().enumerate().filter_map(|(index, frame)| {
        let actor = actors.first()?;
        let found = frame.hands[actor.side as usize].filter(|hand| hand.state == State::Measured)?;
        let truth = models
            .hand
            .shaped(&SHAPE, actor.side)
            .posed_joints(&actor.pose(&models, index))
            .map(|joint| world_from_head() * joint);
        Some(sighting::distance(&models.hand.shaped(&shape, actor.side).posed_joints(&found.pose), &truth))
    });
    let error_mm = 1e3 * mean(errors_m).unwrap_or(f64::NAN);
    (frames, error_mm)
}

/// `m`easured, `b`ridged or `.` for each frame.
fn states(frames: &[Frame], side: Side) -> String {
    frames
        .iter()
        .map(|frame| {
            frame.hands[side as usize].map_or('.', |hand| if hand.state == State::Measured { 'm' } else { 'b' })
        })
        .collect()
}

#[test]
fn short_gaps_are_bridged_and_long_ones_stay_missing() {
    let actors = [
        wearers(Side::Right, |frame| !(8..10).contains(&frame)),
        wearers(Side::Left, |frame| !(5..14).contains(&frame)),
    ];
    let (frames, error_mm) = reconstruct(&actors, &Settings::default());
    assert_eq!(states(&frames, Side::Right), "mmmmmmmmbbmmmmmmmmmm");
    assert_eq!(states(&frames, Side::Left), "mmmmm.........mmmmmm");
    assert!(error_mm < 5.5, "{error_mm} mm");
    let sigma_mm = |frame: usize| frames[frame].hands[Side::Right as usize].unwrap().sigma_mm;
    assert!(sigma_mm(8) > 1.5 * sigma_mm(4));
}

#[test]
fn the_pixels_take_the_fit_past_the_landmarks() {
    let (actors, mut blind) = ([wearers(Side::Left, |_| true)], Settings::default());
    (blind.terms.silhouette_weight, blind.terms.texture_weight, blind.terms.depth_weight) = (0.0, 0.0, 0.0);
    let [with_mm, without_mm] = [Settings::default(), blind].map(|settings| reconstruct(&actors, &settings).1);
    assert!(with_mm < 0.7 * without_mm, "{with_mm} against {without_mm} mm");
}

#[test]
fn hands_that_reach_in_from_opposite_or_beside_are_not_the_wearers() {
    let opposite = Actor {
        side: Side::Left,
        wrist: Point3::new(0.05, -0.12, 0.55),
        elbow: Point3::new(0.1, -0.3, 0.74),
        present: |_| true,
    };
    let beside = Actor {
        side: Side::Right,
        wrist: Point3::new(-0.17, 0.12, 0.42),
        elbow: Point3::new(-0.42, 0.21, 0.38),
        present: |_| true,
    };
    let (frames, _) = reconstruct(&[opposite, beside], &Settings::default());
    assert!(frames.iter().all(|frame| frame.hands == [None; 2]));
    assert!(frames.iter().all(|frame| frame.others.len() == 2));
}
