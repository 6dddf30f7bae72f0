//! Each lens model as one map from a ray to the normalised image plane, written over dual numbers so
//! that the same lines give its Jacobian.

use num_dual::DualNum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LensModel {
    /// Kalibr's `equidistant`, OpenCV's `fisheye`.
    KannalaBrandt {
        k: [f64; 4],
    },
    /// OpenCV's model: `k` is k1 to k3 above the fraction bar and k4 to k6 below. All zero is a pinhole.
    RadialTangential {
        k: [f64; 6],
        p: [f64; 2],
    },
    DoubleSphere {
        xi: f64,
        alpha: f64,
    },
    /// Double Sphere followed by radial-tangential distortion, as on GenRobot's rigs.
    DoubleSphereRadialTangential {
        xi: f64,
        alpha: f64,
        k: [f64; 3],
        p: [f64; 2],
    },
    ExtendedUnified {
        alpha: f64,
        beta: f64,
    },
    /// Mei's model, Kalibr's `omni`, followed by radial-tangential distortion.
    Unified {
        xi: f64,
        k: [f64; 2],
        p: [f64; 2],
    },
    /// Project Aria's. Its `p` is in the opposite order to OpenCV's.
    Fisheye624 {
        k: [f64; 6],
        p: [f64; 2],
        s: [f64; 4],
    },
}

pub(super) trait Number: DualNum<Primitive = f64> + Copy {}
impl<T: DualNum<Primitive = f64> + Copy> Number for T {}

impl LensModel {
    pub const PINHOLE: Self = Self::RadialTangential { k: [0.0; 6], p: [0.0; 2] };

    pub fn name(&self) -> &'static str {
        match self {
            Self::KannalaBrandt { .. } => "Kannala-Brandt",
            Self::RadialTangential { .. } => "radial-tangential",
            Self::DoubleSphere { .. } => "Double Sphere",
            Self::DoubleSphereRadialTangential { .. } => "Double Sphere with distortion",
            Self::ExtendedUnified { .. } => "extended unified",
            Self::Unified { .. } => "unified",
            Self::Fisheye624 { .. } => "Fisheye624",
        }
    }

    /// The model of the same picture turned a quarter anticlockwise: only terms with a direction change.
    pub(super) fn turned(mut self) -> Self {
        match &mut self {
            Self::RadialTangential { p, .. }
            | Self::Unified { p, .. }
            | Self::DoubleSphereRadialTangential { p, .. } => {
                *p = [-p[1], p[0]];
            }
            Self::Fisheye624 { p, s, .. } => (*p, *s) = ([p[1], -p[0]], [s[2], s[3], -s[0], -s[1]]),
            Self::KannalaBrandt { .. } | Self::DoubleSphere { .. } | Self::ExtendedUnified { .. } => {}
        }
        self
    }

    /// Meaningful only inside the field that [`super::Lens`] finds for it.
    #[inline(always)]
    pub(super) fn to_plane<T: Number>(self, [x, y, z]: [T; 3]) -> [T; 2] {
        let across_squared = x * x + y * y;
        let over = |divisor: T| {
            let scale = divisor.recip();
            [x * scale, y * scale]
        };
        let double_sphere = |xi: f64, alpha: f64| {
            let shifted = (across_squared + z * z).sqrt() * xi + z;
            over((across_squared + shifted * shifted).sqrt() * alpha + shifted * (1.0 - alpha))
        };
        match self {
            Self::KannalaBrandt { k } => angle_polynomial([x, y, z], &k),
            Self::RadialTangential { k, p } => radial_tangential(over(z), &k[..3], &k[3..], p),
            Self::DoubleSphere { xi, alpha } => double_sphere(xi, alpha),
            Self::DoubleSphereRadialTangential { xi, alpha, k, p } => {
                radial_tangential(double_sphere(xi, alpha), &k, &[], p)
            }
            Self::ExtendedUnified { alpha, beta } => {
                over((across_squared * beta + z * z).sqrt() * alpha + z * (1.0 - alpha))
            }
            Self::Unified { xi, k, p } => radial_tangential(over((across_squared + z * z).sqrt() * xi + z), &k, &[], p),
            Self::Fisheye624 { k, p, s } => {
                let [u, v] = angle_polynomial([x, y, z], &k);
                let squared = u * u + v * v;
                let [shift_u, shift_v] = tangential([u, v], [p[1], p[0]]);
                [u + shift_u + squared * (squared * s[1] + s[0]), v + shift_v + squared * (squared * s[3] + s[2])]
            }
        }
    }
}

/// `1 + k[0] x + k[1] x² + …`
#[inline(always)]
fn series<T: Number>(x: T, k: &[f64]) -> T {
    k.iter().rev().fold(T::from(0.0), |sum, &term| (sum + term) * x) + 1.0
}

#[inline(always)]
fn angle_polynomial<T: Number>([x, y, z]: [T; 3], k: &[f64]) -> [T; 2] {
    let across_squared = x * x + y * y;
    // On the axis the square root has no derivative, and the lens is a pinhole.
    if across_squared.re() < 1e-16 * z.re() * z.re() {
        return [x / z, y / z];
    }
    let across = across_squared.sqrt();
    let angle = across.atan2(z);
    let scale = angle * series(angle * angle, k) / across;
    [x * scale, y * scale]
}

#[inline(always)]
fn radial_tangential<T: Number>([u, v]: [T; 2], above: &[f64], below: &[f64], p: [f64; 2]) -> [T; 2] {
    let squared = u * u + v * v;
    let scale = series(squared, above) / series(squared, below);
    let [shift_u, shift_v] = tangential([u, v], p);
    [u * scale + shift_u, v * scale + shift_v]
}

#[inline(always)]
fn tangential<T: Number>([u, v]: [T; 2], p: [f64; 2]) -> [T; 2] {
    let squared = u * u + v * v;
    let product = u * v * 2.0;
    [product * p[0] + (squared + u * u * 2.0) * p[1], (squared + v * v * 2.0) * p[0] + product * p[1]]
}
