//! Our own hand at work, drawn at random: training examples for the two networks, and scenes for tests.

pub mod attire;
mod clutter;
pub mod dice;
pub mod examples;
pub mod grasp;
pub mod known;
pub mod limb;
pub mod material;
pub mod render;
mod sensor;
pub mod solid;
pub mod stage;
pub mod surface;
pub mod textures;
