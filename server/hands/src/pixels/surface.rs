//! The depth term: each point of the stereo surface pulls on the nearest visible vertex.

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use vision::statistics::median;

use crate::settings::Gating;

/// A point's distance from the plane that touches the mesh at `vertex`.
pub struct Touch {
    pub vertex: usize,
    pub gap_m: f32,
}

/// `points` are in the world and look like skin; `visible` are the vertices that the stereo pair could see.
pub fn touches(
    points: &[Point3<f32>],
    vertices: &[Point3<f32>],
    normals: &[Vector3<f32>],
    visible: &[usize],
    reach_m: f32,
) -> Vec<Touch> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| visible.iter().map(|&vertex| vertices[vertex][axis]).collect::<Vec<f32>>());
    let mut touches = Vec::with_capacity(points.len());
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for point in points {
                // Squared distances sort as their bits do, which leaves the low bits free to carry the index.
                let mut least = u32::MAX;
                for (index, ((x, y), z)) in xs.iter().zip(&ys).zip(&zs).enumerate() {
                    let squared = (x - point.x).powi(2) + (y - point.y).powi(2) + (z - point.z).powi(2);
                    least = least.min(squared.to_bits() & !0xffff | index as u32);
                }
                if f32::from_bits(least & !0xffff) < reach_m * reach_m {
                    let vertex = visible[least as usize & 0xffff];
                    touches.push(Touch { vertex, gap_m: normals[vertex].dot(&(point - vertices[vertex])) });
                }
            }
        },
    );
    touches
}

/// Whether there is enough depth on the hand, and whether it has the hand's form.
pub fn gate(touches: &[Touch], settings: &Gating) -> Result<(), Gate> {
    let gaps = || touches.iter().map(|touch| f64::from(touch.gap_m));
    let middle = median(gaps()).filter(|_| touches.len() >= settings.least_depth_points).ok_or(Gate::DepthValidity)?;
    let spread = median(gaps().map(|gap| (gap - middle).abs())).unwrap_or(0.0);
    if spread > settings.most_depth_spread_m { Err(Gate::DepthDispersion) } else { Ok(()) }
}
