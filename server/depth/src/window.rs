//! Depth around one place, such as a hand.

use nalgebra::{Point3, Vector3};
use shared::finding::Finding;
use shared::lens::Pixel;
use shared::pose::Rotation;
use shared::rig::Camera;
use vision::image::Image;

use crate::fuse::measure;
use crate::matcher::Matcher;
use crate::rectify::{Pair, Target};
use crate::settings::WINDOW;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    /// In the head's frame.
    pub position: Point3<f32>,
    /// Up to 1.
    pub confidence: f32,
}

/// The surface within `radius_m` of `centre` that `views[0]` sees, measured against each of the other views; nothing
/// where none of them can. All is in the head's frame. A picture may be a crop, with its camera moved to match.
pub fn around(
    views: &[(&Camera, &Image)],
    centre: Point3<f64>,
    radius_m: f64,
    matcher: &Matcher,
) -> Result<Vec<SurfacePoint>, Finding> {
    let Some((&(reference, picture), partners)) = views.split_first() else { return Ok(Vec::new()) };
    let toward = centre - reference.centre();
    let in_camera = reference.head_from_camera.inverse_transform_vector(&toward);
    let Some(turn) = Rotation::rotation_between(&Vector3::z(), &in_camera) else { return Ok(Vec::new()) };
    let head_from_window = reference.head_from_camera.rotation * turn;
    let reach = radius_m / toward.norm();
    let half_side = reach.min(WINDOW.max_reach[0]).asin().tan();
    let direction = |pixel: Pixel| {
        let on_plane = pixel.coords.map(|along| (2.0 * along / (WINDOW.rays - 1) as f64 - 1.0) * half_side);
        head_from_window * on_plane.push(1.0)
    };
    let target = Target {
        size: [WINDOW.rays; 2],
        direction: &|pixel| Some(direction(pixel)),
        probes: rings().collect(),
        nearest_m: toward.norm() * (1.0 - reach.min(WINDOW.max_reach[1])),
        pixels: (WINDOW.rays * WINDOW.rays) as f64,
    };
    let pairs: Vec<(Pair, [&Image; 2])> = partners
        .iter()
        .filter(|(partner, _)| toward.angle(&(centre - partner.centre())) < WINDOW.max_vergence_rad)
        .filter_map(|&(partner, image)| Some((Pair::new([reference, partner], &target)?, [picture, image])))
        .collect();
    let map = measure(target.size, &pairs.iter().map(|(pair, images)| (pair, *images)).collect::<Vec<_>>(), matcher)?;
    let known = map.range_m.iter().zip(&map.confidence).enumerate().filter(|(_, (range_m, _))| **range_m > 0.0);
    let points = known.filter_map(|(index, (&range_m, &confidence))| {
        let ray = direction(Pixel::new((index % WINDOW.rays) as f64, (index / WINDOW.rays) as f64)).normalize();
        let position = reference.centre() + ray * f64::from(range_m);
        ((position - centre).norm() <= radius_m).then(|| SurfacePoint { position: position.cast(), confidence })
    });
    Ok(points.collect())
}

/// The window's middle, and circles around it out to its sides.
fn rings() -> impl Iterator<Item = Pixel> {
    let middle = (WINDOW.rays - 1) as f64 / 2.0;
    (0..5 * 24).map(move |probe| {
        let (sine, cosine) = (f64::from(probe) * std::f64::consts::TAU / 24.0).sin_cos();
        let radius = middle * f64::from(probe / 24) / 4.0;
        Pixel::new(middle + radius * cosine, middle + radius * sine)
    })
}
