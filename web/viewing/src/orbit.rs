//! Where the 3D view looks from.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::{Point3, Vector3};
use shared::episode::{Manifest, Overview, Place};
use shared::pose::{Pose, Rotation};

use crate::optics::Optics;
use crate::scenery::bounds;
use crate::tracks::Tracks;

/// From behind the right shoulder and above, where the head hides neither hand.
const OPENING_RAD: [f64; 2] = [0.9, 0.36];
/// Room around a point for the head or the hands that are there.
const MARGIN_M: f64 = 0.15;
/// The follower averages over this long either way, so that it does not shake with the head.
const STEADY_S: f64 = 0.8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewpoint {
    /// Travels with the wearer.
    #[default]
    Follow,
    /// Stands still, with the whole path in view.
    Orbit,
    Eyes,
}

/// What the user has changed since the view opened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    /// Anticlockwise seen from above, and downward.
    pub turned_rad: [f64; 2],
    /// Doublings of size.
    pub closer: f64,
    pub moved_m: Vector3<f64>,
}

/// What a viewpoint keeps in view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The view slides from `centre` to `focus` as it is zoomed in.
    Around {
        centre: Point3<f64>,
        focus: Point3<f64>,
        radius_m: f64,
        facing: Vector3<f64>,
    },
    Eyes(Pose),
}

impl Default for Subject {
    fn default() -> Self {
        Self::Around { centre: Point3::origin(), focus: Point3::origin(), radius_m: 1.0, facing: Vector3::y() }
    }
}

impl Subject {
    /// It depends on the frame alone, never on what was shown before, so a link opens on the same picture.
    /// `None` while the head is missing.
    pub fn of(
        viewpoint: Viewpoint,
        manifest: &Manifest,
        overview: &Overview,
        tracks: &Tracks,
        frame: usize,
    ) -> Option<Self> {
        let head = tracks.frame(frame)?.head?;
        match viewpoint {
            Viewpoint::Follow => Self::wearer(manifest, tracks, frame, head.segment),
            Viewpoint::Orbit => {
                Self::path(overview, head.segment).or_else(|| Self::wearer(manifest, tracks, frame, head.segment))
            }
            Viewpoint::Eyes => Some(Self::Eyes(head.world_from_head * head_from_face(manifest))),
        }
    }

    fn wearer(manifest: &Manifest, tracks: &Tracks, frame: usize, segment: u16) -> Option<Self> {
        let reach = (STEADY_S * manifest.frame_rate_hz) as usize + 1;
        let forward = manifest.rig.forward();
        let [mut head, mut hands, mut facing] = [Vector3::zeros(); 3];
        let mut total = 0.0;
        for (index, near) in tracks.in_segment(frame.saturating_sub(reach)..frame + reach, segment) {
            let place = Place::of(near)?;
            let weight = (reach - index.abs_diff(frame)) as f64;
            let here = place.head.coords.cast::<f64>();
            let ahead = near.head?.world_from_head * forward;
            head += here * weight;
            hands += place.hands.map_or(here + ahead * 0.4, |hands| hands.coords.cast()) * weight;
            facing += ahead * weight;
            total += weight;
        }
        let centre = ((head + hands) / total / 2.0).into();
        let focus = (hands / total).into();
        let radius_m = (0.4 * (hands - head).norm() / total).max(0.2) + MARGIN_M;
        Some(Self::Around { centre, focus, radius_m, facing: facing + hands - head })
    }

    fn path(overview: &Overview, segment: u16) -> Option<Self> {
        let places = || overview.spans.iter().filter_map(|span| span.place).filter(|place| place.segment == segment);
        let points = places().flat_map(|place| place.hands.into_iter().chain([place.head]));
        let (centre, radius_m) = bounds(points)?;
        let facing = places().filter_map(|place| Some(place.hands? - place.head)).sum::<Vector3<f32>>().cast();
        let radius_m = f64::from(radius_m) + MARGIN_M;
        Some(Self::Around { centre: centre.cast(), focus: centre.cast(), radius_m, facing })
    }
}

/// Between the cameras, with a camera's axes: looking ahead, and upright as the rig is worn.
pub fn head_from_face(manifest: &Manifest) -> Pose {
    let forward = manifest.rig.forward();
    let mut down = -manifest.up_in_head;
    if forward.cross(&down).norm() < 0.05 {
        down = manifest.rig.cameras[0].head_from_camera * Vector3::y();
    }
    Pose::from_parts(manifest.rig.centre().into(), Rotation::face_towards(&forward, &down))
}

pub struct SceneView {
    pub subject: Subject,
    pub orbit: Orbit,
    pub pane_px: [f64; 2],
}

