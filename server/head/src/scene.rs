//! The one synthetic scene of all tests: a rig carried through a textured room, its pictures, its IMU and its truth.

use std::sync::LazyLock;

use nalgebra::{Matrix2, Point3, Vector3};
use rand::prelude::*;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use shared::imu::ImuSample;
use shared::lens::Pixel;
use shared::pose::{Pose, exp, log};
use shared::rig::{Rig, spread_directions};
use vision::align::Alignment;
use vision::colour::Encoding;
use vision::image::{Image, RigFrame};
use vision::plane::PlaneBuffer;
use vision::statistics::root_mean_square;

use crate::inertial::levelling;
use crate::map::{Keyframe, Landmark, Map, Place, Shape, Sighting, Viewpoint};
use crate::{Solution, Tracker};

/// A box along the world's axes, by two opposite corners. Its texture moves with it.
pub type Block = [[f64; 3]; 2];

#[derive(Clone)]
pub struct Scene {
    pub rig: Rig,
    pub rate_hz: f64,
    pub seconds: f64,
    pub path: fn(f64) -> Pose,
    /// At each time, the room and then what stands or moves in it.
    pub blocks: fn(f64) -> Vec<Block>,
    pub brightness: f32,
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
    let rotation =
        exp(&(Vector3::z() * yaw)) * exp(&(Vector3::y() * (0.3 + nod))) * levelling(&-Vector3::y(), &Vector3::z());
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
            rig: Rig::example([480, 390]),
            rate_hz: 20.0,
            seconds: 2.0,
            path: strolling,
            blocks: |_| vec![ROOM, [[1.1, -0.9, 0.0], [1.8, 0.6, 0.8]]],
            brightness: 1.0,
            noise_grey: 2.0,
            readout_s: 0.0,
            delay_s: 0.0,
            imu: Some(ImuFaults { noise: 1.0, clock_ahead_s: 0.0 }),
        }
    }
}

const TEXELS: usize = 1024;
const TEXELS_PER_M: f64 = 40.0;

/// Overlapping rectangles of all sizes, as in a cluttered room.
static TEXTURE: LazyLock<PlaneBuffer> = LazyLock::new(|| {
    let (mut random, mut texture) = (StdRng::seed_from_u64(7), PlaneBuffer::new(TEXELS, TEXELS));
    for patch in 0..40_000 {
        let largest = 8 + 30_000 / (patch + 500);
        let ([left, top], [width, height]) =
            ([0; 2].map(|_| random.random_range(0..TEXELS)), [0; 2].map(|_| random.random_range(2..largest)));
        let grey = random.random_range(40..220);
        for row in texture.data.chunks_exact_mut(TEXELS).skip(top).take(height) {
            row[left..(left + width).min(TEXELS)].fill(grey);
        }
    }
    texture
});

/// The range and the grey of what a ray meets first.
fn trace(blocks: &[Block], origin: &Point3<f64>, direction: &Vector3<f64>) -> (f64, f32) {
    let hits = blocks.iter().enumerate().filter_map(|(index, block)| {
        let (mut entry, mut exit) = ((0.0, 0), (f64::INFINITY, 0));
        for axis in 0..3 {
            let [a, b] = block.map(|corner| (corner[axis] - origin[axis]) / direction[axis]);
            let face = 2 * axis + usize::from(a < b);
            entry = if a.min(b) > entry.0 { (a.min(b), face) } else { entry };
            exit = if a.max(b) < exit.0 { (a.max(b), face) } else { exit };
        }
        (entry.0 < exit.0).then_some((if entry.0 > 0.0 { entry } else { exit }, index))
    });
    let ((range_m, face), index) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("the head is in the room");
    let on_block = origin + direction * range_m - Vector3::from(blocks[index][0]);
    let [x, y] = [1, 2].map(|step| {
        let start = (face * 6 + index) * 173 * step + face * face * 59 * (step - 1);
        ((on_block[(face / 2 + step) % 3] * TEXELS_PER_M + start as f64) % (TEXELS - 1) as f64) as f32
    });
    (range_m, TEXTURE.view().sample(x, y))
}

impl Scene {
    pub fn stamps_ns(&self) -> Vec<i64> {
        (0..(self.seconds * self.rate_hz).round() as usize)
            .map(|frame| (frame as f64 / self.rate_hz * 1e9) as i64)
            .collect()
    }

    pub fn truth(&self, frame: usize) -> Pose {
        (self.path)(frame as f64 / self.rate_hz)
    }

