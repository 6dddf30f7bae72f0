//! A sample of one of the wearer's hands that has passed the gates.

use shared::hand::{JOINTS, Joints, Side, joint};
use shared::pose::Pose;
use shared::rig::Rig;

use super::node::{Node, View};
use crate::gating::Admitted;
use crate::settings::Terms;
use crate::sighting::{self, Sighting};
use crate::track::Sample;

#[derive(Clone)]
pub struct Knot<'a> {
    pub side: Side,
    pub time_s: f64,
    /// Knots of one run are of one hand, with no long gap between them.
    pub run: usize,
    /// Final, unlike the sample's.
    pub world_from_head: Pose,
    pub sample: &'a Sample,
    pub admitted: Admitted,
}

impl Knot<'_> {
    pub fn node(&self, rig: &Rig) -> Node {
        let view = |sighting: &Sighting| {
            View::new(sighting, &(self.world_from_head * rig.cameras[sighting.camera].head_from_camera))
        };
        Node {
            side: self.side,
            time_s: self.time_s,
            run: self.run,
            views: self.admitted.sightings.iter().map(view).collect(),
            pose_range_m: self
                .admitted
                .pose_usable
                .then(|| (sighting::centre(&self.admitted.landmarks) - rig.centre()).norm()),
            contacts: Vec::new(),
        }
    }

    /// Weighs each landmark of its `node` by whether it shows, and by how sure the network was of the hand.
    pub fn weigh(&self, node: &mut Node, hidden: &[(usize, [bool; JOINTS])], terms: &Terms) {
        for (view, sighting) in node.views.iter_mut().zip(&self.admitted.sightings) {
            let hidden =
                hidden.iter().find(|(camera, _)| *camera == sighting.camera).map_or([false; _], |(_, hidden)| *hidden);
            view.weights = hidden.map(|hidden| sighting.sureness() * if hidden { terms.hidden_weight } else { 1.0 });
            view.weights[joint::WRIST] *= terms.wrist_weight;
        }
    }

    /// Where the sightings put the landmarks, without a model.
    pub fn lifted(&self) -> Joints {
        self.admitted.landmarks.map(|point| self.world_from_head * point)
    }
}
