//! The one synthetic scene of all tests: a rig carried through a textured room, its pictures, its IMU and its truth.

pub mod card;
mod rig;
mod solids;

use nalgebra::{Point3, Rotation3, Vector3};
use rand::prelude::*;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use shared::imu::ImuSample;
use shared::lens::Pixel;
use shared::pose::{Pose, Rotation, exp, log};
use shared::rig::{Camera, Rig};
use vision::align::Alignment;
use vision::colour::Encoding;
use vision::image::{Image, RigFrame};
use vision::plane::PlaneBuffer;
use vision::statistics::root_mean_square;

pub use rig::example_rig;
pub use solids::{Ball, Block, plaster};
use solids::{skin, trace};

#[derive(Clone)]
pub struct Scene {
    pub rig: Rig,
    pub rate_hz: f64,
    pub seconds: f64,
    pub path: fn(f64) -> Pose,
    /// At each time, the room and then what stands or moves in it.
    pub blocks: fn(f64) -> Vec<Block>,
    pub balls: Vec<Ball>,
    /// For the cameras in turn.
    pub exposures: [f32; 3],
    /// A standard deviation.
    pub noise_grey: f32,
    /// From the top row to the bottom one.
    pub readout_s: f64,
    /// Of the last camera's exposure.
    pub delay_s: f64,
    pub imu: Option<ImuFaults>,
}

#[derive(Clone, Copy, Default)]
pub struct ImuFaults {
    /// In multiples of a consumer IMU's noise and bias.
    pub noise: f64,
    pub clock_ahead_s: f64,
}

pub const ROOM: Block = [[-2.0, -2.2, 0.0], [2.4, 1.9, 2.6]];

/// A head at `position` that faces along x when `yaw` is 0, looking a little down.
pub fn worn(position: [f64; 3], yaw: f64, nod: f64) -> Pose {
    let level: Rotation =
        Rotation3::from_basis_unchecked(&[Vector3::z(), -Vector3::x(), -Vector3::y()]).inverse().into();
    let rotation = exp(&(Vector3::z() * yaw)) * exp(&(Vector3::y() * (0.3 + nod))) * level;
    Pose::from_parts(position.into(), rotation)
}

pub fn strolling(time_s: f64) -> Pose {
    let wave = |size: f64, rad_s: f64| size * (rad_s * time_s).sin();
    worn([wave(0.4, 1.3), wave(0.3, 2.1), 1.5 + wave(0.03, 6.0)], wave(0.5, 1.9), wave(0.15, 3.1))
}

pub fn still(_: f64) -> Pose {
    strolling(0.0)
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            rig: example_rig([480, 390]),
            rate_hz: 20.0,
            seconds: 2.0,
            path: strolling,
            blocks: |_| vec![ROOM, [[1.1, -0.9, 0.0], [1.8, 0.6, 0.8]]],
            balls: Vec::new(),
            exposures: [1.0; 3],
            noise_grey: 2.0,
            readout_s: 0.0,
            delay_s: 0.0,
            imu: Some(ImuFaults { noise: 1.0, clock_ahead_s: 0.0 }),
        }
    }
}

impl Scene {
    /// A hand-sized ball, and then the round room that it is in, free of noise. The world is the head's frame.
    pub fn ball_at(centre: [f64; 3]) -> Self {
        let ball = Ball { centre: centre.into(), radius_m: 0.06, grey: skin };
        let room = Ball { centre: Point3::new(0.1, -0.15, 0.2), radius_m: 0.9, grey: plaster };
        Self {
            path: |_| Pose::identity(),
            blocks: |_| Vec::new(),
            balls: vec![ball, room],
            noise_grey: 0.0,
            ..Self::default()
        }
    }

    pub fn stamps_ns(&self) -> Vec<i64> {
        (0..(self.seconds * self.rate_hz).round() as usize)
            .map(|frame| (frame as f64 / self.rate_hz * 1e9) as i64)
            .collect()
    }

    pub fn truth(&self, frame: usize) -> Pose {
        (self.path)(frame as f64 / self.rate_hz)
    }

    pub fn frames(&self) -> Vec<RigFrame> {
        let bearings: Vec<_> = self.rig.cameras.iter().map(bearings).collect();
        let frames = self.stamps_ns().into_par_iter().enumerate().map(|(index, stamp_ns)| {
            let cameras = self.rig.cameras.iter().enumerate();
            let images = cameras.map(|(slot, camera)| Some(self.expose(camera, slot, stamp_ns, &bearings[slot])));
            RigFrame { index, stamp_ns, images: images.collect() }
        });
        frames.collect()
    }

