//! The terms of the fit that concern one knot.

use nalgebra::Vector3;
use shared::hand::{JOINT_PARENTS, JOINTS, anatomy, joint};
use vision::solve::Loss;
use vision::tangent::tangent_basis;

use super::knot::Contact;
use super::rows::Rows;
use crate::joints;
use crate::model::{Angles, GRASP_DEG, POSE_PRIOR, Posed, RANGES_DEG, TIPS};
use crate::nets::STOCK_OFFSETS_MM;
use crate::observation::{Landmark, Observation};
use crate::settings::Terms;

/// Well beyond its standard deviation, a landmark is probably on the wrong finger.
const LANDMARK_LOSS: Loss = Loss::Cauchy(1.5);
const CONTACT_LOSS: Loss = Loss::Cauchy(1.5);

/// The network's guess at a hidden joint is the same frame after frame, so it must not outweigh what was seen before.
fn weight(landmark: &Landmark, terms: &Terms) -> f64 {
    terms.hidden_weight + (1.0 - terms.hidden_weight) * f64::from(landmark.visibility)
}

/// Each joint's angle from its landmark's ray.
pub fn reprojection(rows: &mut Rows, posed: &Posed, observation: &Observation, terms: &Terms) {
    let ours = observation.views.iter().map(|view| (view, terms.reprojection, &[[0.0; 3]; JOINTS]));
    let stock = observation.second_opinions.iter().map(|view| (view, terms.second_opinion, &STOCK_OFFSETS_MM));
    for (view, factor, offsets_mm) in ours.chain(stock) {
        for (joint, landmark) in view.landmarks.iter().enumerate() {
            let across = tangent_basis(&landmark.bearing()) / (f64::from(landmark.sigma) * factor);
            let point = posed.beside(joint, Vector3::from(offsets_mm[joint]) * 1e-3);
            let range_m = (point - view.origin).norm();
            let toward = (point - view.origin) / range_m;
            let residuals = across.tr_mul(&toward);
            rows.add(residuals.into(), weight(landmark, terms), LANDMARK_LOSS, |axis, row| {
                let direction = (across.column(axis) - toward * residuals[axis]) / range_m;
                posed.beside_jacobian(joint, &point, &direction, row);
            });
        }
    }
}

/// Each segment rises toward or away from the camera as the network has it.
pub fn relative_depth(rows: &mut Rows, posed: &Posed, observation: &Observation, terms: &Terms) {
    for view in &observation.views {
        let to_middle = observation.centre() - view.origin;
        let estimated = view.at_range(to_middle.norm());
        let sight = (joints::centre(&estimated) - view.origin).normalize();
        for (joint, &parent) in JOINT_PARENTS.iter().enumerate().skip(1) {
            let sigma = view.landmarks[joint].depth_sigma.hypot(view.landmarks[parent].depth_sigma);
            let along = sight / (f64::from(sigma) * to_middle.norm() * terms.relative_depth);
            let residual =
                along.dot(&(posed.joints[joint] - posed.joints[parent] - (estimated[joint] - estimated[parent])));
            // The cameras stand close together, and the network makes the same mistake in each.
            let weight = weight(&view.landmarks[joint], terms) / observation.views.len() as f64;
            rows.add([residual], weight, LANDMARK_LOSS, |_, row| {
                posed.joint_jacobian(joint, &along, row);
                posed.joint_jacobian(parent, &-along, row);
            });
        }
    }
}

pub fn contacts(rows: &mut Rows, posed: &Posed, contacts: &[Contact]) {
    for contact in contacts {
        rows.add([contact.residual(posed)], contact.weight, CONTACT_LOSS, |_, row| {
            posed.vertex_jacobian(contact.vertex, &contact.normal, row)
        });
    }
}

pub fn pose_prior(rows: &mut Rows, angles: &Angles, terms: &Terms) {
    for synergy in &POSE_PRIOR {
        let sigma = (synergy.sigma_deg * terms.pose_prior).to_radians();
        let value: f64 = synergy.terms.iter().map(|&(angle, share)| share * angles[angle]).sum();
        rows.add([(value - synergy.usual_deg.to_radians()) / sigma], 1.0, Loss::Huber(1.5), |_, row| {
            synergy.terms.iter().for_each(|&(angle, share)| row[6 + angle] = share / sigma);
        });
    }
}

/// A finger behind a thing is most likely closed on it.
pub fn grasp_prior(rows: &mut Rows, angles: &Angles, observation: &Observation, terms: &Terms) {
    let sigma = terms.grasp_deg.to_radians();
    for (finger, &tip) in TIPS[..4].iter().enumerate() {
        let weight = (observation.covered(tip) + observation.covered(tip - 1)) / 2.0;
        for (angle, usual_deg) in [4 * finger, 4 * finger + 2].into_iter().zip(GRASP_DEG) {
            let residual = (angles[angle] - usual_deg.to_radians()) / sigma;
            rows.add([residual], weight, Loss::Huber(1.5), |_, row| row[6 + angle] = 1.0 / sigma);
        }
    }
}

pub fn joint_limits(rows: &mut Rows, angles: &Angles, terms: &Terms) {
    let weight = terms.joint_limit_deg.to_radians().powi(-2);
    for (angle, (min, max)) in RANGES_DEG.into_iter().enumerate() {
        rows.barrier(min.to_radians() - angles[angle], weight, |row| row[6 + angle] = -1.0);
        rows.barrier(angles[angle] - max.to_radians(), weight, |row| row[6 + angle] = 1.0);
    }
}

/// The angle between segments, which flexion and spread make together.
pub fn bend_limits(rows: &mut Rows, posed: &Posed, terms: &Terms) {
    /// The barrier starts this far inside the limit, so that it has force by the time that it is reached.
    const INSIDE_RAD: f64 = 0.1;
    for (joint, limit) in (joint::WRIST..JOINTS).filter_map(|joint| Some((joint, anatomy::bend_limit_rad(joint)?))) {
        let [inner, outer] = anatomy::segments(&posed.joints, joint);
        rows.barrier(inner.angle(&outer) - limit + INSIDE_RAD, terms.joint_limit_deg.to_radians().powi(-2), |row| {
            let hinge: Vector3<f64> = inner.cross(&outer).normalize();
            let by_inner = inner.cross(&hinge) / inner.norm_squared();
            let by_outer = hinge.cross(&outer) / outer.norm_squared();
            posed.joint_jacobian(JOINT_PARENTS[joint], &-by_inner, row);
            posed.joint_jacobian(joint, &(by_inner - by_outer), row);
            posed.joint_jacobian(joint + 1, &by_outer, row);
        });
    }
}
