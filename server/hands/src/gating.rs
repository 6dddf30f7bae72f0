//! The tests that an observation must pass before the fit believes it. The two on depth are made where the depth
//! is, in [`crate::pixels`].

use shared::episode::Gate;
use shared::hand::{JOINT_PARENTS, JOINTS, Joints, Side};
use shared::rig::Rig;

use crate::settings::Gating;
use crate::sighting::{self, Sighting};
use crate::track::{Sample, lift};

/// What is left of a sample.
#[derive(Clone)]
pub struct Admitted {
    /// At least one.
    pub sightings: Vec<Sighting>,
    /// In the head's frame.
    pub landmarks: Joints,
    /// Whether the network's estimate of the fingers' depths may be used.
    pub pose_usable: bool,
    /// The first test that any part of it failed.
    pub failed: Option<Gate>,
}

pub struct Gates<'a> {
    pub rig: &'a Rig,
    pub settings: &'a Gating,
    /// The wearer's [`sighting::size`].
    pub size_m: f64,
    /// The landmarks of a mean hand.
    pub usual: Joints,
}

impl Gates<'_> {
    pub fn admit(&self, sample: &Sample, side: Side) -> Result<Admitted, Gate> {
        let (mut sightings, mut failed) = (sample.observation.sightings.clone(), None);
        let mut test = |gate: Gate, passes: &dyn Fn(&Sighting) -> bool| {
            failed = failed.or(sightings.extract_if(.., |sighting| !passes(sighting)).last().map(|_| gate));
            if sightings.is_empty() { Err(gate) } else { Ok(()) }
        };
        test(Gate::Confidence, &|sighting| sighting.presence >= self.settings.least_presence)?;
        test(Gate::Side, &|sighting| sighting.likeness(side) >= self.settings.least_likeness)?;

        let likely = |landmarks: &Joints| {
            (sighting::size(landmarks) / self.size_m).ln().abs() < self.settings.most_size_ratio.ln()
        };
        let lifted = lift::from_several(&sightings, self.rig).map(|lifted| lifted.landmarks).filter(likely);
        if lifted.is_none() && sightings.len() > 1 {
            failed = failed.or(Some(Gate::JointSpread));
            sightings.truncate(1);
        }
        let landmarks = lifted.unwrap_or_else(|| lift::from_one(&sightings[0], self.rig, self.size_m));
        let pose_usable = self.bone_misfit(&landmarks) < self.settings.most_bone_misfit;
        Ok(Admitted {
            sightings,
            landmarks,
            pose_usable,
            failed: failed.or((!pose_usable).then_some(Gate::BoneRatios)),
        })
    }

    /// How far the segments' shares of the hand differ from a mean hand's, in all.
    fn bone_misfit(&self, landmarks: &Joints) -> f64 {
        let shares = |joints: &Joints| {
            let lengths: [f64; JOINTS] =
                std::array::from_fn(|joint| (joints[joint] - joints[JOINT_PARENTS[joint]]).norm());
            lengths.map(|length| length / lengths.iter().sum::<f64>())
        };
        shares(landmarks).iter().zip(shares(&self.usual)).map(|(share, usual)| (share - usual).abs()).sum()
    }
}