impl SceneView {
    fn focal_px(&self) -> f64 {
        let [width, height] = self.pane_px;
        match self.subject {
            Subject::Around { .. } => width.min(height) * 1.7,
            Subject::Eyes(_) => (width.min(height) * 0.55).max(width * 0.28) * self.orbit.closer.exp2(),
        }
    }

    /// From the eye to what it turns about.
    fn distance_m(&self) -> f64 {
        let Subject::Around { radius_m, .. } = self.subject else { return 0.0 };
        radius_m * self.focal_px() / (0.5 * self.pane_px[0].min(self.pane_px[1])) / self.orbit.closer.exp2()
    }

    fn world_from_eye(&self) -> Pose {
        let [turn, tilt] = self.orbit.turned_rad;
        match self.subject {
            Subject::Eyes(eyes) => eyes * Rotation::new(Vector3::y() * -turn) * Rotation::new(Vector3::x() * -tilt),
            Subject::Around { centre, focus, facing, .. } => {
                let centre = focus.lerp(&centre, (-2.0 * self.orbit.closer).exp2().min(1.0));
                let heading = facing.y.atan2(facing.x) + OPENING_RAD[0] + turn;
                let rotation =
                    Rotation::from_euler_angles(-FRAC_PI_2 - OPENING_RAD[1] - tilt, 0.0, heading - FRAC_PI_2);
                Pose::from_parts(
                    (centre + self.orbit.moved_m - rotation * Vector3::z() * self.distance_m()).into(),
                    rotation,
                )
            }
        }
    }

    pub fn optics(&self) -> Optics<'static> {
        Optics::pinhole(&self.world_from_eye(), self.focal_px(), self.pane_px)
    }

    /// In either kind of view, what is under the pointer goes with it.
    pub fn turned(&self, [right_px, down_px]: [f64; 2]) -> Orbit {
        const STEEPEST_RAD: f64 = 1.55;
        let (rad_per_px, opening_rad) = match self.subject {
            Subject::Around { .. } => (0.007, OPENING_RAD[1]),
            Subject::Eyes(_) => (-1.0 / self.focal_px(), 0.0),
        };
        let [turn, tilt] = self.orbit.turned_rad;
        let tilt = (opening_rad + tilt + down_px * rad_per_px).clamp(-STEEPEST_RAD, STEEPEST_RAD) - opening_rad;
        Orbit { turned_rad: [(turn - right_px * rad_per_px) % TAU, tilt], ..self.orbit }
    }

    pub fn panned(&self, [right_px, down_px]: [f64; 2]) -> Orbit {
        let step = self.world_from_eye() * Vector3::new(right_px, down_px, 0.0) * self.distance_m() / self.focal_px();
        Orbit { moved_m: self.orbit.moved_m - step, ..self.orbit }
    }

    pub fn zoomed(&self, doublings: f64) -> Orbit {
        let widest = if matches!(self.subject, Subject::Eyes(_)) { -1.0 } else { -5.0 };
        Orbit { closer: (self.orbit.closer + doublings).clamp(widest, 5.0), ..self.orbit }
    }
}

#[cfg(test)]
mod tests {
    use synthetic::Synthetic;

    use super::*;
    use crate::posed::Posed;
    use crate::tracks::tests::loaded;

    #[test]
    fn every_viewpoint_opens_on_both_hands_in_either_segment() {
        let scene = Synthetic { second_segment_from: Some(60), ..Synthetic::new(100) };
        let manifest = scene.manifest();
        let tracks = loaded(&scene);
        let meshes = [scene.hand.clone().mirrored(), scene.hand.clone()];
        let overview = Overview::of(&Vec::from_iter((0..100).map(|index| scene.frame(index))), &scene.hand);
        for viewpoint in [Viewpoint::Follow, Viewpoint::Orbit, Viewpoint::Eyes] {
            for (frame, pane_px) in [(0, [1080.0, 300.0]), (59, [180.0, 180.0]), (61, [370.0, 600.0])] {
                let subject = Subject::of(viewpoint, &manifest, &overview, &tracks, frame).unwrap();
                let optics = SceneView { subject, orbit: Orbit::default(), pane_px }.optics();
                for joint in Posed::of(&scene.frame(frame), &meshes).hands.iter().flat_map(|hand| hand.joints) {
                    let at = optics.pane_px(&joint).unwrap();
                    assert!((0..2).all(|axis| (0.0..pane_px[axis]).contains(&at[axis])), "{viewpoint:?} {frame} {at}");
                }
            }
        }
    }

    #[test]
    fn panning_carries_the_centre_with_the_pointer() {
        let view = SceneView { subject: Subject::default(), orbit: Orbit::default(), pane_px: [400.0, 300.0] };
        let at = SceneView { orbit: view.panned([25.0, -10.0]), ..view }.optics().pane_px(&Point3::origin()).unwrap();
        assert!((at - nalgebra::Point2::new(225.0, 140.0)).norm() < 0.01);
    }
}
