//! The sparse map that the head was localised in.

use nalgebra::{Point2, Point3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapPoint {
    /// In the world of `segment`.
    pub position: Point3<f32>,
    pub rgb: [u8; 3],
    pub segment: u16,
}

/// A map point seen in a keyframe.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapObservation {
    /// An index into the list of map points.
    pub point: u32,
    pub frame: u32,
    pub camera: u8,
    pub pixel: Point2<f32>,
}
