//! The arrays of a frame, under the same names in `npz` and `lerobot`.

use shared::episode::State;
use shared::hand::{BONE_JOINTS, BONES, JOINT_CARRIERS, JOINTS, Side};
use shared::pose::Pose;

use crate::take::Sample;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Real,
    Whole,
    Flag,
}

type Read = Box<dyn Fn(&Sample) -> Option<Vec<f64>> + Send + Sync>;

pub struct Field {
    pub name: String,
    /// Empty for a single number.
    pub shape: &'static [usize],
    pub kind: Kind,
    pub meaning: &'static str,
    /// `None` where the head or hand is missing.
    pub read: Read,
}

impl Field {
    fn new(
        name: String,
        (kind, shape): (Kind, &'static [usize]),
        meaning: &'static str,
        read: impl Fn(&Sample) -> Option<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self { name, shape, kind, meaning, read: Box::new(read) }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

pub const POSE_NAMES: [&str; 7] = ["x", "y", "z", "qx", "qy", "qz", "qw"];
const POSE: (Kind, &[usize]) = (Kind::Real, &[POSE_NAMES.len()]);
const POINTS: (Kind, &[usize]) = (Kind::Real, &[JOINTS, 3]);
const NUMBER: (Kind, &[usize]) = (Kind::Real, &[]);
const SIGMA: &str = "the expected error in millimetres";

pub fn all() -> Vec<Field> {
    let mut fields = vec![
        Field::new("head_world".into(), POSE, "world from head", |sample| pose(sample.world_from_head())),
        Field::new("head_sigma_mm".into(), NUMBER, SIGMA, |sample| Some(vec![sample.frame.head?.sigma_mm.into()])),
    ];
    fields.extend(marks("head", |sample| sample.head_state()));
    for side in Side::BOTH {
        fields.extend(hand(side));
        fields.extend(marks(&format!("hand_{}", side.name()), move |sample| sample.hand_state(side)));
    }
    fields.extend(Side::BOTH.map(visibility));
    fields
}

fn hand(side: Side) -> [Field; 7] {
    let name = |part: &str, rest: &str| format!("{part}_{}_{rest}", side.name());
    let joints = move |sample: &Sample, frame_from_world: Pose| {
        Some(sample.joints(side)?.iter().flat_map(|joint| <[f64; 3]>::from(frame_from_world * joint)).collect())
    };
    let rotations = move |sample: &Sample| {
        let bones = sample.meshes[side as usize].bones(&sample.hand(side)?.pose);
        // A joint turns with the bone that starts at it; a fingertip, with the bone that ends there.
        let bone = |joint| BONE_JOINTS.iter().position(|&start| start == joint).unwrap_or(JOINT_CARRIERS[joint]);
        Some((0..JOINTS).flat_map(|joint| <[f64; 4]>::from(bones[bone(joint)].rotation.coords)).collect())
    };
    [
        Field::new(name("wrist", "world"), POSE, "world from wrist", move |sample| pose(sample.world_from_wrist(side))),
        Field::new(name("wrist", "head"), POSE, "head from wrist", move |sample| pose(sample.head_from_wrist(side))),
        Field::new(name("hand", "world"), POINTS, "the joints in the world", move |sample| {
            joints(sample, Pose::identity())
        }),
        Field::new(name("hand", "head"), POINTS, "the joints in the head's frame", move |sample| {
            joints(sample, sample.world_from_head()?.inverse())
        }),
        Field::new(
            name("hand", "world_rotation"),
            (Kind::Real, &[JOINTS, 4]),
            "world from each joint; in a flat hand all have the wrist's axes",
            rotations,
        ),
        Field::new(
            name("hand", "fingers"),
            (Kind::Real, &[BONES - 1, 3]),
            "each finger bone's turn from flat, relative to its parent, as a rotation vector",
            move |sample| Some(sample.hand(side)?.pose.fingers.iter().flatten().map(|&value| value.into()).collect()),
        ),
        Field::new(name("hand", "sigma_mm"), NUMBER, SIGMA, move |sample| {
            Some(vec![sample.hand(side)?.sigma_mm.into()])
        }),
    ]
}

fn visibility(side: Side) -> Field {
    const MEANING: &str =
        "for each joint: 0 not known (the hand is missing, or the episode does not say), 1 hidden, 2 seen";
    Field::new(format!("hand_{}_visibility", side.name()), (Kind::Whole, &[JOINTS]), MEANING, move |sample| {
        let code = |joint| sample.seen(side).map_or(0.0, |seen| if seen.contains(joint) { 2.0 } else { 1.0 });
        Some((0..JOINTS).map(code).collect())
    })
}

fn marks(name: &str, state: impl Fn(&Sample) -> Option<State> + Copy + Send + Sync + 'static) -> [Field; 2] {
    let code =
        move |sample: &Sample| state(sample).map_or(0.0, |state| if state == State::Bridged { 1.0 } else { 2.0 });
    [
        Field::new(format!("{name}_state"), (Kind::Whole, &[]), "0 missing, 1 bridged, 2 measured", move |sample| {
            Some(vec![code(sample)])
        }),
        Field::new(format!("{name}_valid"), (Kind::Flag, &[]), "true only where measured", move |sample| {
            Some(vec![f64::from(state(sample) == Some(State::Measured))])
        }),
    ]
}

fn pose(pose: Option<Pose>) -> Option<Vec<f64>> {
    pose.map(|pose| pose.translation.vector.iter().chain(&pose.rotation.coords).copied().collect())
}
