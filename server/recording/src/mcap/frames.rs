//! The tree of frames of reference: ROS's `/tf_static` and `/tf`, and Foxglove's `FrameTransform`.

use std::collections::BTreeMap;

use shared::finding::Flaw;
use shared::pose::Pose;

use crate::settings::CALIBRATION;
use crate::tree::Node;

#[derive(Default)]
pub struct Frames {
    /// By child: its parent and `parent_from_child`, or nothing if it moves.
    links: BTreeMap<String, Option<(String, Pose)>>,
}

impl Frames {
    pub fn is_in(message: &Node) -> bool {
        message.get("transforms child_frame_id").is_some() && message.get("twist").is_none()
    }

    pub fn add(&mut self, message: &Node) -> Result<(), Flaw> {
        if let Some(list) = message.get("transforms") {
            return list.items().try_for_each(|one| self.add(&one));
        }
        let name = |node: &Node, key| node.text_at(key).trim_start_matches('/').to_owned();
        let parent =
            message.get("header").map_or_else(|| name(message, "parent_frame_id"), |header| name(&header, "frame_id"));
        let transform = message.get("transform").unwrap_or_else(|| message.clone());
        let part = |key| transform.get(key).filter(|part| !part.value.is_null());
        let [x, y, z] = part("translation").map_or(Ok([0.0; 3]), |shift| shift.numbers_at(["x", "y", "z"]))?;
        let [i, j, k, w] =
            part("rotation").map_or(Ok([0.0, 0.0, 0.0, 1.0]), |turn| turn.numbers_at(["x", "y", "z", "w"]))?;
        self.link(name(message, "child_frame_id"), parent, transform.pose([x, y, z, i, j, k, w])?);
        Ok(())
    }

    pub fn link(&mut self, child: String, parent: String, pose: Pose) {
        let is_same = |before: &Pose| {
            let change = before.inv_mul(&pose);
            change.translation.vector.norm().max(change.rotation.angle()) < CALIBRATION.max_link_change
        };
        let link = self.links.entry(child).or_insert_with(|| Some((parent, pose)));
        link.take_if(|(_, before)| !is_same(before));
    }

    /// The topmost frame that `frame` is fixed to, which may be itself, and its pose there.
    pub fn root<'a>(&'a self, frame: &'a str) -> (&'a str, Pose) {
        let mut root = frame;
        let mut root_from_frame = Pose::identity();
        // No more steps than links, should they form a ring.
        for _ in 0..self.links.len() {
            let Some(Some((parent, pose))) = self.links.get(root) else { break };
            root = parent;
            root_from_frame = pose * root_from_frame;
        }
        (root, root_from_frame)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.links.iter().flat_map(|(child, link)| link.iter().flat_map(move |(parent, _)| [&parent[..], child]))
    }
}
