//! Triangles and lines on a video frame.

use std::ops::Range;

use nalgebra::{Point2, Vector3};
use video::Canvas;

/// The real hand shows through, so that a viewer can judge the fit.
const SURFACE_OPACITY: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Corner {
    pub pixel: Point2<f32>,
    pub range_m: f32,
    pub rgb: Vector3<f32>,
}

/// At each pixel, the nearest of the triangles.
pub fn surfaces(canvas: &mut Canvas, triangles: &[[Corner; 3]]) {
    let [columns, rows] = bounds(canvas, triangles.iter().flatten().map(|corner| corner.pixel), 0.0);
    let place = |x: usize, y: usize| (y - rows.start) * columns.len() + x - columns.start;
    let mut nearest = vec![(f32::INFINITY, 0); columns.len() * rows.len()];
    for (index, triangle) in (0u32..).zip(triangles) {
        for_each_pixel(bounds(canvas, triangle.iter().map(|corner| corner.pixel), 0.0), |x, y| {
            let shares = shares(triangle, x, y);
            let range_m = shares.dot(&Vector3::from(triangle.map(|corner| corner.range_m)));
            if shares.iter().all(|&share| share >= -1e-4) && range_m < nearest[place(x, y)].0 {
                nearest[place(x, y)] = (range_m, index);
            }
        });
    }
    for_each_pixel([columns.clone(), rows.clone()], |x, y| {
        let (range_m, index) = nearest[place(x, y)];
        if range_m.is_finite() {
            let triangle = &triangles[index as usize];
            let rgb: Vector3<f32> =
                triangle.iter().zip(&shares(triangle, x, y)).map(|(at, &share)| at.rgb * share).sum();
            canvas.blend([x, y], rgb.into(), SURFACE_OPACITY);
        }
    });
}

/// With round ends and a soft edge; a disc if its ends are one point.
pub fn line(canvas: &mut Canvas, [from, to]: [Point2<f32>; 2], radius_px: f32, rgb: [f32; 3]) {
    let along = to - from;
    for_each_pixel(bounds(canvas, [from, to].into_iter(), radius_px + 0.5), |x, y| {
        let offset = Point2::new(x as f32, y as f32) - from;
        let share = (offset.dot(&along) / along.norm_squared().max(1e-6)).clamp(0.0, 1.0);
        let cover = radius_px + 0.5 - (offset - along * share).norm();
        if cover > 0.0 {
            canvas.blend([x, y], rgb, cover.min(1.0));
        }
    });
}

/// The barycentric coordinates of a pixel.
#[inline]
fn shares(triangle: &[Corner; 3], x: usize, y: usize) -> Vector3<f32> {
    let [a, b, c] = triangle.map(|corner| corner.pixel - Point2::new(x as f32, y as f32));
    let areas = Vector3::new(b.perp(&c), c.perp(&a), a.perp(&b));
    areas / areas.sum()
}

/// The columns and rows of the canvas that lie within `margin_px` of the box around `pixels`.
fn bounds(canvas: &Canvas, pixels: impl Iterator<Item = Point2<f32>> + Clone, margin_px: f32) -> [Range<usize>; 2] {
    [0, 1].map(|axis| {
        let (least, most) = pixels.clone().fold((f32::MAX, f32::MIN), |(a, b), at| (a.min(at[axis]), b.max(at[axis])));
        (least - margin_px).ceil() as usize..((most + margin_px + 1.0) as usize).min(canvas.size_px()[axis] as usize)
    })
}

#[inline]
fn for_each_pixel([columns, rows]: [Range<usize>; 2], mut visit: impl FnMut(usize, usize)) {
    rows.for_each(|y| columns.clone().for_each(|x| visit(x, y)));
}
