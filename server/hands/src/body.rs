//! Where the wearer's neck and shoulders probably are, in the head's frame. No camera need see them, and gravity only
//! hints at which way up the rig is worn, so they hold in any posture.

use nalgebra::{Point3, Vector3};
use shared::hand::Side;

use crate::Clip;

/// From cameras on an adult's brow to the base of the neck, and from there to a shoulder joint.
const NECK_BEHIND_M: f64 = 0.12;
const NECK_BELOW_M: f64 = 0.2;
const SHOULDER_M: f64 = 0.18;
/// How far the cameras may look down along the trunk, by their mounting and the neck's bend; the usual is in the
/// middle.
const PITCHES_DEG: [f64; 3] = [10.0, 35.0, 60.0];
/// How far the trunk may turn from where the head faces.
const TWISTS_DEG: [f64; 3] = [-25.0, 0.0, 25.0];

/// The log odds that a way up gains by agreeing with gravity and with the pictures, and by having the cameras side by
/// side.
const GRAVITY_WORTH: f64 = 2.0;
const PICTURES_WORTH: f64 = 1.5;
const BASELINE_WORTH: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Body {
    eyes: Point3<f64>,
    forward: Vector3<f64>,
    right: Vector3<f64>,
    /// That the rig is worn this way up, before any hand is seen.
    pub log_odds: f64,
}

impl Body {
    /// One for each way up that the rig might be worn.
    pub fn candidates(clip: Clip) -> Vec<Self> {
        let rig = clip.rig;
        let forward = rig.forward();
        let across =
            |vector: Vector3<f64>| (vector - forward * forward.dot(&vector)).try_normalize(1e-6).unwrap_or_default();
        let ups = clip.heads.iter().flatten().map(|head| head.world_from_head.inverse_transform_vector(&Vector3::z()));
        // Short where the cameras look straight down, since gravity then says nothing of their roll.
        let by_gravity = forward.cross(&ups.sum::<Vector3<f64>>().try_normalize(0.0).unwrap_or_default());
        let by_pictures = across(rig.cameras.iter().map(|camera| camera.head_from_camera * Vector3::x()).sum());
        let baselines = rig.cameras.iter().flat_map(|a| rig.cameras.iter().map(|b| a.centre() - b.centre()));
        let baseline = across(baselines.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default());
        let rights =
            [baseline, -baseline, by_pictures, across(by_gravity)].into_iter().filter(|right| right.norm() > 0.0);
        let body = |right: Vector3<f64>| {
            let log_odds = GRAVITY_WORTH * right.dot(&by_gravity)
                + PICTURES_WORTH * right.dot(&by_pictures)
                + BASELINE_WORTH * right.dot(&baseline).powi(2);
            Self { eyes: rig.centre(), forward, right, log_odds }
        };
        let bodies: Vec<Self> = rights.map(body).collect();
        if bodies.is_empty() { vec![body(vision::tangent::tangent_basis(&forward).column(0).into())] } else { bodies }
    }

    pub fn likeliest(clip: Clip) -> Self {
        Self::candidates(clip)
            .into_iter()
            .max_by(|a, b| a.log_odds.total_cmp(&b.log_odds))
            .expect("a rig is worn some way up")
    }

    /// Where the trunk faces, and its up.
    fn trunk(&self, pitch_deg: f64) -> [Vector3<f64>; 2] {
        let (sine, cosine) = pitch_deg.to_radians().sin_cos();
        let up = self.right.cross(&self.forward);
        [self.forward * cosine + up * sine, up * cosine - self.forward * sine]
    }

    fn shoulder(&self, side: Side, pitch_deg: f64, twist_deg: f64) -> Point3<f64> {
        let [facing, up] = self.trunk(pitch_deg);
        let (sine, cosine) = twist_deg.to_radians().sin_cos();
        let outward_m = if side == Side::Right { SHOULDER_M } else { -SHOULDER_M };
        self.eyes - facing * NECK_BEHIND_M - up * NECK_BELOW_M + (self.right * cosine + facing * sine) * outward_m
    }

    /// From a point to the nearest place where that shoulder can be.
    pub fn shoulder_gap_m(&self, side: Side, point: &Point3<f64>) -> f64 {
        let places = PITCHES_DEG.iter().flat_map(|&pitch| TWISTS_DEG.map(|twist| self.shoulder(side, pitch, twist)));
        places.map(|place| (point - place).norm()).fold(f64::INFINITY, f64::min)
    }

    /// How far a point lies from the middle of the body toward this side.
    pub fn outward_m(&self, side: Side, point: &Point3<f64>) -> f64 {
        self.right.dot(&(point - self.eyes)) * if side == Side::Right { 1.0 } else { -1.0 }
    }

    pub fn neck(&self) -> Point3<f64> {
        nalgebra::center(
            &self.shoulder(Side::Left, PITCHES_DEG[1], 0.0),
            &self.shoulder(Side::Right, PITCHES_DEG[1], 0.0),
        )
    }

    /// Where a hand of this side usually works, a little differently at each `attempt`.
    pub fn workplace(&self, side: Side, attempt: usize) -> Point3<f64> {
        let [facing, up] = self.trunk(PITCHES_DEG[1]);
        let (sine, cosine) = (2.4 * attempt as f64).sin_cos();
        self.shoulder(side, PITCHES_DEG[1], 0.0) + facing * 0.4 - up * 0.12 + (self.right * sine + up * cosine) * 0.08
    }
}
