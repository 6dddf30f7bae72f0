//! Whose hand a trail follows, and which of the two.

use nalgebra::{Point3, Vector3};
use shared::hand::{Side, joint};
use shared::rig::Rig;
use vision::statistics::{mean, median};

use crate::body::Body;
use crate::settings::Ownership;
use crate::sighting;
use crate::track::{Sample, Trail};

pub struct Judge<'a> {
    pub rig: &'a Rig,
    pub rightward: Vector3<f64>,
    pub settings: &'a Ownership,
}

/// Each kind of evidence as the log odds that a trail is the wearer's hand of one side.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// The wrist stays within an arm's length of that shoulder.
    pub reach: f64,
    /// The forearm leads to an elbow that hangs from that shoulder.
    pub elbow: f64,
    /// It goes along when the wearer walks.
    pub company: f64,
    /// It looks like a hand of that side.
    pub likeness: f64,
}

impl Evidence {
    pub fn total(&self) -> f64 {
        self.reach + self.elbow + self.company + self.likeness
    }
}

impl Judge<'_> {
    pub fn evidence(&self, samples: &[Sample], side: Side) -> Evidence {
        let settings = self.settings;
        let over = |odds: &dyn Fn(&Sample) -> Option<f64>| mean(samples.iter().filter_map(odds));
        let within = |sample: &Sample, point: Point3<f64>, limit_m: f64| {
            (limit_m - self.shoulder_gap_m(sample, side, point)) / settings.doubt_m
        };
        let wrist = |sample: &Sample| sample.observation.landmarks[joint::WRIST];
        let elbow = |sample: &Sample, forearm: Vector3<f64>| {
            within(sample, wrist(sample) + forearm * settings.forearm_m, settings.elbow_reach_m).clamp(-4.0, 2.0)
        };
        // Without stereo the palm's line stands in for the forearm's, from which a wrist can bend it far.
        let by_palm = |sample: &Sample| {
            Some(elbow(sample, -sighting::palm_axis(&sample.observation.landmarks).normalize()) / 2.0)
        };
        let by_stereo = over(&|sample| Some(elbow(sample, sample.forearm?)));
        let likeness = over(&|sample| Some(sample.likeness(side))).unwrap_or(0.5).clamp(0.01, 0.99);
        Evidence {
            reach: over(&|sample| Some(within(sample, wrist(sample), settings.wrist_reach_m).clamp(-6.0, 0.5)))
                .unwrap_or(0.0),
            elbow: by_stereo.or(over(&by_palm)).unwrap_or(0.0),
            company: self.company(samples),
            likeness: (likeness / (1.0 - likeness)).ln().min(0.5),
        }
    }

    /// The side of the wearer that the samples best fit, with the log odds, if they fit one.
    pub fn wearers_side(&self, samples: &[Sample]) -> Option<(Side, f64)> {
        let odds = Side::BOTH.map(|side| (side, self.evidence(samples, side).total()));
        odds.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, odds)| *odds > 0.0)
    }

    /// Each trail with the wearer's side, or `None` for someone else's; in order of time.
    pub fn assign(&self, trails: Vec<Trail>) -> Vec<(Trail, Option<Side>)> {
        let claim = |trail: Trail| {
            let claim = self.wearers_side(&trail.0);
            (claim.map_or(0.0, |(_, odds)| odds * (trail.0.len() as f64).sqrt()), trail, claim.map(|(side, _)| side))
        };
        exclusive(trails.into_iter().map(claim).collect())
    }

    fn body(&self, sample: &Sample) -> Body {
        Body::new(self.rig, &sample.world_from_head, &self.rightward)
    }

    fn shoulder_gap_m(&self, sample: &Sample, side: Side, point: Point3<f64>) -> f64 {
        let (body, twist) = (self.body(sample), self.settings.trunk_twist_deg.to_radians());
        [-twist, 0.0, twist]
            .map(|twist| (point - body.shoulder(side, twist)).norm())
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    }

    /// Compares the hand's travel with the neck's over each second or so. A wearer who stays put gives no evidence.
    fn company(&self, samples: &[Sample]) -> f64 {
        const STEPS: usize = 8;
        let places =
            |sample: &Sample| (sample.world_from_head * self.body(sample).neck, sighting::centre(&sample.in_world()));
        let (mut along, mut walked) = (0.0, 0.0);
        for (from, to) in samples.iter().map(places).zip(samples.iter().skip(STEPS).map(places)).step_by(STEPS) {
            along += (to.0 - from.0).dot(&(to.1 - from.1));
            walked += (to.0 - from.0).norm_squared();
        }
        (4.0 * (along - walked / 2.0) / (walked + self.settings.telling_walk_m.powi(2))).clamp(-1.0, 2.0)
    }
}

