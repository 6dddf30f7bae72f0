//! Lenses for tools that know only OpenCV's two models.

use nalgebra::{Matrix5, Vector3, Vector5};
use shared::lens::{Lens, LensModel};
use shared::rig::{Camera, spread_directions};

use crate::settings::SETTINGS;

pub struct OpenCvLens {
    pub focal_px: [f64; 2],
    pub centre_px: [f64; 2],
    pub is_fisheye: bool,
    /// k1 to k4 for a fisheye; else k1, k2, p1, p2, k3 to k6.
    pub distortion: Vec<f64>,
    /// The furthest that it projects from the true lens; 0 where it is the true lens.
    pub worst_px: f64,
}

impl OpenCvLens {
    /// The camera's own lens if OpenCV has its model, else the Kannala-Brandt lens nearest to it.
    pub fn of(camera: &Camera) -> Self {
        let &shared::lens::Intrinsics { focal_px, centre_px, model } = camera.lens.intrinsics();
        let exact = |is_fisheye, distortion| Self { focal_px, centre_px, is_fisheye, distortion, worst_px: 0.0 };
        match model {
            LensModel::KannalaBrandt { k } => exact(true, k.into()),
            LensModel::RadialTangential { k, p } => exact(false, [&k[..2], &p, &k[2..]].concat()),
            _ => Self::fitted(camera),
        }
    }

    /// Linear least squares on the distance from the centre: the unknowns weigh the odd powers of the angle off axis.
    fn fitted(camera: &Camera) -> Self {
        let true_lens = camera.lens.intrinsics();
        let seen = |ray: Vector3<f64>| Some((ray, camera.lens.project(&ray).filter(|at| camera.contains(at, 0.0))?));
        let rays: Vec<_> = spread_directions(8000).filter(|ray| ray.z > SETTINGS.min_cosine).filter_map(seen).collect();
        let mut normal = Matrix5::zeros();
        let mut target = Vector5::zeros();
        for (ray, pixel) in &rays {
            let [u, v] = [0, 1].map(|axis| (pixel[axis] - true_lens.centre_px[axis]) / true_lens.focal_px[axis]);
            let powers = Vector5::from_fn(|term, _| ray.z.acos().powi(2 * term as i32 + 1));
            normal += powers * powers.transpose();
            target += powers * u.hypot(v);
        }
        let terms = normal.lu().solve(&target).unwrap_or(Vector5::x());
        let focal_px = true_lens.focal_px.map(|focal| focal * terms[0]);
        let k = [1, 2, 3, 4].map(|i| terms[i] / terms[0]);
        let lens = Lens::new(focal_px, true_lens.centre_px, LensModel::KannalaBrandt { k });
        let residuals =
            rays.iter().map(|(ray, pixel)| lens.project(ray).map_or(f64::INFINITY, |at| (at - pixel).norm()));
        let worst_px = residuals.fold(0.0, f64::max);
        Self { focal_px, centre_px: true_lens.centre_px, is_fisheye: true, distortion: k.into(), worst_px }
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_round_lens_of_another_model_is_matched_within_a_tenth_of_a_pixel() {
        let models = [
            LensModel::DoubleSphere { xi: -0.2, alpha: 0.59 },
            LensModel::ExtendedUnified { alpha: 0.63, beta: 1.05 },
            LensModel::Unified { xi: 1.7, k: [-0.1, 0.05], p: [0.0; 2] },
        ];
        for model in models {
            let lens = Lens::new([400.0, 401.0], [640.0, 512.0], model);
            let fitted = OpenCvLens::of(&Camera { lens, ..scene::example_rig([1280, 1024]).cameras.remove(0) });
            assert!(fitted.worst_px > 0.0 && fitted.worst_px < 0.1, "{model:?}: {}", fitted.worst_px);
        }
    }
}
