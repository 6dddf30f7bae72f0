//! What the tests make of a synthetic scene with this crate's own types.

use nalgebra::{Matrix2, Point3};
use rand::prelude::*;
use rand_distr::StandardNormal;
use scene::Scene;
use shared::finding::Finding;
use shared::rig::{Rig, spread_directions};
use vision::image::RigFrame;

use crate::map::{Keyframe, Landmark, Map, Observation, Place, Shape};
use crate::{Solution, Tracker};

pub trait HeadScene {
    /// The true map, with every frame a keyframe and observations that are off by `noise_px`.
    fn map(&self, noise_px: f64) -> Map;

    /// What the tracker makes of `frames`, believing in `rig`.
    fn solve(&self, rig: &Rig, frames: &[RigFrame]) -> Result<Solution, Finding>;
}

impl HeadScene for Scene {
    fn map(&self, noise_px: f64) -> Map {
        let mut map = Map::new(self.rig.clone());
        let mut random = StdRng::seed_from_u64(5);
        let origin = Point3::from(self.truth(0).translation.vector);
        map.landmarks.extend(spread_directions(400).map(|direction| {
            let place = Place { origin, direction, inverse_depth: self.range_m(&origin, &direction).recip() };
            let shape = Shape {
                place,
                inverse_depth_sigma: 0.0,
                tilt: Default::default(),
                tilt_information: Default::default(),
            };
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
                let observations = self.rig.cameras.iter().enumerate().filter_map(|(slot, camera)| {
                    let pixel =
                        camera.sees(&in_head)?.map(|at| at + noise_px * random.sample::<f64, _>(StandardNormal));
                    Observation::new(id, slot, &camera.lens, &pixel, &(Matrix2::identity() * 0.01))
                });
                observations.for_each(|observation| map.record(observation));
            }
        }
        map
    }

    fn solve(&self, rig: &Rig, frames: &[RigFrame]) -> Result<Solution, Finding> {
        let mut tracker = Tracker::new(rig, &self.imu());
        frames.iter().for_each(|frame| _ = tracker.push(frame));
        tracker.finish()
    }
}