/// The wearer has one hand of each side. The strongest claims choose first. A weaker trail that shares time with one
/// of them is someone else's, unless it then lies on the same hand: in that case the rest of it stands.
pub fn exclusive(mut claims: Vec<(f64, Trail, Option<Side>)>) -> Vec<(Trail, Option<Side>)> {
    /// Two trails of one hand can differ by this much, mostly in range.
    const SAME_HAND_M: f64 = 0.15;
    claims.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut settled: Vec<(Trail, Option<Side>)> = Vec::new();
    for (_, trail, side) in claims {
        let trail = if side.is_some() { trail.without_unsure_end() } else { trail };
        let rivals: Vec<&Trail> = settled
            .iter()
            .filter(|(other, own)| side.is_some() && *own == side && other.shares_time_with(&trail))
            .map(|(other, _)| other)
            .collect();
        let rival_at = |sample: &Sample| rivals.iter().find_map(|rival| rival.at(sample.frame));
        let apart_m = trail
            .0
            .iter()
            .filter_map(|sample| Some(sighting::distance(&sample.in_world(), &rival_at(sample)?.in_world())));
        if median(apart_m).is_some_and(|apart_m| apart_m > SAME_HAND_M) {
            settled.push((trail, None));
            continue;
        }
        let earlier_rivals = |sample: &Sample| rivals.iter().filter(|rival| rival.0[0].frame < sample.frame).count();
        let free: Vec<Sample> = trail.0.into_iter().filter(|sample| rival_at(sample).is_none()).collect();
        let parts: Vec<_> = free
            .chunk_by(|a, b| earlier_rivals(a) == earlier_rivals(b))
            .map(|part| (Trail(part.to_vec()), side))
            .collect();
        settled.extend(parts);
    }
    settled.sort_by_key(|(trail, _)| trail.0[0].frame);
    settled
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use shared::hand::JOINTS;
    use shared::pose::Pose;

    use super::*;
    use crate::sighting::Sighting;
    use crate::track::observe::Observation;

    /// A right hand at `x_m`, which `views` cameras agree on where two should.
    fn samples(frames: Range<usize>, x_m: f64, views: usize) -> impl Iterator<Item = Sample> {
        let sighting = Sighting { camera: 0, landmarks: [Vector3::z(); JOINTS], presence: 1.0, rightness: 1.0 };
        let observation =
            Observation { sightings: vec![sighting; views], landmarks: [Point3::new(x_m, 0.0, 0.4); JOINTS] };
        frames.map(move |frame| Sample {
            frame,
            world_from_head: Pose::identity(),
            observation: observation.clone(),
            views_owed: 2,
            windows: Vec::new(),
            forearm: None,
        })
    }

    #[test]
    fn a_second_hand_of_one_side_is_someone_elses_unless_the_first_had_gone_astray() {
        let owner_of_later = |views_at_end: usize| {
            let earlier = Trail(samples(0..20, 0.0, 2).chain(samples(20..22, 0.3, views_at_end)).collect());
            let claims = [(9.0, earlier), (5.0, Trail(samples(20..30, 0.0, 2).collect()))];
            exclusive(claims.map(|(odds, trail)| (odds, trail, Some(Side::Right))).into())[1].1
        };
        assert_eq!([2, 1].map(owner_of_later), [None, Some(Side::Right)]);
    }
}
