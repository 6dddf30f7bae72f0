//! What a right hand does with its fingers, empty or on a thing. All is in the frame of its wrist.

use hands::model::{ANGLES, Angles, Articulated, PoseParameters, RANGES_DEG};
use nalgebra::{Point3, Vector3};
use shared::hand::{HandMesh, JOINT_PARENTS, JOINTS, Joints, joint};
use shared::pose::{self, Pose, Rotation};

use crate::dice::Dice;
use crate::solid::{Form, Solid};

/// For each digit from the thumb on, the angles that flex its three joints.
const FLEXIONS: [[usize; 3]; 5] = [[16, 19, 21], [0, 2, 3], [4, 6, 7], [12, 14, 15], [8, 10, 11]];
const THUMB: std::ops::Range<usize> = 16..ANGLES;

pub struct Grasp {
    pub angles: Angles,
    pub held: Vec<Solid>,
}

pub struct Grasper<'a> {
    pub hand: &'a Articulated<'a>,
    pub mesh: &'a HandMesh,
}

/// Balls that fill the hand: for each, the joint that its segment ends at, its centre and its radius.
pub fn flesh(joints: &Joints) -> impl Iterator<Item = (usize, Point3<f64>, f64)> {
    (1..JOINTS).flat_map(move |joint| {
        let parent = JOINT_PARENTS[joint];
        let radius_m = if parent == joint::WRIST || joint == 2 { 0.015 } else { 0.008 };
        [0.5, 1.0].map(|share| (joint, joints[parent].lerp(&joints[joint], share), radius_m))
    })
}

fn clearance_m(joints: &Joints, solid: &Solid, counts: impl Fn(usize) -> bool) -> f64 {
    let balls = flesh(joints).filter(|(joint, ..)| counts(*joint));
    balls.map(|(_, centre, radius_m)| solid.distance_m(&centre) - radius_m).fold(f64::INFINITY, f64::min)
}

fn within_ranges(angles: &Angles) -> Angles {
    Angles::from_fn(|angle, _| angles[angle].clamp(RANGES_DEG[angle].0.to_radians(), RANGES_DEG[angle].1.to_radians()))
}

/// Angles with the fingers curled by about `curl`, 0 to 1.
pub fn curled(curl: f64, dice: &mut Dice) -> Angles {
    let cascade = dice.normal(0.07) + 0.02;
    let apart = dice.spanning(0.02, 0.15);
    let mut curls: [f64; 4] = std::array::from_fn(|finger| curl + cascade * (finger as f64 - 1.5) + dice.normal(apart));
    // Pointing, counting and tapping set fingers apart.
    if dice.chance(0.35) {
        for (finger, curl) in curls.iter_mut().enumerate() {
            if dice.chance(if finger == 0 { 0.7 } else { 0.3 }) {
                *curl = dice.between(-0.05, 1.0).powi(2);
            }
        }
    }
    // From a hook, bent at the outer joints, to a beak, bent at the knuckles.
    let beak = dice.normal(0.2);
    let fan_deg = dice.between(-5.0, 14.0);
    let coupling = dice.between(0.3, 0.8);
    let mut degrees = Angles::zeros();
    for ((&[knuckle, middle, last], curl), fan) in FLEXIONS[1..].iter().zip(curls).zip([1.0, 0.1, -0.6, -1.5]) {
        degrees[knuckle] = 85.0 * (curl + beak).min(1.05) - 6.0 + dice.normal(5.0);
        degrees[middle] = 100.0 * (curl - 0.6 * beak).max(0.0) + dice.normal(5.0);
        degrees[last] = coupling * degrees[middle] + dice.normal(6.0);
        degrees[knuckle + 1] = (fan * fan_deg + dice.normal(3.0)) * (1.0 - degrees[knuckle] / 110.0);
    }
    for (angle, (mean, sigma)) in
        THUMB.zip([(0.0, 19.0), (0.0, 17.0), (0.0, 13.0), (15.0, 17.0), (0.0, 8.0), (15.0, 23.0)])
    {
        degrees[angle] = mean + dice.normal(sigma);
    }
    within_ranges(&degrees.map(f64::to_radians))
}

