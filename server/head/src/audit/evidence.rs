//! What a few instants say for and against a hypothesis.

use std::cell::OnceCell;

use nalgebra::Vector3;
use shared::lens::Pixel;
use shared::pose::Rotation;
use shared::rig::{Camera, Rig};
use vision::image::RigFrame;
use vision::statistics::median;

use super::hypothesis::Hypothesis;
use crate::inertial::Imu;
use crate::pairs::{Crossing, Pair, best_turn, describe, explained, matches, pairs};
use crate::patch::Feature;
use crate::settings::AUDIT;

pub struct Evidence<'a> {
    rig: &'a Rig,
    imu: Imu,
    /// Each instant's stamp, and its features in each video.
    instants: Vec<(i64, Vec<Vec<Feature>>)>,
    pairs: Vec<Pair>,
    turns: OnceCell<Vec<Turn>>,
}

/// The gyro's rotation between two instants, and the matches of one video across it.
struct Turn {
    earlier_from_later: Rotation,
    video: usize,
    pixels: Vec<[Pixel; 2]>,
}

/// How a hypothesis fares.
pub struct Support {
    /// Matches explained, in all.
    pub total: f64,
    /// The videos too few of whose matches are explained.
    pub misfits: Vec<usize>,
}

impl<'a> Evidence<'a> {
    pub fn gather(rig: &'a Rig, frames: &[RigFrame], imu: Imu) -> Self {
        let instants: Vec<_> = frames.iter().map(|frame| (frame.stamp_ns, describe(rig, frame, AUDIT.cells))).collect();
        let mut pairs: Vec<Pair> = instants.iter().flat_map(|(_, features)| pairs(features)).collect();
        // Cameras that look apart may still see two things that look alike.
        pairs.retain(|Pair { cameras: [a, b], pixels }| {
            pixels.len() >= AUDIT.beyond_lookalikes || rig.cameras[*a].shared_view_sr(&rig.cameras[*b]) > 0.0
        });
        for pair in &mut pairs {
            pair.pixels =
                pair.pixels.iter().copied().step_by(pair.pixels.len().div_ceil(AUDIT.beyond_lookalikes)).collect();
        }
        Self { rig, imu, instants, pairs, turns: OnceCell::new() }
    }

    /// Whether a video has matches enough to be judged by.
    pub fn tells_of(&self, video: usize) -> bool {
        self.matches_of(video) >= 2.0 * AUDIT.min_matches as f64
    }

    fn matches_of(&self, video: usize) -> f64 {
        self.sum_over(video, |index| self.pairs[index].pixels.len() as f64)
    }

    fn sum_over(&self, video: usize, of_pair: impl Fn(usize) -> f64) -> f64 {
        (0..self.pairs.len()).filter(|&index| self.pairs[index].cameras.contains(&video)).map(of_pair).sum()
    }

    /// With `bumped`, each pair may first be turned a little.
    pub fn support(&self, hypothesis: &Hypothesis, bumped: bool) -> Support {
        let fits = self.pairs.iter().map(|pair| {
            let [a, b] = pair.cameras.map(|video| hypothesis.camera_of(video));
            let crossings = Crossing::all(a, b, pair.pixels.iter().copied());
            let as_is = explained(&crossings, &Rotation::identity());
            if bumped { as_is.max(explained(&crossings, &best_turn(&crossings))) } else { as_is }
        });
        let fits: Vec<f64> = fits.collect();
        // The fewer the matches, the lower a share that chance may give a calibration that is right.
        let misfits = (0..self.rig.cameras.len()).filter(|&video| {
            let count = self.matches_of(video);
            self.tells_of(video) && self.sum_over(video, |index| fits[index]) < AUDIT.min_share * count - count.sqrt()
        });
        Support { total: fits.iter().sum(), misfits: misfits.collect() }
    }

