//! What the 3D view holds besides the hands.

use nalgebra::{Point3, Vector3};
use shared::episode::{Manifest, MapPoint, Overview, Span};
use shared::hand::Side;
use shared::palette;
use shared::pose::Pose;

use crate::Point;
use crate::strokes::{Colour, Strokes, colour};
use crate::tracks::Tracks;

/// These read on the light theme and on the dark.
pub const HEAD: Colour = [0.66, 0.7, 0.79, 0.3];
const CAMERAS: Colour = [0.44, 0.48, 0.6, 1.0];
const PATH: Colour = [0.58, 0.52, 0.86, 1.0];
const TRAIL_S: f64 = 1.2;

/// Points of one size, each with a colour.
#[derive(Default)]
pub struct Cloud {
    pub points: Vec<[f32; 3]>,
    pub colours: Vec<Colour>,
}

/// The parts that stay the same throughout a segment.
pub struct Room {
    pub path: Strokes,
    pub map: Cloud,
    /// Under the middle of the path.
    pub floor: Point,
    pub floor_radius_m: f32,
}

impl Room {
    /// `None` until the overview has something of the segment.
    pub fn of(overview: &Overview, map: &[MapPoint], segment: u16) -> Option<Self> {
        const FLOOR_MARGIN_M: f32 = 6.0;
        let head = |span: &Span| span.place.filter(|place| place.segment == segment).map(|place| place.head);
        let heads: Vec<Option<Point>> = overview.spans.iter().map(head).collect();
        let (middle, radius_m) = bounds(heads.iter().flatten().copied())?;
        let here = || map.iter().filter(|point| point.segment == segment);
        // Toward grey, or black points would vanish in the dark theme and white ones in the light.
        let muted = |point: &MapPoint| colour(point.rgb.map(|value| 50 + (f32::from(value) * 0.6) as u8), 0.8);
        let map =
            Cloud { points: here().map(|point| point.position.into()).collect(), colours: here().map(muted).collect() };
        let floor = Point::new(middle.x, middle.y, floor_m(&map, middle.z));
        Some(Self { path: path(&heads), map, floor, floor_radius_m: radius_m + FLOOR_MARGIN_M })
    }
}

/// The middle and the radius of a sphere that holds `points`.
pub fn bounds(points: impl Iterator<Item = Point>) -> Option<(Point, f32)> {
    let (min, max) = points.map(|point| (point, point)).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1)))?;
    Some((nalgebra::center(&min, &max), (max - min).norm() / 2.0))
}

/// Broken where the head is missing.
fn path(heads: &[Option<Point>]) -> Strokes {
    const MIN_STEP_M: f32 = 0.004;
    let mut strokes = Strokes::default();
    let mut last = None;
    for &head in heads {
        match last.zip(head) {
            Some((from, to)) if nalgebra::distance(&from, &to) < MIN_STEP_M => continue,
            Some((from, to)) => strokes.line(from, to, 1.4, PATH),
            None => {}
        }
        last = head;
    }
    strokes
}

/// The world's origin says nothing of the floor. It is taken to be the lowest well-filled level of the map at a
/// height that someone sits or stands above; failing that, a standing person's.
fn floor_m(map: &Cloud, head_m: f32) -> f32 {
    const LEVEL_M: f32 = 0.04;
    let mut heights: Vec<f32> =
        map.points.iter().map(|point| point[2]).filter(|z| (1.0..2.1).contains(&(head_m - z))).collect();
    heights.sort_by(f32::total_cmp);
    let enough = (heights.len() / 8).max(12);
    heights
        .windows(enough)
        .find(|level| level[enough - 1] - level[0] < LEVEL_M)
        .map_or(head_m - 1.6, |level| level[enough / 2])
}

/// A small pyramid for each camera.
pub fn draw_cameras(strokes: &mut Strokes, manifest: &Manifest, world_from_head: &Pose) {
    const LENGTH_M: f64 = 0.028;
    for camera in &manifest.rig.cameras {
        let [width, height] =
            camera.size_px.map(|side| f64::from(side) / f64::from(camera.size_px[0].max(camera.size_px[1])));
        let at = |x: f64, y: f64, z: f64| {
            (world_from_head * camera.head_from_camera * (Point3::new(x, y, z) * LENGTH_M)).cast::<f32>()
        };
        let rim = [[-0.8, -0.8], [0.8, -0.8], [0.8, 0.8], [-0.8, 0.8]].map(|[x, y]| at(x * width, y * height, 1.0));
        for corner in 0..4 {
            strokes.line(at(0.0, 0.0, 0.0), rim[corner], 1.2, CAMERAS);
            strokes.line(rim[corner], rim[(corner + 1) % 4], 1.6, CAMERAS);
        }
    }
}

/// The vertices and normals of a head behind the rig, from those of a unit sphere.
pub fn head_surface(sphere: &[[f32; 3]], world_from_face: &Pose) -> [Vec<[f32; 3]>; 2] {
    let radii_m = Vector3::new(0.068, 0.09, 0.085);
    let world_from_skull = (world_from_face * Pose::translation(0.0, 0.02, -0.09)).cast::<f32>();
    let unit = || sphere.iter().map(|&vertex| Vector3::from(vertex));
    [
        unit().map(|unit| (world_from_skull * Point::from(unit.component_mul(&radii_m))).into()).collect(),
        unit().map(|unit| (world_from_skull * unit.component_div(&radii_m).normalize()).into()).collect(),
    ]
}

/// Where each wrist has just been, fading with age.
pub fn draw_trails(strokes: &mut Strokes, manifest: &Manifest, tracks: &Tracks, frame: usize, segment: u16) {
    let length = (TRAIL_S * manifest.frame_rate_hz) as usize + 1;
    for side in Side::BOTH {
        let wrists: Vec<(usize, Point)> = tracks
            .in_segment(frame.saturating_sub(length)..frame + 1, segment)
            .filter_map(|(index, past)| {
                Some((index, past.hands[side as usize]?.pose.world_from_wrist.translation.vector.cast().into()))
            })
            .collect();
        for pair in wrists.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0) {
            let fresh = 1.0 - (frame - pair[1].0) as f32 / length as f32;
            strokes.line(pair[0].1, pair[1].1, 0.6 + 2.2 * fresh, colour(palette::HANDS[side as usize], fresh.sqrt()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_floor_is_the_lowest_level_and_not_the_table_or_a_stray_point() {
        let level = |z: f32, count: usize| (0..count).map(move |index| [0.0, 0.0, z + 0.0002 * index as f32]);
        let wall = (0..60).map(|index| [2.0, 0.0, -1.9 + 0.05 * index as f32]);
        let map = Cloud {
            points: level(-1.05, 100).chain(level(-1.72, 40)).chain(wall.clone()).collect(),
            ..Cloud::default()
        };
        assert!((floor_m(&map, 0.0) + 1.72).abs() < 0.01);
        assert_eq!(floor_m(&Cloud { points: wall.collect(), ..Cloud::default() }, 0.1), 0.1 - 1.6);
    }

    #[test]
    fn the_path_is_broken_where_the_head_is_missing() {
        let at = |x: f32| Some(Point::new(x, 0.0, 0.0));
        let strokes = path(&[at(0.0), at(0.001), at(0.1), None, at(0.5), at(0.6)]);
        let spans: Vec<_> =
            strokes.starts.iter().zip(&strokes.ends).step_by(6).map(|(from, to)| (from[0], to[0])).collect();
        assert_eq!(spans, [(0.0, 0.1), (0.5, 0.6)]);
    }
}
