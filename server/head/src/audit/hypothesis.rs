//! The calibration as given, and as it would be after each of the usual mistakes.

use shared::finding::{Finding, Mistake, OfHead};
use shared::pose::Pose;
use shared::rig::{Camera, Rig};

use crate::settings::AUDIT;

#[derive(Clone)]
pub struct Hypothesis {
    pub mistake: Mistake,
    /// Each camera at the size of the video that it is given.
    pub rig: Rig,
    /// For each video, its camera.
    pub cameras: Vec<usize>,
}

impl Hypothesis {
    pub fn given(rig: &Rig) -> Self {
        Self { mistake: Mistake::None, rig: rig.clone(), cameras: (0..rig.cameras.len()).collect() }
    }

    /// With every mounting inverted; and, where the first camera is the head, with every link of a chain inverted.
    pub fn inversions(rig: &Rig) -> Vec<Self> {
        let mounts: Vec<Pose> = rig.cameras.iter().map(|camera| camera.head_from_camera).collect();
        let with = |mounts: Vec<Pose>| {
            let cameras = rig
                .cameras
                .iter()
                .zip(mounts)
                .map(|(camera, head_from_camera)| Camera { head_from_camera, ..camera.clone() });
            Self { mistake: Mistake::Inverted, rig: Rig { cameras: cameras.collect() }, ..Self::given(rig) }
        };
        let chained = mounts.windows(2).scan(mounts[0], |mount, link| {
            *mount *= link[1].inv_mul(&link[0]);
            Some(*mount)
        });
        let chained = (mounts.len() > 2 && mounts[0] == Pose::identity())
            .then(|| [mounts[0]].into_iter().chain(chained).collect());
        [mounts.iter().map(Pose::inverse).collect()].into_iter().chain(chained).map(with).collect()
    }

    pub fn swapped(rig: &Rig, cameras: Vec<usize>) -> Self {
        let mut mended = rig.clone();
        let mut moves = Vec::new();
        for (video, &camera) in cameras.iter().enumerate().filter(|(video, camera)| video != *camera) {
            mended.cameras[camera] = rig.cameras[camera].resized(rig.cameras[video].size_px);
            moves.push([video, camera].map(|index| rig.cameras[index].name.clone()));
        }
        Self { mistake: Mistake::Swapped { moves }, rig: mended, cameras }
    }

    pub fn camera_of(&self, video: usize) -> &Camera {
        &self.rig.cameras[self.cameras[video]]
    }

    /// For each camera, its video.
    pub fn pictures_from(&self) -> Vec<usize> {
        let mut videos: Vec<usize> = (0..self.cameras.len()).collect();
        videos.sort_by_key(|&video| self.cameras[video]);
        videos
    }

    pub fn is_given(&self) -> bool {
        self.mistake == Mistake::None
    }

    pub fn finding(&self) -> Option<Finding> {
        match &self.mistake {
            Mistake::Inverted => Some(OfHead::ExtrinsicsInverted.finding()),
            swap @ Mistake::Swapped { .. } => Some(OfHead::VideosSwapped { swap: swap.clone() }.finding()),
            Mistake::None | Mistake::OtherRig => None,
        }
    }
}

/// The rig in metres. Pictures cannot show a unit, but no head is metres wide.
pub fn in_metres(rig: &Rig) -> Result<(Rig, Option<Finding>), Finding> {
    let baselines = rig.cameras.iter().flat_map(|a| rig.cameras.iter().map(|b| (a.centre() - b.centre()).norm()));
    let width = baselines.fold(0.0, f64::max);
    let [narrowest_m, widest_m] = AUDIT.rig_width_m;
    if (narrowest_m..=widest_m).contains(&width) {
        return Ok((rig.clone(), None));
    }
    if !(AUDIT.min_width_mm..=widest_m * 1e3).contains(&width) {
        return Err(OfHead::ExtrinsicsUnit { width_m: width }.finding());
    }
    let mut rig = rig.clone();
    rig.cameras.iter_mut().for_each(|camera| camera.head_from_camera.translation.vector /= 1e3);
    Ok((rig, Some(OfHead::ExtrinsicsInMillimetres { width_mm: width }.finding())))
}