    /// The few other ways of giving the videos to the cameras that explain most. Videos that tell nothing never
    /// trade places.
    pub fn best_orders(&self) -> Vec<Vec<usize>> {
        let cameras = &self.rig.cameras;
        let count = self.rig.cameras.len();
        let aspect = |camera: &Camera| f64::from(camera.size_px[0]) / f64::from(camera.size_px[1]);
        let movable: Vec<bool> = (0..count).map(|video| self.tells_of(video)).collect();
        let may_take = |video: usize, camera: usize| {
            video == camera
                || (movable[video] || movable[camera])
                    && (aspect(&cameras[video]) / aspect(&cameras[camera]) - 1.0).abs() < AUDIT.max_aspect_error
        };
        let mut orders: Vec<(f64, Vec<usize>)> = vec![(0.0, Vec::new())];
        for video in 0..count {
            let gains = self.gains(video);
            let longer = orders.iter().flat_map(|(total, order)| {
                let free = (0..count).filter(|camera| !order.contains(camera) && may_take(video, *camera));
                let gain = |camera: usize| {
                    order
                        .iter()
                        .enumerate()
                        .map(|(earlier, &taken)| gains[earlier][taken * count + camera])
                        .sum::<f64>()
                };
                free.map(move |camera| (total + gain(camera), [order.as_slice(), &[camera]].concat()))
                    .collect::<Vec<_>>()
            });
            orders = longer.collect();
        }
        orders.retain(|(_, order)| !order.is_sorted());
        orders.sort_by(|a, b| b.0.total_cmp(&a.0));
        orders.into_iter().take(count).map(|(_, order)| order).collect()
    }

    /// For each earlier video, how many of its matches with `video` are explained by each two cameras.
    fn gains(&self, video: usize) -> Vec<Vec<f64>> {
        let cameras = &self.rig.cameras;
        let sized = |video: usize| -> Vec<Camera> {
            cameras.iter().map(|camera| camera.resized(cameras[video].size_px)).collect()
        };
        let own = sized(video);
        let of_earlier = |earlier: usize| {
            let shared = self.pairs.iter().filter(|pair| pair.cameras == [earlier, video]);
            let pixels: Vec<[Pixel; 2]> = shared.flat_map(|pair| pair.pixels.iter().copied().step_by(2)).collect();
            let fit =
                |a: &Camera, b: &Camera| explained(&Crossing::all(a, b, pixels.iter().copied()), &Rotation::identity());
            sized(earlier).iter().flat_map(|a| own.iter().map(|b| fit(a, b))).collect()
        };
        (0..video).map(of_earlier).collect()
    }

    /// The median residual of corners carried from one instant to the next by the gyro, as a share of the turn.
    pub fn gyro_residual(&self, hypothesis: &Hypothesis) -> Option<f64> {
        let residuals = self.turns.get_or_init(|| self.turns()).iter().flat_map(|turn| {
            let camera = hypothesis.camera_of(turn.video);
            turn.pixels.iter().filter_map(move |[earlier, later]| {
                let carried = turn.earlier_from_later * camera.direction(later)?;
                Some(carried.angle(&camera.direction(earlier)?) / turn.earlier_from_later.angle())
            })
        });
        median(residuals)
    }

    fn turns(&self) -> Vec<Turn> {
        let turns = self.instants.iter().zip(self.instants.iter().skip(1)).filter_map(|(earlier, later)| {
            let [from_s, to_s] = [earlier.0, later.0].map(|stamp_ns| self.imu.time_s(stamp_ns));
            let preintegrated = (from_s < to_s && to_s - from_s < AUDIT.longest_turn_s)
                .then(|| self.imu.between(from_s, to_s, &Vector3::zeros()))??;
            let videos = earlier.1.iter().zip(&later.1).enumerate();
            (preintegrated.rotation.angle() > AUDIT.min_turn_rad).then(|| {
                videos.map(move |(video, (a, b))| Turn {
                    earlier_from_later: preintegrated.rotation,
                    video,
                    pixels: matches(a, b),
                })
            })
        });
        turns.flatten().collect()
    }
}
