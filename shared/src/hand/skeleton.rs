//! The 21 joints that we report and the 16 bones that move them.

use nalgebra::Point3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// The order of every pair of hands; `side as usize` indexes it.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

pub const JOINTS: usize = 21;
pub type Joints = [Point3<f64>; JOINTS];

/// Indices of the joints that code names.
pub mod joint {
    pub const WRIST: usize = 0;
    pub const THUMB_TIP: usize = 4;
    pub const INDEX_KNUCKLE: usize = 5;
    pub const INDEX_TIP: usize = 8;
    pub const MIDDLE_KNUCKLE: usize = 9;
    pub const RING_KNUCKLE: usize = 13;
    pub const LITTLE_KNUCKLE: usize = 17;
}

#[rustfmt::skip]
pub const JOINT_NAMES: [&str; JOINTS] = [
    "wrist",
    "thumb_cmc", "thumb_mcp", "thumb_ip", "thumb_tip",
    "index_mcp", "index_pip", "index_dip", "index_tip",
    "middle_mcp", "middle_pip", "middle_dip", "middle_tip",
    "ring_mcp", "ring_pip", "ring_dip", "ring_tip",
    "little_mcp", "little_pip", "little_dip", "little_tip",
];

/// The wrist is its own parent.
pub const JOINT_PARENTS: [usize; JOINTS] = [0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19];

pub const BONES: usize = 16;

/// The joint that each bone turns about, in MANO's order: wrist, index, middle, little, ring, thumb.
pub const BONE_JOINTS: [usize; BONES] = [0, 5, 6, 7, 9, 10, 11, 17, 18, 19, 13, 14, 15, 1, 2, 3];

/// The wrist's bone, the palm, is its own parent.
pub const BONE_PARENTS: [usize; BONES] = [0, 0, 1, 2, 0, 4, 5, 0, 7, 8, 0, 10, 11, 0, 13, 14];

/// The bone that carries each joint.
pub const JOINT_CARRIERS: [usize; JOINTS] = [0, 0, 13, 14, 15, 0, 1, 2, 3, 0, 4, 5, 6, 0, 10, 11, 12, 0, 7, 8, 9];
