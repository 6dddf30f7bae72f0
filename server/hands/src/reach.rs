//! What the arm's geometry says of whose a hand is, and of its side.

use nalgebra::Point3;
use shared::hand::{Side, joint};
use vision::statistics::mean;

use crate::Clip;
use crate::body::Body;
use crate::observation::Observation;

/// The log odds that `observations` are of the wearer's hand of this side: its wrist stays within an arm's length of
/// that shoulder, its forearm leads to an elbow that hangs from it, and it goes along when the wearer walks.
pub fn log_odds(clip: Clip, body: &Body, side: Side, observations: &[Observation]) -> f64 {
    let settings = &clip.settings.ownership;
    let of_one = |seen: &Observation| {
        let head_from_world = clip.world_from_head(seen.frame).inverse();
        let within = |point: Point3<f64>, reach_m: f64| {
            (reach_m - body.shoulder_gap_m(side, &(head_from_world * point))) / settings.doubt_m
        };
        let wrist = seen.joints[joint::WRIST];
        let elbow = wrist + seen.forearm() * settings.forearm_m;
        within(wrist, settings.wrist_reach_m).clamp(-6.0, 0.5) + within(elbow, settings.elbow_reach_m).clamp(-4.0, 2.0)
    };
    mean(observations.iter().map(of_one)).unwrap_or(0.0) + company(clip, body, observations)
}

/// The log odds that a hand is of this side: by its looks, and by its elbow, which stays on its side though wrists
/// cross.
pub fn sureness(clip: Clip, body: &Body, side: Side, seen: &Observation) -> f64 {
    let settings = &clip.settings.ownership;
    let elbow = clip
        .world_from_head(seen.frame)
        .inverse_transform_point(&(seen.joints[joint::WRIST] + seen.forearm() * settings.forearm_m));
    let is_near =
        body.shoulder_gap_m(side, &elbow).min(body.shoulder_gap_m(side.other(), &elbow)) < settings.elbow_reach_m;
    let by_elbow = (body.outward_m(side, &elbow) / settings.elbow_side_m).clamp(-3.0, 0.0);
    seen.presence() + if is_near { by_elbow } else { 0.0 }
}

/// Compares the hand's travel with the neck's over each second or so. A wearer who stays put gives no evidence.
fn company(clip: Clip, body: &Body, observations: &[Observation]) -> f64 {
    let second = |seen: &Observation| clip.time_s(seen.frame) as u64;
    let places = observations.chunk_by(|a, b| second(a) == second(b)).map(|within| {
        let [from, to] = [&within[0], &within[within.len() - 1]];
        let walk = clip.world_from_head(to.frame) * body.neck() - clip.world_from_head(from.frame) * body.neck();
        (walk.dot(&(to.centre() - from.centre())), walk.norm_squared())
    });
    let (along, walked) = places.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    (4.0 * (along - walked / 2.0) / (walked + clip.settings.ownership.telling_walk_m.powi(2))).clamp(-1.0, 2.0)
}