    pub fn frames(&self) -> Vec<RigFrame> {
        let bearings = self.rig.cameras.iter().map(|camera| {
            let [width, height] = camera.size_px;
            (0..width * height)
                .map(|index| camera.lens.unproject(&Pixel::new((index % width).into(), (index / width).into())))
                .collect()
        });
        let bearings: Vec<Vec<_>> = bearings.collect();
        let frames = self.stamps_ns().into_par_iter().enumerate().map(|(index, stamp_ns)| {
            let images =
                bearings.iter().enumerate().map(|(camera, bearings)| Some(self.picture(camera, stamp_ns, bearings)));
            RigFrame { index, stamp_ns, images: images.collect() }
        });
        frames.collect()
    }

    fn picture(&self, index: usize, stamp_ns: i64, bearings: &[Option<Vector3<f64>>]) -> Image {
        let (camera, mut random) = (&self.rig.cameras[index], SmallRng::seed_from_u64(stamp_ns as u64 + index as u64));
        let time_s = stamp_ns as f64 / 1e9 + if index + 1 == self.rig.cameras.len() { self.delay_s } else { 0.0 };
        let (blocks, [width, height]) = ((self.blocks)(time_s), camera.size_px.map(|side| side as usize));
        let mut luma = PlaneBuffer::new(width, height);
        for (y, (row, bearings)) in luma.data.chunks_exact_mut(width).zip(bearings.chunks_exact(width)).enumerate() {
            let viewpoint = Viewpoint::new(
                &(self.path)(time_s + self.readout_s * (y as f64 / height as f64 - 0.5)),
                &camera.head_from_camera,
            );
            for (value, bearing) in row.iter_mut().zip(bearings) {
                let grey = bearing.map_or(0.0, |bearing| {
                    trace(&blocks, &viewpoint.centre, &viewpoint.camera_from_world.tr_mul(&bearing)).1
                });
                *value =
                    (grey * self.brightness + self.noise_grey * random.sample::<f32, _>(StandardNormal)).round() as u8;
            }
        }
        Image::new(luma, Encoding::JPEG)
    }

    /// At 400 Hz, from half a second before the first frame to as long after the last.
    pub fn imu(&self) -> Vec<ImuSample> {
        const STEP_S: f64 = 0.0025;
        let (Some(faults), mut random) = (self.imu, StdRng::seed_from_u64(3)) else { return Vec::new() };
        let mut error = |bias: [f64; 3], density: f64| {
            Vector3::from_fn(|axis, _| {
                faults.noise * (bias[axis] + density / STEP_S.sqrt() * random.sample::<f64, _>(StandardNormal))
            })
        };
        let samples = (-200..(self.seconds / STEP_S) as i32 + 200).map(|step| {
            let (time_s, tiny_s) = (f64::from(step) * STEP_S, 1e-4);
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

    /// The true map, with every frame a keyframe and sightings that are off by `noise_px`.
    pub fn map(&self, noise_px: f64) -> Map {
        let (mut map, mut random) = (Map::new(self.rig.clone()), StdRng::seed_from_u64(5));
        let origin = Point3::from(self.truth(0).translation.vector);
        map.landmarks.extend(spread_directions(400).map(|direction| {
            let place =
                Place { origin, direction, nearness: trace(&(self.blocks)(0.0), &origin, &direction).0.recip() };
            let shape =
                Shape { place, nearness_sigma: 0.0, tilt: Default::default(), tilt_information: Default::default() };
            Landmark::new(shape, None, [0; 3], 0, 0)
        }));
        for (index, stamp_ns) in self.stamps_ns().into_iter().enumerate() {
            map.keyframes.push(Keyframe::new(
                &RigFrame { index, stamp_ns, images: Vec::new() },
                self.truth(index),
                0.0,
                0,
            ));
            for id in 0..map.landmarks.len() as u32 {
                let in_head = self.truth(index).inverse() * map.landmark(id).shape.place.position();
                let sightings = self.rig.cameras.iter().enumerate().filter_map(|(slot, camera)| {
                    let pixel =
                        camera.sees(&in_head)?.map(|at| at + noise_px * random.sample::<f64, _>(StandardNormal));
                    Sighting::new(id, slot, &camera.lens, &pixel, &(Matrix2::identity() * 0.01))
                });
                sightings.for_each(|sighting| map.record(sighting));
            }
        }
        map
    }

    /// What the tracker makes of `frames`, believing in `rig`.
    pub fn solve(&self, rig: &Rig, frames: &[RigFrame]) -> Result<Solution, shared::finding::Finding> {
        let mut tracker = Tracker::new(rig, &self.imu());
        frames.iter().for_each(|frame| _ = tracker.push(frame));
        tracker.finish()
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
