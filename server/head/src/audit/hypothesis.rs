//! The calibration as given, and as it would be after each of the usual mistakes.

use shared::finding::Finding;
use shared::pose::Pose;
use shared::rig::{Camera, Rig};

use crate::settings::AUDIT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Inverted,
    Swapped,
}

#[derive(Clone)]
pub struct Hypothesis {
    pub mistake: Option<Mistake>,
    /// Each camera at the size of the video that it is given.
    pub rig: Rig,
    /// For each video, its camera.
    pub cameras: Vec<usize>,
}

impl Hypothesis {
    pub fn given(rig: &Rig) -> Self {
        Self { mistake: None, rig: rig.clone(), cameras: (0..rig.cameras.len()).collect() }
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
            Self { mistake: Some(Mistake::Inverted), rig: Rig { cameras: cameras.collect() }, ..Self::given(rig) }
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
        for (video, &camera) in cameras.iter().enumerate().filter(|(video, camera)| video != *camera) {
            mended.cameras[camera] = rig.cameras[camera].resized(rig.cameras[video].size_px);
        }
        Self { mistake: Some(Mistake::Swapped), rig: mended, cameras }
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

    /// The mistake in words.
    pub fn cause(&self) -> String {
        let moved = self.cameras.iter().enumerate().filter(|(video, camera)| video != *camera);
        let moves: Vec<String> = moved
            .map(|(video, &camera)| {
                format!("{}'s is really {}'s", self.rig.cameras[video].name, self.rig.cameras[camera].name)
            })
            .collect();
        match self.mistake {
            None => "the calibration is right".into(),
            Some(Mistake::Inverted) => "the calibration's extrinsics are inverted".into(),
            Some(Mistake::Swapped) => format!("the videos are swapped between cameras ({})", moves.join(", ")),
        }
    }

    pub fn finding(&self) -> Option<Finding> {
        let (code, advice) = match self.mistake? {
            Mistake::Inverted => {
                ("extrinsics-inverted", "Invert the transforms in the calibration file, for other tools' sake.")
            }
            Mistake::Swapped => ("videos-swapped", "Check the videos' names and the cameras' cables."),
        };
        Some(Finding::note(code, format!("The pictures show that {}; that was put right.", self.cause()), advice))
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
        return Err(Finding::error(
            "extrinsics-unit",
            format!("The calibration puts the cameras {width:.4} m apart, which no head-worn rig does."),
            "Give the translations of the extrinsics in metres.",
        ));
    }
    let mut rig = rig.clone();
    rig.cameras.iter_mut().for_each(|camera| camera.head_from_camera.translation.vector /= 1e3);
    let message =
        format!("The calibration puts the cameras {width:.0} apart, so its extrinsics were read as millimetres.");
    Ok((rig, Some(Finding::note("extrinsics-in-millimetres", message, "Give them in metres, for other tools' sake."))))
}
