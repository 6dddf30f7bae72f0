//! Looking for one hand where it is expected, in as many cameras as it takes.

use shared::finding::Finding;
use shared::hand::{JOINTS, Joints, Side};
use shared::rig::Rig;
use vision::image::RigFrame;

use super::lift;
use crate::Models;
use crate::nets::Framing;
use crate::settings::Following;
use crate::sighting::{self, Sighting};
use crate::window::Window;

const NEARLY_ALL: usize = JOINTS - 2;

fn landmarks_in_view(rig: &Rig, camera: usize, landmarks: &Joints) -> usize {
    landmarks.iter().filter(|point| rig.cameras[camera].sees(point).is_some()).count()
}

/// What is known of a hand before looking.
#[derive(Clone)]
pub struct Expectation {
    /// In the head's frame.
    pub landmarks: Joints,
    pub size_m: f64,
    pub side: Option<Side>,
    /// Counts the looks at this hand.
    pub turn: usize,
    /// No more cameras are asked once this many agree.
    pub views: usize,
}

#[derive(Clone, Debug)]
pub struct Observation {
    /// At least one, and they agree.
    pub sightings: Vec<Sighting>,
    /// In the head's frame.
    pub landmarks: Joints,
}

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub rig: &'a Rig,
    pub models: &'a Models,
    pub settings: &'a Following,
}

