//! Which pixels a mesh covers.

use nalgebra::{Vector2, Vector3};

/// Whether a face, given as pixels with y down, shows its outside.
#[inline]
pub fn faces_us([a, b, c]: &[Vector3<f32>; 3]) -> bool {
    (b - a).xy().perp(&(c - a).xy()) < 0.0
}

/// Calls `covered` with the index of each pixel of a `side` by `side` picture that the triangle covers, and the
/// shares of its three corners there.
#[inline]
pub fn cover(corners: &[Vector3<f32>; 3], side: usize, mut covered: impl FnMut(usize, Vector3<f32>)) {
    let [a, b, c] = corners.map(|corner| corner.xy());
    let (least, most, area) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c), (b - a).perp(&(c - a)));
    // Casts round toward zero and stop there, which is what clipping needs.
    let span = |axis: usize| (least[axis] + 0.999) as usize..((most[axis] + 1.0) as usize).min(side);
    for y in span(1) {
        for x in span(0) {
            let at = Vector2::new(x as f32, y as f32);
            let (first, second) = ((b - at).perp(&(c - at)) / area, (c - at).perp(&(a - at)) / area);
            if first >= 0.0 && second >= 0.0 && first + second <= 1.0 {
                covered(y * side + x, Vector3::new(first, second, 1.0 - first - second));
            }
        }
    }
}
