//! A square pinhole picture cut from a camera of any lens. The networks see only these.

use nalgebra::{Point3, Vector3};
use shared::hand::Joints;
use shared::lens::Pixel;
use shared::pose::{Pose, Rotation};
use shared::rig::Rig;
use vision::image::Image;
use vision::warp::Warp;

use crate::joints;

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
    /// The side of the landmark network's input.
    pub const LANDMARKS_PX: usize = 160;

    /// `axis` and `up` are in the camera's frame, and of any length.
    pub fn aimed(camera: usize, axis: &Vector3<f64>, up: &Vector3<f64>, half_width: f64, side_px: usize) -> Self {
        let up = if axis.cross(up).norm() > 1e-6 * axis.norm() * up.norm() { *up } else { axis.zxy() };
        Self { camera, camera_from_window: Rotation::face_towards(axis, &-up), half_width, side_px }
    }

    /// The landmark network's window on joints in the camera's frame, with the fingers upward.
    pub fn framing(camera: usize, seen: &Joints, size_m: f64) -> Self {
        /// The window's side over that of the joints' box.
        const MARGIN: f64 = 1.45;
        /// Its least side over the hand's size, which leaves a fist room to open.
        const MIN_SIDE: f64 = 1.15;
        let middle = joints::centre(seen).coords;
        let up = joints::palm_axis(&seen.map(|point| Point3::from(point.coords.normalize())));
        let rough = Self::aimed(camera, &middle, &up, 1.0, Self::LANDMARKS_PX);
        let flat = seen.map(|point| {
            let ray = rough.camera_from_window.inverse_transform_vector(&point.coords).normalize();
            ray.xy() / ray.z.max(0.3)
        });
        let (min, max) = flat.iter().fold((flat[0], flat[0]), |(min, max), at| (min.inf(at), max.sup(at)));
        let axis = rough.camera_from_window * ((min + max) / 2.0).push(1.0);
        let side = (MARGIN * (max - min).max()).max(MIN_SIDE * size_m / middle.norm());
        Self::aimed(camera, &axis, &up, side / 2.0, Self::LANDMARKS_PX)
    }

    /// The nearest of a fixed set of windows. Each look is aimed by the last, so without this the slightest change to the
    /// input, such as a calibration's last digit, would grow into other windows and so into other noise.
    pub fn snapped(&self) -> Self {
        /// Steps in a radian of aim and of roll, and in a factor of e in width.
        const STEPS: [f64; 3] = [128.0, 16.0, 24.0];
        let snap = |value: f64, steps: f64| (value * steps).round() / steps;
        let axis = (self.camera_from_window * Vector3::z()).map(|along| snap(along, STEPS[0]));
        let up = (self.camera_from_window * -Vector3::y()).map(|along| snap(along, STEPS[1]));
        Self::aimed(self.camera, &axis, &up, snap(self.half_width.ln(), STEPS[2]).exp(), self.side_px)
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

    /// The pixel of a point in the window's own frame.
    pub fn project(&self, point: &Point3<f64>) -> Pixel {
        (point.coords.xy() / point.z * self.focal_px()).add_scalar(self.centre_px()).into()
    }

    /// Luma is 0 where the camera shows nothing. A grey picture gives one without chroma.
    pub fn cut(&self, rig: &Rig, image: &Image) -> Image {
        let lens = &rig.cameras[self.camera].lens;
        resampled(image, self.side_px, |side_px| {
            let window = Self { side_px, ..*self };
            Warp::new([side_px; 2], |pixel| lens.project(&window.bearing(&pixel)))
        })
    }

    pub fn head_from_window(&self, rig: &Rig) -> Pose {
        rig.cameras[self.camera].head_from_camera * self.camera_from_window
    }
}

/// A square picture of `image`, through the `warp` for each plane's side.
pub fn resampled(image: &Image, side_px: usize, warp: impl Fn(usize) -> Warp) -> Image {
    let luma = warp(side_px).luma(image);
    match image.chroma().filter(|_| !image.is_grey()) {
        Some(chroma) => {
            let half = warp(side_px / 2);
            let [blue, red] = chroma.map(|plane| half.plane(plane, 1, 128));
            Image::new([luma, blue, red], image.encoding())
        }
        None => Image::new(luma, image.encoding()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spot_at_the_rim_appears_where_the_window_projects_it() {
        let rig = scene::example_rig([800, 650]);
        let point = nalgebra::Point3::new(-0.5, 0.1, 0.02);
        let spot = rig.cameras[1].sees(&point).unwrap();
        let image = Image::from_rgb(800, 650, |x, y| {
            [(-(Pixel::new(x as f64, y as f64) - spot).norm_squared() as f32 / 18.0).exp(); 3]
        });
        let axis = rig.cameras[1].lens.unproject(&(spot + nalgebra::Vector2::new(9.0, -14.0))).unwrap();
        let window = Window::aimed(1, &axis, &Vector3::x(), 0.2, 128);
        let expected = window.project(&window.head_from_window(&rig).inverse_transform_point(&point));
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
