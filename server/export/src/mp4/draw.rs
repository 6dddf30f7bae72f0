//! Triangles and lines on a video frame.

use std::ops::Range;

use nalgebra::{Matrix4x3, Point2, Vector3, Vector4};
use video::Canvas;
use vision::raster;

#[derive(Clone, Copy)]
pub struct Corner {
    pub pixel: Point2<f32>,
    pub range_m: f32,
    /// Red, green, blue and opacity.
    pub colour: Vector4<f32>,
}

/// At each pixel, the nearest of the triangles.
pub fn surfaces(canvas: &mut Canvas, triangles: &[[Corner; 3]]) {
    let [columns, rows] = bounds(canvas, triangles.iter().flatten().map(|corner| corner.pixel), 0.0);
    let in_box = |corner: Corner| {
        Vector3::new(corner.pixel.x - columns.start as f32, corner.pixel.y - rows.start as f32, corner.range_m)
    };
    let mut nearest = vec![(f32::INFINITY, Vector4::<f32>::zeros()); columns.len() * rows.len()];
    for triangle in triangles {
        let ranges_m = Vector3::from(triangle.map(|corner| corner.range_m));
        let colours = Matrix4x3::from_columns(&triangle.map(|corner| corner.colour));
        raster::cover_rectangle(&triangle.map(in_box), [columns.len(), rows.len()], |pixel, barycentric| {
            let range_m = barycentric.dot(&ranges_m);
            if range_m < nearest[pixel].0 {
                nearest[pixel] = (range_m, colours * barycentric);
            }
        });
    }
    for_each_pixel([columns.clone(), rows.clone()], |x, y| {
        let (range_m, colour) = nearest[(y - rows.start) * columns.len() + x - columns.start];
        if range_m.is_finite() {
            canvas.blend([x, y], colour.xyz().into(), colour.w);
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

/// A circle, drawn with a line whose own radius is `line_px`.
pub fn ring(canvas: &mut Canvas, centre: Point2<f32>, radius_px: f32, line_px: f32, rgb: [f32; 3]) {
    for_each_pixel(bounds(canvas, [centre].into_iter(), radius_px + line_px + 0.5), |x, y| {
        let cover = line_px + 0.5 - ((Point2::new(x as f32, y as f32) - centre).norm() - radius_px).abs();
        if cover > 0.0 {
            canvas.blend([x, y], rgb, cover.min(1.0));
        }
    });
}

/// The columns and rows of the canvas that lie within `margin_px` of the box around `pixels`.
fn bounds(canvas: &Canvas, pixels: impl Iterator<Item = Point2<f32>> + Clone, margin_px: f32) -> [Range<usize>; 2] {
    [0, 1].map(|axis| {
        let (min, max) = pixels.clone().fold((f32::MAX, f32::MIN), |(a, b), at| (a.min(at[axis]), b.max(at[axis])));
        (min - margin_px).ceil() as usize..((max + margin_px + 1.0) as usize).min(canvas.size_px()[axis] as usize)
    })
}

#[inline]
fn for_each_pixel([columns, rows]: [Range<usize>; 2], mut visit: impl FnMut(usize, usize)) {
    rows.for_each(|y| columns.clone().for_each(|x| visit(x, y)));
}
