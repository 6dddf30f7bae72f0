//! What the pictures of one frame say of one hand. All is in the world.

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::hand::{JOINTS, JointSet, Joints};

use crate::joints;

#[derive(Clone, Debug)]
pub struct Observation {
    pub frame: usize,
    /// At least one, the surest first; they agree.
    pub views: Vec<View>,
    /// Some of the views again, with the stock network's landmarks.
    pub second_opinions: Vec<View>,
    /// Where the views put the joints, without a hand model.
    pub joints: Joints,
    /// An even sample of the skin by stereo; `None` where it was not matched.
    pub surface: Option<Vec<Point3<f32>>>,
    /// Why it could not begin or end a track by itself.
    pub doubt: Option<Gate>,
}

/// One camera's part of an observation.
#[derive(Clone, Debug)]
pub struct View {
    pub camera: usize,
    pub origin: Point3<f64>,
    pub landmarks: [Landmark; JOINTS],
    /// The log odds that this is a hand of the track's side.
    pub presence: f64,
    /// The unit direction from wrist to elbow.
    pub forearm: Vector3<f64>,
    /// Where the hand ends against what lies behind it; not where something covers it.
    pub outline: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    /// From the view's origin, for a hand whose middle is one unit away.
    pub offset: Vector3<f32>,
    /// Standard deviations of that, across the line of sight and along it.
    pub sigma: f32,
    pub depth_sigma: f32,
    /// 0 to 1: that the joint shows, and that it is something other than the hand itself that hides it.
    pub visibility: f32,
    pub covered: f32,
}

/// A point of an outline, as unit vectors at right angles.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub bearing: Vector3<f32>,
    pub outward: Vector3<f32>,
    pub sigma_rad: f32,
}

impl Landmark {
    pub fn bearing(&self) -> Vector3<f64> {
        self.offset.cast().normalize()
    }
}

impl View {
    /// The joints of a hand `range_m` away.
    pub fn at_range(&self, range_m: f64) -> Joints {
        self.landmarks.map(|landmark| self.origin + landmark.offset.cast() * range_m)
    }

    /// The hand's [`joints::size`] over its range.
    pub fn size_rad(&self) -> f64 {
        joints::size(&self.at_range(1.0))
    }
}

impl Observation {
    pub fn centre(&self) -> Point3<f64> {
        joints::centre(&self.joints)
    }

    /// The unit direction in which the surest view sees it.
    pub fn sight(&self) -> Vector3<f64> {
        (self.centre() - self.views[0].origin).normalize()
    }

    /// The surest view's, and more if the stock network agrees.
    pub fn presence(&self) -> f64 {
        const SECONDED: f64 = 2.0;
        self.views[0].presence + if self.second_opinions.is_empty() { 0.0 } else { SECONDED }
    }

    pub fn forearm(&self) -> Vector3<f64> {
        self.views.iter().map(|view| view.forearm).sum::<Vector3<f64>>().normalize()
    }

    /// In the view that shows the joint best.
    pub fn visibility(&self, joint: usize) -> f64 {
        self.views.iter().map(|view| f64::from(view.landmarks[joint].visibility)).fold(0.0, f64::max)
    }

    /// Of the last segment of the digit that ends at `tip`.
    pub fn digit_visibility(&self, tip: usize) -> f64 {
        (self.visibility(tip) + self.visibility(tip - 1)) / 2.0
    }

    pub fn covered(&self, joint: usize) -> f64 {
        self.views.iter().map(|view| f64::from(view.landmarks[joint].covered)).sum::<f64>() / self.views.len() as f64
    }

    pub fn seen(&self) -> JointSet {
        (0..JOINTS).filter(|&joint| self.visibility(joint) > 0.5).collect()
    }

    /// Whether most of its outline or of `other`'s is the other's too, in some camera: then both are of one hand,
    /// however differently they read its fingers.
    pub fn shares_outline(&self, other: &Self) -> bool {
        /// As a share of the hand's size.
        const NEAR: f64 = 0.04;
        let shared = |(a, b): (&View, &View)| {
            let near = (NEAR * a.size_rad()) as f32;
            let meets = |own: &&Edge| {
                b.outline
                    .iter()
                    .any(|edge| (edge.bearing - own.bearing).norm() < near && edge.outward.dot(&own.outward) > 0.7)
            };
            a.camera == b.camera && 2 * a.outline.iter().filter(meets).count() > a.outline.len().min(b.outline.len())
        };
        self.apart(&other.joints) < 1.0
            && self.views.iter().flat_map(|a| other.views.iter().map(move |b| (a, b))).any(shared)
    }

    /// The mean distance of `other`'s joints from these, as a share of the hand's size. Range counts for less: it is
    /// less certain.
    pub fn apart(&self, other: &Joints) -> f64 {
        const RANGE_WEIGHT: f64 = 0.25;
        let sight = self.sight();
        let gaps = self.joints.iter().zip(other).map(|(own, other)| other - own);
        let sum_m: f64 = gaps.map(|gap| (gap - sight * sight.dot(&gap) * (1.0 - RANGE_WEIGHT)).norm()).sum();
        sum_m / JOINTS as f64 / joints::size(&self.joints)
    }
}
