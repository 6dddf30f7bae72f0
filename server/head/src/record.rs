//! What the tracker keeps of each frame, to place it again in the finished map.

use shared::pose::Pose;

use crate::map::Observation;

pub struct Record {
    pub stamp_ns: i64,
    pub tracked: Option<Tracked>,
}

pub struct Tracked {
    /// The latest keyframe at the time.
    pub keyframe: usize,
    pub keyframe_from_head: Pose,
    /// `None` for the keyframe's own frame.
    pub observations: Option<Box<[Observation]>>,
}
