//! A point of the scene and a camera's observation of it: the geometry that every fit shares.

use nalgebra::{Matrix2, Matrix2x3, Matrix2x6, Matrix3, Matrix3x2, Point3, Vector2, Vector3, Vector6};
use shared::lens::{Lens, Pixel};
use shared::pose::{Pose, exp};
use shared::rig::Rig;
use vision::tangent::tangent_basis;

use crate::settings::SEARCH;

/// A point in the inverse depth parametrisation: its direction, and one over its range, from where it was first
/// seen. That stays exact out to infinity.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub origin: Point3<f64>,
    pub direction: Vector3<f64>,
    /// In 1/m. Noise can make that of a far point slightly negative.
    pub inverse_depth: f64,
}

impl Place {
    /// The way from `from` to the point, times its inverse depth.
    #[inline(always)]
    pub fn seen_from(&self, from: &Point3<f64>) -> Vector3<f64> {
        self.direction + (self.origin - from) * self.inverse_depth
    }

    /// The point, brought in to a range at which parallax no longer matters.
    pub fn position(&self) -> Point3<f64> {
        self.origin + self.direction / self.inverse_depth.max(1.0 / SEARCH.farthest_m)
    }

    pub fn moved(&self, new_from_old: &Pose) -> Self {
        Self { origin: new_from_old * self.origin, direction: new_from_old * self.direction, ..*self }
    }

    /// After a step along the direction's [`tangent_basis`] and in inverse depth.
    pub fn stepped(&self, step: &Vector3<f64>) -> Self {
        let direction = (self.direction + tangent_basis(&self.direction) * step.xy()).normalize();
        Self { direction, inverse_depth: self.inverse_depth + step.z, ..*self }
    }
}

/// A pose after a shift and then a turn about its own position, both along the world's axes.
pub fn stepped(pose: &Pose, step: &Vector6<f64>) -> Pose {
    let mut rotation = exp(&step.fixed_rows::<3>(3).into()) * pose.rotation;
    rotation.renormalize_fast();
    Pose::from_parts((pose.translation.vector + step.xyz()).into(), rotation)
}

/// A landmark seen by a camera. It is held in the camera's own frame, so a corrected mounting still applies to it.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub landmark: u32,
    pub camera: u8,
    /// The whitened tangent basis of the bearing seen: it turns a unit ray into its residual in standard deviations.
    pub across: Matrix2x3<f32>,
}

impl Observation {
    pub fn new(landmark: u32, camera: usize, lens: &Lens, pixel: &Pixel, covariance: &Matrix2<f32>) -> Option<Self> {
        let jacobian = lens.project_with_jacobian(&lens.unproject(pixel)?)?.1;
        let across = covariance.cholesky()?.l().try_inverse()? * jacobian.cast();
        Some(Self { landmark, camera: camera as u8, across })
    }

    /// The unit direction seen, in the camera's frame.
    pub fn bearing(&self) -> Vector3<f64> {
        let across = self.across.cast::<f64>();
        across.row(0).cross(&across.row(1)).transpose().normalize()
    }
}

/// One camera at one pose of the head.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub camera_from_world: Matrix3<f64>,
    pub centre: Point3<f64>,
    head: Point3<f64>,
}

/// An observation's residual in standard deviations, and what its Jacobians are made from.
pub struct Linearised {
    pub residual: Vector2<f64>,
    /// The residual's Jacobian by [`Place::seen_from`] the camera.
    ray_jacobian: Matrix2x3<f64>,
}

impl Viewpoint {
    pub fn new(world_from_head: &Pose, head_from_camera: &Pose) -> Self {
        let world_from_camera = world_from_head * head_from_camera;
        Self {
            camera_from_world: world_from_camera.rotation.inverse().to_rotation_matrix().into(),
            centre: world_from_camera.translation.vector.into(),
            head: world_from_head.translation.vector.into(),
        }
    }

    pub fn of_rig(rig: &Rig, world_from_head: &Pose) -> Vec<Self> {
        rig.cameras.iter().map(|camera| Self::new(world_from_head, &camera.head_from_camera)).collect()
    }

    /// Towards `place` in the camera's frame; not of unit length.
    #[inline(always)]
    pub fn ray(&self, place: &Place) -> Vector3<f64> {
        self.camera_from_world * place.seen_from(&self.centre)
    }

