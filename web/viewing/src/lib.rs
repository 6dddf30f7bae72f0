//! What the viewer shows, worked out without a browser so that native tests reach it.
//!
//! Pixels on screen are CSS pixels, with y down.

pub mod address;
pub mod camera;
pub mod clips;
pub mod depth;
pub mod layout;
pub mod measure;
pub mod optics;
pub mod orbit;
pub mod posed;
pub mod scenery;
pub mod strokes;
pub mod timeline;
pub mod tracks;
pub mod words;

pub type Point = nalgebra::Point3<f32>;
