//! What the head, depth and hand stages share: pictures, warps, triangulation and least squares.

pub mod align;
pub mod colour;
pub mod image;
pub mod plane;
pub mod raster;
pub mod simd;
pub mod solve;
pub mod statistics;
pub mod tangent;
pub mod triangulate;
pub mod warp;
