//! One camera in one pane: upright, zoomed and panned, or undistorted.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Matrix4, Vector2, Vector3};
use shared::episode::Manifest;
use shared::lens::Pixel;
use shared::pose::{Pose, Rotation};
use shared::rig::Camera;

use crate::address::{Gaze, View};
use crate::layout::{Pane, Rect, upright_size_px};
use crate::optics::Optics;

/// Sixteen times: single pixels of the source.
const CLOSEST: f64 = 4.0;
/// An undistorted view opens no wider than this, past which its corners smear.
const HALF_FIELD_RAD: f64 = 0.92;
/// Cells along each side of an undistorted picture; straight lines within one are off by a tenth of a pixel.
const CELLS: u16 = 48;

/// Triangles that fill a pane with a camera's picture.
#[derive(Default)]
pub struct Sheet {
    /// Each a point in clip space, and then the shares of the camera's width and height that show there.
    pub corners: Vec<[f32; 4]>,
    pub triangles: Vec<u16>,
}

#[derive(Clone, Copy)]
pub struct CameraView<'a> {
    pub camera: &'a Camera,
    pub gaze: Gaze,
    undistorted: bool,
    upright_from_camera: Rotation,
    upright_px: Vector2<f64>,
    pane_px: Vector2<f64>,
}

impl<'a> CameraView<'a> {
    pub fn new(manifest: &'a Manifest, index: usize, view: &View, pane_px: [f64; 2]) -> Self {
        let unbounded = Self {
            camera: &manifest.rig.cameras[index],
            gaze: Gaze::default(),
            undistorted: view.undistorted,
            upright_from_camera: Rotation::new(Vector3::z() * FRAC_PI_2 * manifest.quarter_turns(index) as f64),
            upright_px: upright_size_px(manifest, index).into(),
            pane_px: pane_px.into(),
        };
        unbounded.gazing(if view.steers(Pane::Camera(index)) { view.gaze } else { Gaze::default() })
    }

    /// With as much of `gaze` as keeps the picture in the pane.
    fn gazing(mut self, gaze: Gaze) -> Self {
        self.gaze.closer = gaze.closer.clamp(if self.undistorted { -1.0 } else { 0.0 }, CLOSEST);
        self.gaze.towards = [0, 1].map(|axis| {
            let unseen = 0.5 - 0.5 * self.pane_px[axis] / (self.upright_px[axis] * self.scale());
            let max = if self.undistorted { self.half_field_rad(axis).min(FRAC_PI_2) } else { unseen.max(0.0) };
            gaze.towards[axis].clamp(-max, max)
        });
        self
    }

    /// Roughly, along an axis of the upright picture.
    fn half_field_rad(&self, axis: usize) -> f64 {
        let mut edge = Vector3::zeros();
        edge[axis] = 0.5 * self.upright_px[axis];
        let pixel = self.middle() + self.upright_from_camera.inverse_transform_vector(&edge).xy();
        self.camera.lens.unproject(&pixel).map_or(self.camera.lens.half_field_rad(), |bearing| bearing.z.acos())
    }

    fn middle(&self) -> Pixel {
        self.camera.size_px.map(|side| (f64::from(side) - 1.0) / 2.0).into()
    }

    /// Pixels of the pane to one of the source, where it is not undistorted.
    fn scale(&self) -> f64 {
        self.pane_px.component_div(&self.upright_px).min() * self.gaze.closer.exp2()
    }

    fn focal_px(&self) -> f64 {
        let filling = |axis: usize| 0.5 * self.pane_px[axis] / self.half_field_rad(axis).min(HALF_FIELD_RAD).tan();
        filling(0).max(filling(1)) * self.gaze.closer.exp2()
    }

    /// How much a drag of one pixel changes [`Gaze::towards`].
    fn per_px(&self) -> Vector2<f64> {
        if self.undistorted {
            Vector2::repeat(1.0 / self.focal_px())
        } else {
            self.upright_px.map(|side| 1.0 / (side * self.scale()))
        }
    }

    pub fn dragged(&self, by_px: [f64; 2]) -> Gaze {
        let towards = Vector2::from(self.gaze.towards) - self.per_px().component_mul(&Vector2::from(by_px));
        self.gazing(Gaze { towards: towards.into(), ..self.gaze }).gaze
    }

