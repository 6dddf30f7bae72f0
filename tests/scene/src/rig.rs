//! The rig of tests and synthetic scenes.

use nalgebra::Vector3;
use shared::lens::{Lens, LensModel};
use shared::pose::Pose;
use shared::rig::{Camera, Rig};

/// A rig like the paper's: three 194° fisheyes (middle, left, right)
/// 68 mm apart and splayed by 20°. The head's frame is the middle camera's.
pub fn example_rig(size_px: [u32; 2]) -> Rig {
    let model = LensModel::KannalaBrandt { k: [0.02, -0.01, 0.003, -0.0005] };
    let lens = Lens::new([0.354 * f64::from(size_px[0]); 2], size_px.map(|side| f64::from(side - 1) / 2.0), model);
    let cameras = [0.0, -1.0, 1.0].into_iter().enumerate().map(|(index, side): (usize, f64)| Camera {
        name: format!("cam{index}"),
        size_px,
        lens: lens.clone(),
        head_from_camera: Pose::new(Vector3::new(0.068 * side, 0.0, -0.008 * side.abs()), Vector3::y() * 0.35 * side),
    });
    Rig { cameras: cameras.collect() }
}

#[cfg(test)]
mod tests {
    use nalgebra::Point3;

    use super::*;

    #[test]
    fn the_middle_camera_follows_from_the_extrinsics_and_not_the_order() {
        let mut rig = example_rig([800, 650]);
        assert_eq!(rig.middle(), 0);
        rig.cameras.rotate_left(1);
        assert_eq!(rig.middle(), 2);
        rig.cameras.pop();
        assert_eq!(rig.middle(), 0);
    }

    #[test]
    fn a_pixel_looks_at_the_point_that_it_shows() {
        let point = Point3::new(0.3, -0.1, 0.5);
        for camera in example_rig([800, 650]).cameras {
            let direction = camera.direction(&camera.sees(&point).unwrap()).unwrap();
            assert!((direction - (point - camera.centre()).normalize()).norm() < 1e-9);
        }
    }
}
