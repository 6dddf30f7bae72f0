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

/// What is known of a hand before looking.
#[derive(Clone)]
pub struct Expectation {
    /// In the head's frame.
    pub landmarks: Joints,
    pub size_m: f64,
    pub side: Option<Side>,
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
    /// The cameras that show most of the hand: those that show all of it first, and then the furthest apart first.
    pub fn cameras_on(&self, frame: &RigFrame, landmarks: &Joints) -> Vec<usize> {
        let cameras = &self.rig.cameras;
        let shown = |camera: usize| landmarks.iter().filter(|point| cameras[camera].sees(point).is_some()).count();
        let present = (0..cameras.len()).filter(|&camera| frame.images[camera].is_some());
        let mut left: Vec<(usize, usize)> = present.map(|camera| (camera, shown(camera))).collect();
        left.retain(|&(_, shown)| shown >= self.settings.least_landmarks_in_view);
        let mut chosen: Vec<usize> = Vec::new();
        let apart = |camera: usize, chosen: &[usize]| {
            let others = chosen.iter().map(|&other| cameras[other].centre());
            let gaps = others.map(|other| (other - cameras[camera].centre()).norm());
            gaps.reduce(f64::min).unwrap_or_else(|| (self.rig.centre() - cameras[camera].centre()).norm())
        };
        while let Some(best) = (0..left.len()).max_by(|&a, &b| {
            let [a, b] = [a, b].map(|index| (left[index].1.min(JOINTS - 2), apart(left[index].0, &chosen)));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        }) {
            chosen.push(left.remove(best).0);
        }
        chosen
    }

    pub fn observe(&self, frame: &RigFrame, expected: &Expectation) -> Result<Option<Observation>, Finding> {
        let mut expected = expected.clone();
        let mut sightings: Vec<Sighting> = Vec::new();
        for camera in self.cameras_on(frame, &expected.landmarks).into_iter().take(self.settings.most_views) {
            let Some(sighting) = self.sight(frame, camera, &expected)? else { continue };
            if sightings.is_empty() && self.is_sure(&sighting, expected.side) {
                // The next camera is aimed at where the hand turned out to be.
                expected.landmarks = sighting.at_range(self.rig, self.range_m(camera, &expected.landmarks));
            }
            sightings.push(sighting);
            let sure = sightings.iter().filter(|sighting| self.is_sure(sighting, expected.side)).count();
            if sure >= self.settings.views && self.agreed(&sightings, &expected).is_some() {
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
    fn sight(&self, frame: &RigFrame, camera: usize, expected: &Expectation) -> Result<Option<Sighting>, Finding> {
        let mut tried: Vec<Sighting> = Vec::new();
        for framing in self.settings.framings {
            tried.extend(self.look(frame, &framing.window(self.rig, camera, &expected.landmarks), framing.mirrored)?);
            if tried.iter().any(|sighting| self.is_sure(sighting, expected.side)) {
                break;
            }
        }
        Ok(tried.into_iter().max_by(|a, b| merit(a, expected.side).total_cmp(&merit(b, expected.side))))
    }

    /// The hand in a window, looked at again if it turns out to sit badly in it.
    pub fn look(&self, frame: &RigFrame, window: &Window, mirrored: bool) -> Result<Option<Sighting>, Finding> {
        let Some(image) = &frame.images[window.camera] else { return Ok(None) };
        let mut sighting = self.models.landmarks.look(window, self.rig, image, mirrored)?;
        if sighting.presence < self.settings.least_presence {
            return Ok(None);
        }
        let framing = Framing { mirrored, ..self.settings.framings[0] };
        let better = framing.window(self.rig, window.camera, &sighting.at_range(self.rig, 1.0));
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
