//! Co-rotation rectification onto a sphere, which unlike a plane holds a fisheye's rim.
//!
//! Both cameras are turned to one frame: e1 is the baseline, and e3 the bisector of their axes made orthogonal to it. A
//! row is a plane through the baseline, and a column an angle within that plane, counted from e3's side toward e1.

use std::ops::Range;

use nalgebra::{Matrix3, Vector3};
use shared::lens::Pixel;
use shared::rig::Camera;
use vision::warp::Warp;

use crate::settings::RECTIFYING;

/// A matcher counts shifts in a byte.
pub const MAX_SHIFTS: usize = 255;
/// Rectified pictures are a multiple of this wide: the bytes in the widest vector.
pub const BLOCK: usize = 64;

/// The rays of the reference camera along which depth is wanted.
pub struct Target<'a> {
    pub size: [usize; 2],
    /// In the head's frame, of any length.
    pub direction: &'a dyn Fn(Pixel) -> Option<Vector3<f64>>,
    /// Pixels spread over all that is wanted, out to its edge; the rectified pictures are made to hold them.
    pub probes: Vec<Pixel>,
    pub nearest_m: f64,
    /// About how many pixels a rectified picture has, unless a camera resolves less.
    pub pixels: f64,
}

/// Two cameras rectified. What column `x` of the reference's picture shows, the partner's shows at `x + shift`, in the
/// same row. Shift 0 is the nearest that is searched, and the last one lies just past infinity.
pub struct Pair {
    pub cameras: [Camera; 2],
    pub sphere: Sphere,
    pub shifts: usize,
    /// For each block of columns, the first shift worth trying: toward the baseline, near things move less.
    pub first_shifts: Vec<usize>,
    /// From the rectified pictures to the cameras'.
    pub warps: [Warp; 2],
    /// The level of each camera's picture that suits its warp.
    pub levels: [usize; 2],
    /// From the target's pixels to the reference's rectified picture.
    pub from_target: Warp,
}

/// The grid of angles that a pair is rectified to.
pub struct Sphere {
    rectified_from_head: Matrix3<f64>,
    pub baseline_m: f64,
    pub px_per_rad: f64,
    /// The angles of the first column and row of the reference's picture.
    first_rad: [f64; 2],
}

impl Sphere {
    fn between(reference: &Camera, partner: &Camera) -> Option<Self> {
        let baseline = partner.centre() - reference.centre();
        let e1 = baseline.try_normalize(RECTIFYING.min_baseline_m)?;
        let down = reference.head_from_camera.rotation * Vector3::y();
        let across = [reference.axis() + partner.axis(), reference.axis(), down];
        let e2 = across.iter().find_map(|toward| toward.cross(&e1).try_normalize(0.1))?;
        // A partner on the left makes a mirror image and not an upside-down one, which a network would find strange.
        let rows = [e1, e2 * 1f64.copysign(e2.dot(&down)), e1.cross(&e2)].map(|axis| axis.transpose());
        let rectified_from_head = Matrix3::from_rows(&rows);
        Some(Self { rectified_from_head, baseline_m: baseline.norm(), px_per_rad: 1.0, first_rad: [0.0; 2] })
    }

    fn angles(&self, direction: &Vector3<f64>) -> [f64; 2] {
        let ray = self.rectified_from_head * direction;
        [(ray.x / ray.norm()).asin(), ray.y.atan2(ray.z)]
    }

    pub fn column_rad(&self, column: f64) -> f64 {
        self.first_rad[0] + column / self.px_per_rad
    }

    /// The pixel of `camera` that looks the way of a pixel of the reference's rectified picture.
    pub fn source(&self, camera: &Camera, at: Pixel) -> Option<Pixel> {
        let along = self.column_rad(at.x).sin_cos();
        let around = (self.first_rad[1] + at.y / self.px_per_rad).sin_cos();
        let in_head = self.rectified_from_head.tr_mul(&Vector3::new(along.0, along.1 * around.0, along.1 * around.1));
        camera.lens.project(&camera.head_from_camera.inverse_transform_vector(&in_head)).filter(|_| along.1 > 0.0)
    }

    /// The most parallax to search for in some columns, given as angles.
    fn widest_parallax_rad(&self, along_rad: Range<f64>, nearest_m: f64) -> f64 {
        let (sine, cosine) =
            (self.baseline_m / nearest_m).min(1.0).asin().clamp(along_rad.start, along_rad.end).sin_cos();
        (self.baseline_m * cosine).atan2(nearest_m - self.baseline_m * sine).clamp(0.0, RECTIFYING.max_parallax_rad)
    }