    /// The first instant through any cameras on the head.
    pub fn pictures(&self, cameras: &[Camera]) -> Vec<Option<Image>> {
        cameras.iter().enumerate().map(|(slot, camera)| Some(self.expose(camera, slot, 0, &bearings(camera)))).collect()
    }

    /// To what a ray of the world meets at the first instant.
    pub fn range_m(&self, origin: &Point3<f64>, direction: &Vector3<f64>) -> f64 {
        trace(&(self.blocks)(0.0), &self.balls, origin, direction).0
    }

    fn expose(&self, camera: &Camera, slot: usize, stamp_ns: i64, bearings: &[Option<Vector3<f64>>]) -> Image {
        let mut random = SmallRng::seed_from_u64(stamp_ns as u64 + slot as u64);
        let time_s = stamp_ns as f64 / 1e9 + if slot + 1 == self.rig.cameras.len() { self.delay_s } else { 0.0 };
        let blocks = (self.blocks)(time_s);
        let exposure = self.exposures[slot % self.exposures.len()];
        let [width, height] = camera.size_px.map(|side| side as usize);
        let mut luma = PlaneBuffer::new(width, height);
        for (y, (row, bearings)) in luma.data.chunks_exact_mut(width).zip(bearings.chunks_exact(width)).enumerate() {
            let row_time_s = time_s + self.readout_s * (y as f64 / height as f64 - 0.5);
            let world_from_camera = (self.path)(row_time_s) * camera.head_from_camera;
            let centre = Point3::from(world_from_camera.translation.vector);
            let camera_from_world = world_from_camera.rotation.inverse().to_rotation_matrix().into_inner();
            let grey_along =
                |bearing: Vector3<f64>| trace(&blocks, &self.balls, &centre, &camera_from_world.tr_mul(&bearing)).1;
            for (value, bearing) in row.iter_mut().zip(bearings) {
                let noise = self.noise_grey * random.sample::<f32, _>(StandardNormal);
                *value = (bearing.map_or(0.0, grey_along) * exposure + noise).round() as u8;
            }
        }
        Image::new(luma, Encoding::JPEG)
    }

    /// At 400 Hz, from half a second before the first frame to as long after the last.
    pub fn imu(&self) -> Vec<ImuSample> {
        const STEP_S: f64 = 0.0025;
        let Some(faults) = self.imu else { return Vec::new() };
        let mut random = StdRng::seed_from_u64(3);
        let mut error = |bias: [f64; 3], density: f64| {
            Vector3::from_fn(|axis, _| {
                faults.noise * (bias[axis] + density / STEP_S.sqrt() * random.sample::<f64, _>(StandardNormal))
            })
        };
        let samples = (-200..(self.seconds / STEP_S) as i32 + 200).map(|step| {
            let time_s = f64::from(step) * STEP_S;
            let tiny_s = 1e-4;
            let [before, now, after] = [-tiny_s, 0.0, tiny_s].map(|offset_s| (self.path)(time_s + offset_s));
            let acceleration = (before.translation.vector + after.translation.vector - now.translation.vector * 2.0)
                / (tiny_s * tiny_s);
            ImuSample {
                stamp_ns: ((time_s + faults.clock_ahead_s) * 1e9).round() as i64,
                gyro_rad_s: log(&(before.rotation.inverse() * after.rotation)) / (2.0 * tiny_s)
                    + error([0.01, -0.02, 0.015], 2e-4),
                accel_m_s2: now.rotation.inverse() * (acceleration + Vector3::z() * 9.81)
                    + error([0.02, 0.01, -0.03], 2e-3),
            }
        });
        samples.collect()
    }

    /// The root mean square error, in millimetres, of frames' positions once they are laid over the truth.
    pub fn error_mm(&self, poses: impl Iterator<Item = (usize, Pose)>) -> f64 {
        let position = |pose: Pose| Point3::from(pose.translation.vector);
        let (found, truth): (Vec<_>, Vec<_>) =
            poses.map(|(frame, pose)| (position(pose), position(self.truth(frame)))).unzip();
        let alignment = Alignment::rigid(&found, &truth).unwrap();
        1e3 * root_mean_square(found.iter().zip(&truth).map(|(found, truth)| (alignment.apply(found) - truth).norm()))
            .unwrap()
    }
}

/// Of each pixel, row after row.
fn bearings(camera: &Camera) -> Vec<Option<Vector3<f64>>> {
    let [width, height] = camera.size_px;
    let pixels = (0..width * height).map(|index| Pixel::new((index % width).into(), (index / width).into()));
    pixels.map(|pixel| camera.lens.unproject(&pixel)).collect()
}