impl Observer<'_> {
    /// One camera for each viewpoint on the hand: those that show all of it first, and of those the furthest apart.
    pub fn cameras_on(&self, frame: &RigFrame, landmarks: &Joints) -> Vec<usize> {
        let (cameras, middle) = (&self.rig.cameras, sighting::centre(landmarks));
        let present = (0..cameras.len()).filter(|&camera| frame.images[camera].is_some());
        let mut left: Vec<(usize, usize)> =
            present.map(|camera| (camera, landmarks_in_view(self.rig, camera, landmarks).min(NEARLY_ALL))).collect();
        left.retain(|&(_, shown)| shown >= self.settings.least_landmarks_in_view);
        let off_axis = |camera: usize| cameras[camera].axis().angle(&(middle - cameras[camera].centre()));
        left.sort_by(|a, b| b.1.cmp(&a.1).then(off_axis(a.0).total_cmp(&off_axis(b.0))));
        let mut chosen: Vec<usize> = Vec::new();
        let gap_m = |camera: usize, others: &[usize]| {
            others.iter().map(|&other| (cameras[other].centre() - cameras[camera].centre()).norm()).reduce(f64::min)
        };
        // Between close cameras, a fraction of a pixel's error in the calibration outweighs the parallax.
        let radius_m = cameras.iter().map(|camera| (camera.centre() - self.rig.centre()).norm()).fold(0.0, f64::max);
        let least_gap_m = self.settings.least_baseline_m.min(radius_m / 2.0);
        left.retain(|&(camera, _)| {
            let is_new = gap_m(camera, &chosen).is_none_or(|gap_m| gap_m > least_gap_m);
            chosen.extend(is_new.then_some(camera));
            is_new
        });
        chosen.clear();
        let apart = |camera: usize, chosen: &[usize]| {
            gap_m(camera, chosen).unwrap_or_else(|| (self.rig.centre() - cameras[camera].centre()).norm())
        };
        while let Some(best) = (0..left.len()).max_by(|&a, &b| {
            left[a].1.cmp(&left[b].1).then(apart(left[a].0, &chosen).total_cmp(&apart(left[b].0, &chosen)))
        }) {
            chosen.push(left.remove(best).0);
        }
        chosen.truncate(self.settings.most_views);
        chosen
    }

    /// How many of the first `cameras` show the whole hand.
    pub fn showing_all(&self, cameras: &[usize], landmarks: &Joints) -> usize {
        cameras.iter().take_while(|&&camera| landmarks_in_view(self.rig, camera, landmarks) >= NEARLY_ALL).count()
    }

    pub fn observe(&self, frame: &RigFrame, expected: &Expectation) -> Result<Option<Observation>, Finding> {
        let mut expected = expected.clone();
        let mut sightings: Vec<Sighting> = Vec::new();
        let mut cameras = self.cameras_on(frame, &expected.landmarks);
        // The network's errors differ a little between cameras and in a mirror, so each takes its turn.
        let whole = self.showing_all(&cameras, &expected.landmarks);
        cameras[..whole].rotate_left(expected.turn % whole.max(1));
        for camera in cameras {
            let Some(mut sighting) =
                self.sight(frame, camera, &expected, (expected.turn + sightings.len()) % 2 == 1)?
            else {
                continue;
            };
            if sightings.is_empty() && self.is_sure(&sighting, expected.side) {
                // The next camera is aimed at where the hand turned out to be.
                expected.landmarks = sighting.at_range(self.rig, self.range_m(camera, &expected.landmarks));
            }
            if let (Some(regressor), Some(image)) = (&self.models.regressor, &frame.images[camera]) {
                let side = expected.side.unwrap_or(if sighting.rightness > 0.5 { Side::Right } else { Side::Left });
                regressor.refine(&mut sighting, side, &self.models.hand, self.rig, image)?;
            }
            sightings.push(sighting);
            let sure = sightings.iter().filter(|sighting| self.is_sure(sighting, expected.side)).count();
            if sure >= expected.views && (sightings.len() == 1 || self.agreed(&sightings, &expected).is_some()) {
                break;
            }
        }
        Ok(self.reconcile(sightings, &expected))
    }

    /// The most sightings that show one hand of a likely size; of those, the surest.
    fn reconcile(&self, mut sightings: Vec<Sighting>, expected: &Expectation) -> Option<Observation> {
        sightings.sort_by(|a, b| merit(b, expected.side).total_cmp(&merit(a, expected.side)));
        let without = |left_out: usize| [&sightings[..left_out], &sightings[left_out + 1..]].concat();
        let mut choices = std::iter::once(sightings.clone()).chain((0..sightings.len()).rev().map(without));
        let agreeing = choices
            .find_map(|sightings| Some(Observation { landmarks: self.agreed(&sightings, expected)?, sightings }));
        agreeing.or_else(|| {
            let best = sightings.first()?;
            let landmarks = lift::from_one(best, self.rig, expected.size_m);
            Some(Observation { sightings: vec![best.clone()], landmarks })
        })
    }

    fn agreed(&self, sightings: &[Sighting], expected: &Expectation) -> Option<Joints> {
        let lifted = lift::from_several(sightings, self.rig)?;
        let size_ratio = sighting::size(&lifted.landmarks) / expected.size_m;
        let likely = size_ratio.max(1.0 / size_ratio) < self.settings.most_size_ratio;
        (likely && lifted.disagreement < self.settings.most_disagreement).then_some(lifted.landmarks)
    }

    fn is_sure(&self, sighting: &Sighting, side: Option<Side>) -> bool {
        merit(sighting, side) >= self.settings.sure_presence
    }

    fn range_m(&self, camera: usize, landmarks: &Joints) -> f64 {
        (sighting::centre(landmarks) - self.rig.cameras[camera].centre()).norm()
    }

    /// One camera's best sighting: tried another way if unsure.
    fn sight(
        &self,
        frame: &RigFrame,
        camera: usize,
        expected: &Expectation,
        mirrored: bool,
    ) -> Result<Option<Sighting>, Finding> {
        let mut tried: Vec<Sighting> = Vec::new();
        for framing in self.settings.framings {
            tried.extend(self.look(
                frame,
                &framing.window(self.rig, camera, &expected.landmarks, expected.size_m),
                framing.mirrored ^ mirrored,
                expected,
            )?);
            if tried.iter().any(|sighting| self.is_sure(sighting, expected.side)) {
                break;
            }
        }
        Ok(tried.into_iter().max_by(|a, b| merit(a, expected.side).total_cmp(&merit(b, expected.side))))
    }

    /// The hand in a window, looked at again if it turns out to sit badly in it.
    fn look(
        &self,
        frame: &RigFrame,
        window: &Window,
        mirrored: bool,
        expected: &Expectation,
    ) -> Result<Option<Sighting>, Finding> {
        let Some(image) = &frame.images[window.camera] else { return Ok(None) };
        let mut sighting = self.models.landmarks.look(window, self.rig, image, mirrored)?;
        if sighting.presence < self.settings.least_presence {
            return Ok(None);
        }
        let framing = Framing { mirrored, ..self.settings.framings[0] };
        let landmarks = sighting.at_range(self.rig, self.range_m(window.camera, &expected.landmarks));
        let better = framing.window(self.rig, window.camera, &landmarks, expected.size_m);
        if misframing(window, &better) > self.settings.most_misframing {
            let again = self.models.landmarks.look(&better, self.rig, image, mirrored)?;
            if again.presence >= sighting.presence.min(self.settings.sure_presence) {
                sighting = again;
            }
        }
        Ok(Some(sighting))
    }
}

/// Presence, lowered for a hand that looks like the other side's.
fn merit(sighting: &Sighting, side: Option<Side>) -> f32 {
    sighting.presence * side.map_or(1.0, |side| (0.5 + sighting.likeness(side)).min(1.0))
}

/// How far the picture in one window lies from that in another, as a share of its width.
fn misframing(used: &Window, wanted: &Window) -> f64 {
    /// A hand fills about this share of the way from a window's middle to its edge.
    const LEVER: f64 = 0.6;
    let turn = shared::pose::log(&(wanted.camera_from_window.inverse() * used.camera_from_window));
    let zoom = (used.half_width / wanted.half_width).ln();
    (turn.xy().norm() / wanted.half_width).hypot(LEVER * zoom).hypot(LEVER * turn.z / 2.0) / 2.0
}
