//! Triangulation by the reweighted midpoint method. The unknown is the point, and the cost the sum of its squared
//! distances from the rays, each over its squared range.

use nalgebra::{Matrix3, Point3, Vector3};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Point3<f64>,
    /// Of unit length.
    pub direction: Vector3<f64>,
}

impl Ray {
    pub fn at(&self, range_m: f64) -> Point3<f64> {
        self.origin + self.direction * range_m
    }
}

/// The point that minimises the angles to all rays: the linear solution, then reweighted by range.
/// `None` if the rays are parallel or meet behind one of them.
pub fn triangulate(rays: &[Ray]) -> Option<Point3<f64>> {
    let solve = |weight_of: &dyn Fn(&Ray) -> f64| {
        let mut normal = Matrix3::zeros();
        let mut target = Vector3::zeros();
        for ray in rays {
            let across = (Matrix3::identity() - ray.direction * ray.direction.transpose()) * weight_of(ray);
            normal += across;
            target += across * ray.origin.coords;
        }
        let meets = normal.determinant() > 1e-12 * normal.trace().powi(3);
        Some(Point3::from(normal.try_inverse().filter(|_| meets)? * target))
    };
    let rough = solve(&|_| 1.0)?;
    let point = solve(&|ray| 1.0 / (rough - ray.origin).norm_squared())?;
    rays.iter().all(|ray| ray.direction.dot(&(point - ray.origin)) > 0.0).then_some(point)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rays_to(point: Point3<f64>) -> Vec<Ray> {
        let origins = [-0.07, 0.0, 0.07].map(|x| Point3::new(x, 0.0, 0.0));
        origins.map(|origin| Ray { origin, direction: (point - origin).normalize() }).into()
    }

    #[test]
    fn exact_rays_meet_at_their_point_and_noisy_ones_near_it() {
        let point = Point3::new(0.2, -0.3, 0.5);
        let mut rays = rays_to(point);
        assert!((triangulate(&rays).unwrap() - point).norm() < 1e-9);
        rays[0].direction = (rays[0].direction + Vector3::new(5e-4, -5e-4, 0.0)).normalize();
        assert!((triangulate(&rays).unwrap() - point).norm() < 0.003);
    }

    #[test]
    fn rays_that_part_or_stand_alone_do_not_meet() {
        let mut rays = rays_to(Point3::new(0.0, 0.0, 1.0));
        assert!(triangulate(&rays[..1]).is_none());
        rays.iter_mut().for_each(|ray| ray.direction.x = -ray.direction.x);
        assert!(triangulate(&rays).is_none());
    }
}