impl Grasper<'_> {
    pub fn joints(&self, angles: &Angles) -> Joints {
        self.mesh.posed_joints(&self.hand.pose(&PoseParameters { angles: *angles, ..Default::default() }))
    }

    pub fn any(&self, dice: &mut Dice) -> Grasp {
        loop {
            let grasp = match dice.below(20) {
                0..=7 => Some(Grasp { angles: curled(dice.between(0.0, 1.0).powf(1.4), dice), held: Vec::new() }),
                8 | 9 => Some(Grasp { angles: self.pinch(dice.between(0.012, 0.04), dice).0, held: Vec::new() }),
                10..=13 => self.precision(dice),
                _ => self.power(dice),
            };
            if let Some(grasp) = grasp.filter(|grasp| !self.thumb_passes_through_fingers(&grasp.angles)) {
                return grasp;
            }
        }
    }

    fn thumb_passes_through_fingers(&self, angles: &Angles) -> bool {
        let joints = self.joints(angles);
        let fingers = || flesh(&joints).filter(|(joint, ..)| *joint > joint::THUMB_TIP);
        let pierces = |at: &Point3<f64>| fingers().any(|(_, centre, radius_m)| (at - centre).norm() < radius_m + 0.004);
        joints[3..=joint::THUMB_TIP].iter().any(pierces)
    }

    /// The thumb's tip `gap_m` from a finger's joint, and that joint.
    fn pinch(&self, gap_m: f64, dice: &mut Dice) -> (Angles, usize) {
        let mut angles = curled(dice.between(0.15, 0.75), dice);
        let target = [8, 8, 8, 8, 7, 7, 12, 12, 6, 16][dice.below(10)];
        let joints = self.joints(&angles);
        let pad = (joints[target] - joints[target - 1]).cross(&-Vector3::z()).normalize();
        let toward = (pad + Vector3::z() * dice.between(0.0, if target % 4 == 0 { 0.8 } else { 3.0 })).normalize();
        let goal = joints[target] + toward * gap_m;
        let cost = |angles: &Angles| {
            (self.joints(angles)[joint::THUMB_TIP] - goal).norm() + 0.006 * angles.rows_range(THUMB).norm_squared()
        };
        let mut best = cost(&angles);
        for _ in 0..40 {
            let mut tried = angles;
            THUMB.for_each(|angle| tried[angle] += dice.normal(0.13));
            let tried = within_ranges(&tried);
            if cost(&tried) < best {
                best = cost(&tried);
                angles = tried;
            }
        }
        (angles, target)
    }

    /// A card, a plate, a pen or a small thing, between the thumb and a finger.
    fn precision(&self, dice: &mut Dice) -> Option<Grasp> {
        let (angles, finger) = self.pinch(0.014 + dice.spanning(0.002, 0.06), dice);
        let joints = self.joints(&angles);
        let across = joints[joint::THUMB_TIP] - joints[finger];
        let middle = joints[finger] + across / 2.0;
        let half_gap_m = (across.norm() / 2.0 - 0.007).max(0.001);
        (0..12).find_map(|_| {
            let away = (middle - joints[joint::INDEX_KNUCKLE] * 0.5).normalize() + dice.vector(0.5);
            let turn = Rotation::face_towards(&across, &away);
            let length_m = dice.spanning(0.012, 0.14);
            let width_m = if dice.chance(0.7) { length_m * dice.between(0.6, 1.3) } else { half_gap_m.max(0.004) };
            let centre = middle + turn * Vector3::y() * (length_m - dice.between(0.008, 0.05)).max(0.0);
            let solid = Solid {
                form: if dice.chance(0.5) { Form::Box } else { Form::Cylinder },
                half_size_m: Vector3::new(width_m, length_m, half_gap_m),
                scene_from_solid: Pose::from_parts(centre.into(), turn),
            };
            (clearance_m(&joints, &solid, |_| true) > -0.007).then(|| Grasp { angles, held: vec![solid] })
        })
    }

    /// A thing comes up against the open hand, and the digits close on it.
    fn power(&self, dice: &mut Dice) -> Option<Grasp> {
        let mut open = curled(0.0, dice);
        let mut closed = curled(dice.between(0.55, 1.0), dice);
        for flexions in &FLEXIONS[1..] {
            flexions.iter().for_each(|&angle| open[angle] = open[angle].min(0.3));
        }
        for angle in FLEXIONS[0] {
            open[angle] = dice.between(-0.6, 0.0);
            closed[angle] = dice.between(0.1, 0.8);
        }
        let radius_m = dice.spanning(0.007, 0.055);
        let diagonal = pose::exp(&(Vector3::y() * dice.between(-0.6, 0.15))) * dice.tilt(0.12);
        let (form, half_size_m, turn) = match dice.below(10) {
            0..=3 => (Form::Cylinder, Vector3::new(radius_m, radius_m, dice.between(0.04, 0.15)), diagonal),
            4 => (Form::Vessel, Vector3::new(0.04, 0.04, 0.055) * dice.between(0.7, 1.4), diagonal),
            5 => (Form::Ellipsoid, Vector3::from_fn(|_, _| dice.between(0.025, 0.06)), dice.rotation()),
            6 | 7 => (Form::Box, Vector3::from_fn(|_, _| dice.spanning(0.008, 0.09)), dice.tilt(0.4)),
            _ => {
                let wide_m = dice.between(0.04, 0.14);
                let flat = pose::exp(&(Vector3::x() * std::f64::consts::FRAC_PI_2)) * dice.tilt(0.3);
                (Form::any(dice), Vector3::new(wide_m, wide_m, dice.spanning(0.004, 0.06)), flat)
            }
        };
        let aim =
            Vector3::new(-dice.between(0.075, 0.12) - 0.4 * (half_size_m.x - 0.04).max(0.0), 0.0, dice.normal(0.015));
        let approach = Vector3::new(-dice.between(0.0, 0.5), -1.0, dice.normal(0.15));
        let joints = self.joints(&open);
        let at = |steps: u32| Solid {
            form,
            half_size_m,
            scene_from_solid: Pose::from_parts((aim + approach * 0.004 * f64::from(steps)).into(), turn),
        };
        let solid = (3..50).map(at).find(|solid| clearance_m(&joints, solid, |_| true) > -0.002)?;
        let mut held = vec![solid];
        if radius_m < 0.02 && form == Form::Cylinder && dice.chance(0.7) {
            held.push(beyond_handle(&solid, dice));
        }
        Some(Grasp { angles: self.closed_on(&solid, open, &closed), held })
    }

    /// Each joint bends until its own segment, or one beyond it, touches.
    fn closed_on(&self, solid: &Solid, open: Angles, closed: &Angles) -> Angles {
        const STEPS: usize = 16;
        let mut angles = open;
        let mut first_free = [0; 5];
        for _ in 0..STEPS {
            for (flexions, &first) in FLEXIONS.iter().zip(&first_free) {
                flexions[first..]
                    .iter()
                    .for_each(|&angle| angles[angle] += (closed[angle] - open[angle]) / STEPS as f64);
            }
            let joints = self.joints(&angles);
            for (digit, first) in first_free.iter_mut().enumerate() {
                let touches =
                    |segment: &usize| clearance_m(&joints, solid, |joint| joint == 4 * digit + 2 + segment) < -0.001;
                *first = (*first..3).rfind(touches).map_or(*first, |segment| segment + 1);
            }
        }
        angles
    }
}

/// A tool's head at the end of its handle, or a jug's body beside it.
fn beyond_handle(handle: &Solid, dice: &mut Dice) -> Solid {
    let half_size_m = Vector3::from_fn(|_, _| dice.between(0.015, 0.07));
    let offset = match dice.chance(0.5) {
        true => Vector3::z() * (handle.half_size_m.z + 0.02),
        false => Vector3::new(-1.0, -dice.between(0.0, 2.0), 0.0).normalize() * (half_size_m.x + 0.04),
    };
    Solid { form: Form::any(dice), half_size_m, scene_from_solid: handle.scene_from_solid * Pose::from(offset) }
}
