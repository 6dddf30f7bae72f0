//! The terms of the fit that concern one knot.

use nalgebra::Vector3;
use shared::hand::{JOINT_PARENTS, JOINTS, anatomy, joint};
use vision::solve::Loss;
use vision::tangent::tangent_basis_across;

use super::node::{Contact, View};
use super::rows::Rows;
use crate::model::{Angles, HABITS, Posed, RANGES_DEG};
use crate::settings::Terms;

/// Well beyond its standard deviation, a landmark is probably on the wrong finger or hidden.
const LANDMARK_LOSS: Loss = Loss::Cauchy(1.3);
const CONTACT_LOSS: Loss = Loss::Cauchy(1.5);

/// Each landmark's angle from its ray, as a share of the hand's box, so that a far hand counts as much as a near one.
pub fn reprojection(rows: &mut Rows, posed: &Posed, views: &[View], terms: &Terms) {
    for view in views {
        let sigma_rad = terms.reprojection_boxes * view.box_rad;
        for joint in 0..JOINTS {
            let (offset, bearing) = (posed.landmark(joint) - view.origin, view.landmarks[joint].normalize());
            let basis = tangent_basis_across(&bearing, &Vector3::ith(bearing.iamin(), -1.0));
            let across = [0, 1].map(|axis| basis.column(axis) / sigma_rad);
            let (range, toward) = (offset.norm(), offset.normalize());
            let residuals = across.map(|axis| axis.dot(&toward));
            rows.add(residuals, view.weights[joint], LANDMARK_LOSS, |axis, row| {
                posed.landmark_slopes(joint, &((across[axis] - toward * residuals[axis]) / range), row);
            });
        }
    }
}

/// Each segment rises toward or away from the camera as the network's estimate of this frame has it.
pub fn pose(rows: &mut Rows, posed: &Posed, views: &[View], range_m: f64, terms: &Terms) {
    for view in views {
        let sight = view.landmarks.iter().sum::<Vector3<f64>>().normalize() / terms.pose_m;
        for (joint, &parent) in JOINT_PARENTS.iter().enumerate().skip(1) {
            let estimated = (view.landmarks[joint] - view.landmarks[parent]) * range_m;
            // The palm's long segments are estimated less closely than a phalanx.
            let sight = if parent == joint::WRIST { sight / 2.0 } else { sight };
            let residual = sight.dot(&(posed.landmark(joint) - posed.landmark(parent) - estimated));
            // The cameras stand close together, and the network makes the same mistake in each.
            rows.add([residual], view.weights[joint] / views.len() as f64, LANDMARK_LOSS, |_, row| {
                posed.landmark_slopes(joint, &sight, row);
                posed.landmark_slopes(parent, &-sight, row);
            });
        }
    }
}

pub fn contacts(rows: &mut Rows, posed: &Posed, contacts: &[Contact]) {
    for contact in contacts {
        rows.add([contact.residual(posed)], contact.weight, CONTACT_LOSS, |_, row| {
            posed.vertex_slopes(contact.vertex, &contact.normal, row)
        });
    }
}

pub fn habits(rows: &mut Rows, angles: &Angles, terms: &Terms) {
    for habit in &HABITS {
        let sigma = (habit.sigma_deg * terms.habits).to_radians();
        let value: f64 = habit.terms.iter().map(|&(angle, share)| share * angles[angle]).sum();
        rows.add([(value - habit.usual_deg.to_radians()) / sigma], 1.0, Loss::Huber(1.5), |_, row| {
            habit.terms.iter().for_each(|&(angle, share)| row[6 + angle] = share / sigma);
        });
    }
}

pub fn ranges(rows: &mut Rows, angles: &Angles, terms: &Terms) {
    let weight = terms.range_deg.to_radians().powi(-2);
    for (angle, (least, most)) in RANGES_DEG.into_iter().enumerate() {
        rows.barrier(least.to_radians() - angles[angle], weight, |row| row[6 + angle] = -1.0);
        rows.barrier(angles[angle] - most.to_radians(), weight, |row| row[6 + angle] = 1.0);
    }
}

/// The angle between segments, which flexion and spread make together.
pub fn bends(rows: &mut Rows, posed: &Posed, terms: &Terms) {
    /// The barrier starts this far inside the limit, so that it has force by the time that it is reached.
    const INSIDE_RAD: f64 = 0.1;
    for (joint, limit) in (0..JOINTS).filter_map(|joint| Some((joint, anatomy::bend_limit_rad(joint)?))) {
        let [inner, outer] = anatomy::segments(&posed.joints, joint);
        rows.barrier(inner.angle(&outer) - limit + INSIDE_RAD, terms.bend_deg.to_radians().powi(-2), |row| {
            let hinge = inner.cross(&outer).normalize();
            let (by_inner, by_outer) =
                (inner.cross(&hinge) / inner.norm_squared(), hinge.cross(&outer) / outer.norm_squared());
            posed.joint_slopes(JOINT_PARENTS[joint], &-by_inner, row);
            posed.joint_slopes(joint, &(by_inner - by_outer), row);
            posed.joint_slopes(joint + 1, &by_outer, row);
        });
    }
}
