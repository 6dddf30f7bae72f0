//! The triangle rasteriser: which pixels a mesh covers.

use nalgebra::{Vector2, Vector3};

/// Whether a face, given as pixels with y down, shows its outside.
#[inline]
pub fn faces_us([a, b, c]: &[Vector3<f32>; 3]) -> bool {
    (b - a).xy().perp(&(c - a).xy()) < 0.0
}

/// [`cover_rectangle`] for a `side` by `side` picture.
#[inline]
pub fn cover(corners: &[Vector3<f32>; 3], side: usize, covered: impl FnMut(usize, Vector3<f32>)) {
    cover_rectangle(corners, [side; 2], covered);
}

/// Calls `covered` with the index of each pixel that the triangle covers in a picture of `size`, and that pixel's
/// barycentric coordinates.
#[inline]
pub fn cover_rectangle(corners: &[Vector3<f32>; 3], size: [usize; 2], mut covered: impl FnMut(usize, Vector3<f32>)) {
    let [a, b, c] = corners.map(|corner| corner.xy());
    let (min, max) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
    let area = (b - a).perp(&(c - a));
    // Casts round toward zero and stop there, which is what clipping needs.
    let span = |axis: usize| (min[axis] + 0.999) as usize..((max[axis] + 1.0) as usize).min(size[axis]);
    for y in span(1) {
        for x in span(0) {
            let at = Vector2::new(x as f32, y as f32);
            let first = (b - at).perp(&(c - at)) / area;
            let second = (c - at).perp(&(a - at)) / area;
            if first >= 0.0 && second >= 0.0 && first + second <= 1.0 {
                covered(y * size[0] + x, Vector3::new(first, second, 1.0 - first - second));
            }
        }
    }
}