    /// The columns and rows, as angles, that hold the target's rays that the partner sees too.
    fn extent(&self, [reference, partner]: [&Camera; 2], target: &Target) -> Option<[Range<f64>; 2]> {
        let mut extent = [f64::MAX..f64::MIN, f64::MAX..f64::MIN];
        for direction in target.probes.iter().filter_map(|&pixel| (target.direction)(pixel)) {
            let angles = self.angles(&direction);
            let nearest = direction.normalize() * target.nearest_m;
            let mut along_ray = RECTIFYING.probed_ranges.into_iter().map(|times| reference.centre() + nearest * times);
            if angles[0].abs() < RECTIFYING.max_along_rad && along_ray.any(|point| partner.sees(&point).is_some()) {
                for (extent, angle) in extent.iter_mut().zip(angles) {
                    *extent = extent.start.min(angle)..extent.end.max(angle);
                }
            }
        }
        extent.iter().all(|extent| !extent.is_empty()).then_some(extent)
    }

    /// Sets the grid's scale and place, and gives the reference picture's size and the number of shifts.
    fn lay_grid(&mut self, cameras: [&Camera; 2], target: &Target) -> Option<([usize; 2], usize)> {
        let extent = self.extent(cameras, target)?;
        let spans = extent.clone().map(|extent| extent.end - extent.start);
        let margins = 2.0 * RECTIFYING.margin_px;
        let parallax_rad = self.widest_parallax_rad(extent[0].clone(), target.nearest_m);
        let blocks = (((target.pixels * spans[0] / spans[1]).sqrt() + margins) / BLOCK as f64).round().max(1.0);
        let limits =
            cameras.map(|camera| camera.lens.px_per_rad()).into_iter().chain([(MAX_SHIFTS - 3) as f64 / parallax_rad]);
        self.px_per_rad = limits.fold((blocks * BLOCK as f64 - margins) / spans[0], f64::min);
        let [width, height] = spans.map(|span| (span * self.px_per_rad + margins) as usize);
        let size = [width.next_multiple_of(BLOCK), height];
        self.first_rad =
            [0, 1].map(|axis| extent[axis].start + (spans[axis] - (size[axis] - 1) as f64 / self.px_per_rad) / 2.0);
        Some((size, (parallax_rad * self.px_per_rad) as usize + 3))
    }

    /// Where a direction in the head's frame lies in the reference's rectified picture.
    fn place(&self, direction: &Vector3<f64>) -> Option<Pixel> {
        let angles = self.angles(direction);
        let [x, y] = [0, 1].map(|axis| (angles[axis] - self.first_rad[axis]) * self.px_per_rad);
        // Rows meet at the baseline and wrap behind it; no interpolation holds there.
        (angles[0].abs() < RECTIFYING.max_along_rad + 0.05 && angles[1].abs() < RECTIFYING.max_around_rad)
            .then_some(Pixel::new(x, y))
    }
}

impl Pair {
    /// `None` if the two cameras cannot measure any of the target.
    pub fn new(cameras: [&Camera; 2], target: &Target) -> Option<Self> {
        let mut sphere = Sphere::between(cameras[0], cameras[1])?;
        let (size, shifts) = sphere.lay_grid(cameras, target)?;
        let first_shift = |x: usize| {
            let along_rad = sphere.column_rad(x as f64)..sphere.column_rad((x + BLOCK) as f64);
            (shifts - 3)
                .saturating_sub((sphere.widest_parallax_rad(along_rad, target.nearest_m) * sphere.px_per_rad) as usize)
        };
        let first_shifts = (0..size[0]).step_by(BLOCK).map(first_shift).collect();
        let partner_at = |at: Pixel| sphere.source(cameras[1], Pixel::new(at.x - (shifts - 2) as f64, at.y));
        let warps = [
            Warp::new(size, |at| sphere.source(cameras[0], at)),
            Warp::new([size[0] + shifts.next_multiple_of(BLOCK), size[1]], partner_at),
        ];
        let levels = cameras.map(|camera| Warp::level_for((camera.lens.px_per_rad() / sphere.px_per_rad) as f32));
        let from_target = Warp::new(target.size, |pixel| sphere.place(&(target.direction)(pixel)?));
        Some(Self { cameras: cameras.map(Camera::clone), sphere, shifts, first_shifts, warps, levels, from_target })
    }

    /// The shift of what is infinitely far.
    pub fn infinity(&self) -> f32 {
        (self.shifts - 2) as f32
    }
}
