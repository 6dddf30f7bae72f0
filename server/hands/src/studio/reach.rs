//! The fit on joints that are known, to see which real poses and motions the model and its terms allow.

use nalgebra::{Point3, Vector3};
use shared::hand::{HandModel, JOINTS, Joints, Side};
use vision::solve::LevenbergMarquardt;

use crate::fit::{Fit, Node, State, View, grip_on};
use crate::model::{Articulated, Posed};
use crate::settings::Terms;
use crate::sighting;

/// A hand in the world. A joint that is not finite is unknown.
pub struct Known {
    pub side: Side,
    pub time_s: f64,
    pub joints: Joints,
}

/// The joints of one wearer's hands fitted to `known`, which is in order of time within each side. `sigma_m` is how
/// closely the known joints are believed.
pub fn fit_to_joints(model: &HandModel, terms: &Terms, known: &[Known], sigma_m: f64) -> Vec<Joints> {
    let hands = Side::BOTH.map(|side| Articulated::new(model, side, [Vector3::zeros(); JOINTS]));
    // The landmarks stay on the joints.
    let terms = &Terms { offset_mm: 1e-3, ..terms.clone() };
    let fit = Fit {
        hands: &hands,
        nodes: known.iter().map(|known| known.node(sigma_m, terms)).collect(),
        terms,
        learns_wearer: true,
    };
    let mut start = State { grips: Vec::new(), wearer: hands[0].usual_wearer() };
    let shaped = fit.shaped(&start);
    start.grips =
        known.iter().map(|known| grip_on(&shaped[known.side as usize], &known.joints, sigma_m, terms)).collect();
    let (state, _) = LevenbergMarquardt { iterations: 30, min_gain: 1e-3 }.minimise(&fit, start);
    let shaped = fit.shaped(&state);
    known.iter().zip(&state.grips).map(|(known, grip)| Posed::new(&shaped[known.side as usize], grip).joints).collect()
}

impl Known {
    /// As three cameras at right angles, each a metre away, would see it.
    pub(crate) fn node(&self, sigma_m: f64, terms: &Terms) -> Node {
        let weights = self.joints.map(|joint| if joint.x.is_finite() { 0.5 } else { 0.0 });
        let joints = self.joints.map(|joint| if joint.x.is_finite() { joint } else { self.joints[0] });
        let view = |axis: usize| {
            let origin: Point3<f64> = sighting::centre(&joints) + Vector3::ith(axis, 1.0);
            View {
                weights,
                origin,
                landmarks: joints.map(|joint| joint - origin),
                box_rad: sigma_m / terms.reprojection_boxes,
            }
        };
        Node {
            side: self.side,
            time_s: self.time_s,
            run: self.side as usize,
            views: (0..3).map(view).collect(),
            pose_range_m: None,
            contacts: Vec::new(),
        }
    }
}
