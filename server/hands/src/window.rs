//! A square pinhole picture cut from a camera of any lens. The networks and the pixel terms see only these.

use nalgebra::Vector3;
use shared::lens::{Lens, LensModel, Pixel};
use shared::pose::{Pose, Rotation};
use shared::rig::{Camera, Rig};
use vision::image::Image;
use vision::warp::Warp;

/// It is held in its camera's frame, so it stays true when the camera's mounting is corrected.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub camera: usize,
    pub camera_from_window: Rotation,
    /// The tangent of half its field.
    pub half_width: f64,
    /// Even.
    pub side_px: usize,
}

impl Window {
    /// `axis` and `up` are in the camera's frame, and of any length.
    pub fn aimed(camera: usize, axis: &Vector3<f64>, up: &Vector3<f64>, half_width: f64, side_px: usize) -> Self {
        let up = if axis.cross(up).norm() > 1e-6 * axis.norm() * up.norm() { *up } else { axis.zxy() };
        Self { camera, camera_from_window: Rotation::face_towards(axis, &-up), half_width, side_px }
    }

    pub fn focal_px(&self) -> f64 {
        self.side_px as f64 / 2.0 / self.half_width
    }

    fn centre_px(&self) -> f64 {
        (self.side_px - 1) as f64 / 2.0
    }

    /// The unit bearing of one of its pixels, in the camera's frame.
    pub fn bearing(&self, pixel: &Pixel) -> Vector3<f64> {
        self.camera_from_window * pixel.coords.add_scalar(-self.centre_px()).push(self.focal_px()).normalize()
    }

    /// Luma is 0 where the camera shows nothing. A grey picture gives one without chroma.
    pub fn cut(&self, rig: &Rig, image: &Image) -> Image {
        let lens = &rig.cameras[self.camera].lens;
        let warp = |side_px: usize| {
            let window = Self { side_px, ..*self };
            Warp::new([side_px; 2], |pixel| lens.project(&window.bearing(&pixel)))
        };
        let luma = warp(self.side_px).luma(image);
        match image.chroma().filter(|_| !image.is_grey()) {
            Some(chroma) => {
                let half = warp(self.side_px / 2);
                let [blue, red] = chroma.map(|plane| half.plane(plane, 1, 128));
                Image::new([luma, blue, red], image.encoding())
            }
            None => Image::new(luma, image.encoding()),
        }
    }

    pub fn head_from_window(&self, rig: &Rig) -> Pose {
        rig.cameras[self.camera].head_from_camera * self.camera_from_window
    }

    pub fn as_camera(&self, rig: &Rig) -> Camera {
        Camera {
            name: String::new(),
            size_px: [self.side_px as u32; 2],
            lens: Lens::new([self.focal_px(); 2], [self.centre_px(); 2], LensModel::PINHOLE),
            head_from_camera: self.head_from_window(rig),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spot_at_the_rim_appears_where_the_windows_own_camera_projects_it() {
        let rig = scene::example_rig([800, 650]);
        let point = nalgebra::Point3::new(-0.5, 0.1, 0.02);
        let spot = rig.cameras[1].sees(&point).unwrap();
        let image = Image::from_rgb(800, 650, |x, y| {
            [(-(Pixel::new(x as f64, y as f64) - spot).norm_squared() as f32 / 18.0).exp(); 3]
        });
        let axis = rig.cameras[1].lens.unproject(&(spot + nalgebra::Vector2::new(9.0, -14.0))).unwrap();
        let window = Window::aimed(1, &axis, &Vector3::x(), 0.2, 128);
        let expected = window.as_camera(&rig).sees(&point).unwrap();
        let cut = window.cut(&rig, &image);
        let weighted = cut
            .luma()
            .data
            .iter()
            .enumerate()
            .map(|(at, &value)| Vector3::new((at % 128) as f64, (at / 128) as f64, 1.0) * f64::from(value));
        let sum: Vector3<f64> = weighted.sum();
        assert!((sum.xy() / sum.z - expected.coords).norm() < 0.1);
    }
}
