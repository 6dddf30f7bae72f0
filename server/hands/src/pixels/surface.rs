//! The depth term: each point of the stereo surface pulls on the nearest visible vertex.

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::finding::Finding;
use shared::hand::Joints;
use shared::rig::Camera;
use vision::image::Image;
use vision::statistics::median;

use super::drawn::Drawn;
use super::skin::{self, Skin};
use crate::settings::Gating;
use crate::sighting;

/// Room around the landmarks for the hand's flesh and for their error in range.
const MARGIN_M: f64 = 0.03;
/// More points than this repeat one another.
const MOST_POINTS: usize = 400;

/// All that stereo finds around `landmarks`, in the head's frame.
pub fn matched(
    views: &[(Camera, Image)],
    landmarks: &Joints,
    matcher: &depth::Matcher,
) -> Result<Vec<Point3<f32>>, Finding> {
    let views: Vec<(&Camera, &Image)> = views.iter().map(|(camera, image)| (camera, image)).collect();
    let middle = sighting::centre(landmarks);
    let radius_m = landmarks.iter().map(|point| (point - middle).norm()).fold(0.0, f64::max) + MARGIN_M;
    Ok(depth::around(&views, middle, radius_m, matcher)?.iter().map(|point| point.position).collect())
}

/// An even sample of those `points` in the world that look like skin.
pub fn on_skin(
    points: impl Iterator<Item = Point3<f32>>,
    image: &Image,
    drawn: &Drawn,
    skin: Option<&Skin>,
) -> Vec<Point3<f32>> {
    let is_skin = |point: &Point3<f32>| {
        skin.is_none_or(|skin| skin.log_odds(&skin::colour(image, drawn.project(point).xy())) > 0.0)
    };
    let points: Vec<Point3<f32>> = points.filter(is_skin).collect();
    let count = points.len().min(MOST_POINTS);
    (0..count).map(|index| points[index * points.len() / count]).collect()
}

/// How far the points lie behind the drawn mesh, at the median, if enough of them lie on it.
pub fn range_shift_m(points: &[Point3<f32>], drawn: &Drawn, settings: &Gating) -> Option<f64> {
    let seen = points.iter().map(|point| drawn.project(point));
    let behind: Vec<f64> =
        seen.map(|point| f64::from(point.z - drawn.depth_at(point.xy()))).filter(|behind| behind.is_finite()).collect();
    let enough = behind.len() >= settings.least_depth_points;
    median(behind).filter(|_| enough)
}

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
    vision::simd::vectorised(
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