    /// What shows at `about_px` stays there.
    pub fn zoomed(&self, doublings: f64, about_px: [f64; 2]) -> Gaze {
        let after = self.gazing(Gaze { closer: self.gaze.closer + doublings, ..self.gaze });
        let off_middle = Vector2::from(about_px) - self.pane_px / 2.0;
        let towards = Vector2::from(self.gaze.towards) + (self.per_px() - after.per_px()).component_mul(&off_middle);
        self.gazing(Gaze { towards: towards.into(), ..after.gaze }).gaze
    }

    fn camera_from_eye(&self) -> Rotation {
        let [right, down] = self.gaze.towards;
        self.upright_from_camera.inverse() * Rotation::new(Vector3::y() * right) * Rotation::new(Vector3::x() * -down)
    }

    fn clip_from_pixel(&self) -> Matrix4<f64> {
        let centred = Matrix4::new_translation(&-self.middle().coords.push(0.0));
        let upright = self.upright_from_camera.to_homogeneous() * centred;
        let panned =
            upright.append_translation(&-self.upright_px.component_mul(&Vector2::from(self.gaze.towards)).push(0.0));
        panned.append_nonuniform_scaling(
            &Vector2::new(2.0, -2.0).component_div(&self.pane_px).scale(self.scale()).push(1.0),
        )
    }

    pub fn optics(&self, world_from_head: &Pose) -> Optics<'a> {
        let world_from_camera = world_from_head * self.camera.head_from_camera;
        match self.undistorted {
            true => {
                Optics::pinhole(&(world_from_camera * self.camera_from_eye()), self.focal_px(), self.pane_px.into())
            }
            false => {
                Optics::through(&self.camera.lens, &world_from_camera, self.clip_from_pixel(), self.pane_px.into())
            }
        }
    }

    /// The part of `pane` that the picture covers.
    pub fn covered(&self, pane: Rect) -> Rect {
        let size = if self.undistorted { self.pane_px } else { (self.upright_px * self.scale()).inf(&self.pane_px) };
        Rect { corner_px: (Vector2::from(pane.corner_px) + (self.pane_px - size) / 2.0).into(), size_px: size.into() }
    }

    pub fn sheet(&self) -> Sheet {
        let size = Vector2::from(self.camera.size_px.map(f64::from));
        let corner =
            |clip: Vector2<f64>, share: Vector2<f64>| [clip.x, clip.y, share.x, share.y].map(|value| value as f32);
        if self.undistorted {
            let camera_from_eye = self.camera_from_eye();
            let focal_px = self.focal_px();
            grid(CELLS, |across| {
                let off_middle = across.add_scalar(-0.5);
                let pixel = self
                    .camera
                    .lens
                    .project(&(camera_from_eye * off_middle.component_mul(&self.pane_px).push(focal_px)))?;
                Some(corner(
                    Vector2::new(2.0 * off_middle.x, -2.0 * off_middle.y),
                    pixel.coords.add_scalar(0.5).component_div(&size),
                ))
            })
        } else {
            grid(1, |share| {
                let pixel = share.component_mul(&size).add_scalar(-0.5);
                Some(corner((self.clip_from_pixel() * pixel.push(0.0).push(1.0)).xy(), share))
            })
        }
    }
}

/// Over the unit square, without the cells that lack a corner.
fn grid(cells: u16, corner_at: impl Fn(Vector2<f64>) -> Option<[f32; 4]>) -> Sheet {
    let side = cells + 1;
    let corners: Vec<_> =
        (0..side * side).map(|at| corner_at(Vector2::new(at % side, at / side).cast() / f64::from(cells))).collect();
    let firsts = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let quads = firsts.map(|first| [0, 1, side, 1, side + 1, side].map(|step| first + step));
    let triangles = quads.filter(|quad| quad.iter().all(|&at| corners[usize::from(at)].is_some())).flatten().collect();
    Sheet { corners: corners.into_iter().map(Option::unwrap_or_default).collect(), triangles }
}

#[cfg(test)]
mod tests;
