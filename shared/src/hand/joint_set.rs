//! Some of a hand's joints.

use serde::{Deserialize, Serialize};

use super::JOINTS;

/// Bit `n` stands for joint `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JointSet(u32);

impl JointSet {
    pub const ALL: Self = Self((1 << JOINTS) - 1);

    pub fn contains(self, joint: usize) -> bool {
        joint < JOINTS && self.0 >> joint & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..JOINTS).filter(move |&joint| self.contains(joint))
    }

    pub fn len(self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The other joints.
    pub fn complement(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

impl FromIterator<usize> for JointSet {
    fn from_iter<I: IntoIterator<Item = usize>>(joints: I) -> Self {
        Self(joints.into_iter().fold(0, |bits, joint| {
            assert!(joint < JOINTS, "a hand has no joint {joint}");
            bits | 1 << joint
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_and_its_complement_share_out_the_joints_whatever_a_file_held() {
        let set = JointSet::from_iter([20, 0, 7, 7]);
        assert_eq!(Vec::from_iter(set.iter()), [0, 7, 20]);
        assert_eq!([set.len(), set.complement().len(), JointSet::default().len()], [3, 18, 0]);
        let damaged: JointSet = crate::binary::decode(&crate::binary::encode(&u32::MAX)).unwrap();
        assert!(damaged.len() == JOINTS && !damaged.contains(JOINTS) && damaged.complement().is_empty());
    }
}
