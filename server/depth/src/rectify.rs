//! Co-rotation rectification onto a sphere, which unlike a plane holds a fisheye's rim.
//!
//! Both cameras are turned to one frame: e1 is the baseline, and e3 the bisector of their axes made orthogonal to it. A
//! row is a plane through the baseline, and a column an angle within that plane, counted from e3's side toward e1.

use std::ops::Range;

use nalgebra::{Matrix3, Vector3};
use shared::lens::Pixel;
use shared::rig::Camera;
use vision::warp::Warp;

/// Nearer to the baseline than this, parallax says next to nothing.
const MOST_ALONG_RAD: f64 = 1.36;
/// With more parallax than this, two views of a surface no longer look alike.
const MOST_PARALLAX_RAD: f64 = 0.7;
/// Cameras closer than this measure nothing that their calibration's error does not swamp.
const LEAST_BASELINE_M: f64 = 0.02;
/// A matcher counts shifts in a byte.
const MOST_SHIFTS: usize = 255;
/// Rectified pictures are a multiple of this wide: the bytes in the widest vector.
pub const BLOCK: usize = 64;
/// Pixels around what was asked for, so that its edge has neighbours too.
const MARGIN_PX: f64 = 4.0;
/// The target's rays are probed on a grid of this many a side, to find the part of the sphere that they cover.
const PROBES: usize = 16;

/// The rays of the reference camera along which depth is wanted.
pub struct Target<'a> {
    pub size: [usize; 2],
    /// In the head's frame, of any length.
    pub direction: &'a (dyn Fn(Pixel) -> Option<Vector3<f64>> + Sync),
    pub nearest_m: f64,
    /// Whether only the circle that touches the target's sides is wanted.
    pub round: bool,
    /// How finely to match, unless a camera resolves less or `most_pixels` would be passed.
    pub px_per_rad: f64,
    pub most_pixels: f64,
}

/// Two cameras rectified. What column `x` of the reference's picture shows, the partner's shows at `x + shift`, in the
/// same row. Shift 0 is the nearest that is searched, and the last one lies just past infinity.
pub struct Pair {
    pub cameras: [Camera; 2],
    pub sphere: Sphere,
    pub shifts: usize,
    /// From the rectified pictures to the cameras'.
    pub warps: [Warp; 2],
    /// The level of each camera's picture that suits its warp.
    pub levels: [usize; 2],
    /// From the target's pixels to the reference's rectified picture.
    pub from_target: Warp,
}

#[derive(Clone)]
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
        let e1 = baseline.try_normalize(LEAST_BASELINE_M)?;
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
        let (along, around) = (self.column_rad(at.x).sin_cos(), (self.first_rad[1] + at.y / self.px_per_rad).sin_cos());
        let in_head = self.rectified_from_head.tr_mul(&Vector3::new(along.0, along.1 * around.0, along.1 * around.1));
        camera.lens.project(&camera.head_from_camera.inverse_transform_vector(&in_head)).filter(|_| along.1 > 0.0)
    }

    fn parallax_rad(&self, along_rad: f64, range_m: f64) -> f64 {
        (self.baseline_m * along_rad.cos()).atan2(range_m - self.baseline_m * along_rad.sin())
    }

    /// The columns and rows, as angles, that hold the target's rays that the partner sees too.
    fn extent(&self, [reference, partner]: [&Camera; 2], target: &Target) -> Option<[Range<f64>; 2]> {
        let probes = PROBES.max(target.size[0] / 16);
        let mut extent = [f64::MAX..f64::MIN, f64::MAX..f64::MIN];
        for probe in 0..=probes * (probes + 2) {
            let place = |axis: usize, step: usize| (target.size[axis] - 1) as f64 * step as f64 / probes as f64;
            let pixel = Pixel::new(place(0, probe % (probes + 1)), place(1, probe / (probes + 1)));
            let radius = (target.size[0] - 1) as f64 / 2.0;
            if target.round && (pixel - Pixel::new(radius, radius)).norm() > radius + 1e-6 {
                continue;
            }
            let Some(direction) = (target.direction)(pixel).map(|direction| direction.normalize()) else { continue };
            let angles = self.angles(&direction);
            let seen_at = |times: &f64| partner.sees(&(reference.centre() + direction * target.nearest_m * *times));
            if angles[0].abs() < MOST_ALONG_RAD && [1.0, 1.5, 2.5, 100.0].iter().any(|times| seen_at(times).is_some()) {
                for (extent, angle) in extent.iter_mut().zip(angles) {
                    *extent = extent.start.min(angle)..extent.end.max(angle);
                }
            }
        }
        extent.iter().all(|extent| !extent.is_empty()).then_some(extent)
    }
}

impl Pair {
    /// `None` if the two cameras cannot measure any of the target.
    pub fn new(cameras: [&Camera; 2], target: &Target) -> Option<Self> {
        let mut sphere = Sphere::between(cameras[0], cameras[1])?;
        let extent = sphere.extent(cameras, target)?;
        let spans = extent.clone().map(|extent| extent.end - extent.start);
        let widest_at = (sphere.baseline_m / target.nearest_m).min(1.0).asin().clamp(extent[0].start, extent[0].end);
        let parallax_rad = sphere.parallax_rad(widest_at, target.nearest_m).min(MOST_PARALLAX_RAD);
        let limits = [
            cameras[0].lens.px_per_rad(),
            cameras[1].lens.px_per_rad(),
            (target.most_pixels / (spans[0] * spans[1])).sqrt(),
            (MOST_SHIFTS - 3) as f64 / parallax_rad,
        ];
        sphere.px_per_rad = limits.into_iter().fold(target.px_per_rad, f64::min);
        let [width, height] = spans.map(|span| (span * sphere.px_per_rad + 2.0 * MARGIN_PX) as usize);
        let size = [width.next_multiple_of(BLOCK), height];
        sphere.first_rad = [0, 1]
            .map(|axis| extent[axis].start + spans[axis] / 2.0 - (size[axis] - 1) as f64 / 2.0 / sphere.px_per_rad);
        let shifts = (parallax_rad * sphere.px_per_rad) as usize + 3;
        let partner_at = |at: Pixel| sphere.source(cameras[1], Pixel::new(at.x - (shifts - 2) as f64, at.y));
        let warps = [
            Warp::new(size, |at| sphere.source(cameras[0], at)),
            Warp::new([size[0] + shifts.next_multiple_of(16), size[1]], partner_at),
        ];
        let levels = cameras.map(|camera| Warp::level_for((camera.lens.px_per_rad() / sphere.px_per_rad) as f32));
        let from_target = Warp::new(target.size, |pixel| {
            let angles = sphere.angles(&(target.direction)(pixel)?);
            let [x, y] = [0, 1].map(|axis| (angles[axis] - sphere.first_rad[axis]) * sphere.px_per_rad);
            // Rows meet at the baseline and wrap behind it; no interpolation holds there.
            (angles[0].abs() < MOST_ALONG_RAD + 0.05 && angles[1].abs() < 3.0).then_some(Pixel::new(x, y))
        });
        Some(Self { cameras: cameras.map(Camera::clone), sphere, shifts, warps, levels, from_target })
    }

    /// The shift of what is infinitely far.
    pub fn infinity(&self) -> f32 {
        (self.shifts - 2) as f32
    }
}