    #[inline(always)]
    pub fn residual(&self, place: &Place, across: &Matrix2x3<f32>) -> Vector2<f64> {
        let ray = self.ray(place);
        across.cast::<f64>() * ray / ray.norm()
    }

    #[inline(always)]
    pub fn linearise(&self, place: &Place, across: &Matrix2x3<f32>) -> Linearised {
        let ray = place.seen_from(&self.centre);
        let shrink = ray.norm().recip();
        let across = across.cast::<f64>() * self.camera_from_world;
        let unit = ray * shrink;
        let residual = across * unit;
        Linearised { residual, ray_jacobian: (across - residual * unit.transpose()) * shrink }
    }
}

impl Linearised {
    /// By the step of [`stepped`].
    #[inline(always)]
    pub fn pose_jacobian(&self, viewpoint: &Viewpoint, place: &Place) -> Matrix2x6<f64> {
        let shift = self.ray_jacobian * -place.inverse_depth;
        let turn = self.ray_jacobian * place.seen_from(&viewpoint.head).cross_matrix();
        let mut jacobian = Matrix2x6::zeros();
        jacobian.fixed_columns_mut::<3>(0).copy_from(&shift);
        jacobian.fixed_columns_mut::<3>(3).copy_from(&turn);
        jacobian
    }

    #[inline(always)]
    pub fn inverse_depth_jacobian(&self, viewpoint: &Viewpoint, place: &Place) -> Vector2<f64> {
        self.ray_jacobian * (place.origin - viewpoint.centre)
    }

    /// By the step of [`Place::stepped`], given the tangents of the place's direction.
    #[inline(always)]
    pub fn place_jacobian(&self, viewpoint: &Viewpoint, place: &Place, tangents: &Matrix3x2<f64>) -> Matrix2x3<f64> {
        let sideways = self.ray_jacobian * tangents;
        Matrix2x3::from_columns(&[
            sideways.column(0).into(),
            sideways.column(1).into(),
            self.inverse_depth_jacobian(viewpoint, place),
        ])
    }

    /// By a turn of the camera on its mount, about its own axes.
    #[inline(always)]
    pub fn mount_jacobian(&self, viewpoint: &Viewpoint, place: &Place) -> Matrix2x3<f64> {
        self.ray_jacobian * place.seen_from(&viewpoint.centre).cross_matrix() * viewpoint.camera_from_world.transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_observation_keeps_its_bearing_and_its_jacobians_agree_with_finite_differences() {
        let camera = &scene::example_rig([800, 650]).cameras[1];
        let pose = Pose::new(Vector3::new(0.3, -0.2, 0.1), Vector3::new(0.2, -0.5, 0.1));
        for (pixel, inverse_depth) in [(Pixel::new(300.0, 200.0), 0.8), (Pixel::new(5.0, 110.0), 0.0)] {
            let observation =
                Observation::new(0, 1, &camera.lens, &pixel, &Matrix2::new(0.04, 0.01, 0.01, 0.09)).unwrap();
            assert!((camera.lens.project(&observation.bearing()).unwrap() - pixel).norm() < 1e-3);
            let place = Place {
                origin: Point3::new(0.1, 0.0, 0.0),
                direction: pose * camera.direction(&pixel).unwrap(),
                inverse_depth,
            };
            let mount = camera.head_from_camera;
            let step = Vector6::new(1.0, -2.0, 3.0, 2.0, 1.0, -1.0) * 1e-8;
            let viewpoint = Viewpoint::new(&pose, &mount);
            let linearised = viewpoint.linearise(&place, &observation.across);
            for (viewpoint, place, predicted) in [
                (
                    Viewpoint::new(&stepped(&pose, &step), &mount),
                    place,
                    linearised.pose_jacobian(&viewpoint, &place) * step,
                ),
                (
                    Viewpoint::new(&pose, &(mount * exp(&step.xyz()))),
                    place,
                    linearised.mount_jacobian(&viewpoint, &place) * step.xyz(),
                ),
                (
                    viewpoint,
                    place.stepped(&step.xyz()),
                    linearised.place_jacobian(&viewpoint, &place, &tangent_basis(&place.direction)) * step.xyz(),
                ),
            ] {
                assert!(
                    (viewpoint.residual(&place, &observation.across) - linearised.residual - predicted).norm()
                        < 1e-5 * predicted.norm()
                );
            }
        }
    }
}
