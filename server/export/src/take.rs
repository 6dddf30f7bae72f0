//! One part of an episode, open for writing out.

use episode::Episode;
use recording::{OpenOptions, Recording, RigFrame};
use shared::episode::{Frame, HandSample, State, files};
use shared::finding::{Finding, OfEpisodes};
use shared::hand::{HandMesh, JointSet, Joints, Side};
use shared::pose::{Pose, Rotation};
use shared::progress::{Meter, Stage};

use crate::plan::Part;
use crate::settings::SETTINGS;

/// Exported video is for training, so it is finer than the review video, and a loader that picks frames at
/// random decodes few that it does not want.
pub const VIDEO: video::Settings = video::Settings { key_interval: 15, rate_factor: 21, max_kbit_s: None };

pub struct Take<'a> {
    pub part: &'a Part,
    pub episode: Episode,
    /// Left and right.
    pub hands: [HandMesh; 2],
    meter: &'a Meter<'a>,
    /// The frames of the parts before this one, and of all parts.
    frames_before: usize,
    frames_in_all: usize,
}

impl<'a> Take<'a> {
    pub fn open(
        part: &'a Part,
        meter: &'a Meter<'a>,
        frames_before: usize,
        frames_in_all: usize,
    ) -> Result<Self, Finding> {
        let episode = Episode::open(&part.folder)?;
        Ok(Self { part, hands: episode.hands()?, episode, meter, frames_before, frames_in_all })
    }

    /// Reports that the frames before `frame` have gone out.
    pub fn advance(&self, frame: usize) -> Result<(), Finding> {
        let done = self.frames_before + frame - self.part.frames.start;
        self.meter.reach(Stage::Writing, done as f32 / self.frames_in_all as f32)
    }

    /// Of the two quaternions of a rotation, each is the one nearer to the frame before: a flip would look like
    /// a jump to whatever learns from the numbers.
    pub fn samples(&self) -> impl Iterator<Item = Result<Sample<'_>, Finding>> + Send {
        let mut before: [Option<Rotation>; 3] = [None; 3];
        self.part.frames.clone().zip(self.episode.frames(self.part.frames.clone())).map(move |(index, frame)| {
            let mut frame = frame?;
            let [left, right] = frame.hands.each_mut().map(|hand| Some(&mut hand.as_mut()?.pose.world_from_wrist));
            let poses = [frame.head.as_mut().map(|head| &mut head.world_from_head), left, right];
            for (pose, before) in poses.into_iter().zip(&mut before) {
                let Some(Pose { rotation, .. }) = pose else { continue };
                if before.is_some_and(|before| before.dot(rotation) < 0.0) {
                    *rotation = Rotation::new_unchecked(-rotation.into_inner());
                }
                *before = Some(*rotation);
            }
            Ok(Sample { index, frame, meshes: &self.hands })
        })
    }

    pub fn source(&self) -> Result<Recording, Finding> {
        let folder = self.episode.folder.join(files::SOURCE);
        let source = Recording::open(&folder, &OpenOptions::default())?;
        let manifest = &self.episode.manifest;
        let sizes = |rig: &shared::rig::Rig| rig.cameras.iter().map(|camera| camera.size_px).collect::<Vec<_>>();
        if source.stamps_ns.len() < manifest.frame_count || sizes(&source.rig) != sizes(&manifest.rig) {
            return Err(OfEpisodes::OtherSource { folder: &folder }.into());
        }
        Ok(source)
    }

    /// Hands each frame with the pictures of `cameras` to `write`, while the next is decoded.
    pub fn for_each_picture(
        &self,
        source: &Recording,
        cameras: &[usize],
        mut write: impl FnMut(&Sample, &RigFrame) -> Result<(), Finding> + Send,
    ) -> Result<(), Finding> {
        let mut stream = self.samples().zip(source.frames_of(self.part.frames.clone(), cameras)?);
        let mut next = stream.next();
        while let Some((sample, pictures)) = next {
            let sample = sample?;
            let pictures = pictures?;
            let written;
            (written, next) = rayon::join(|| write(&sample, &pictures), || stream.next());
            written.and_then(|()| self.advance(sample.index))?;
        }
        Ok(())
    }

    pub fn all_cameras(&self) -> Vec<usize> {
        (0..self.episode.manifest.rig.cameras.len()).collect()
    }

    /// For video at a fixed rate: a function that takes each stamp in turn, and gives the stamps of the frames
    /// that the first camera dropped before it.
    pub fn dropped_stamps(&self) -> impl FnMut(i64) -> Vec<i64> + Send + use<> {
        let rate_hz = self.episode.manifest.frame_rate_hz;
        let mut last_ns = None;
        move |stamp_ns| {
            let from_ns = last_ns.replace(stamp_ns).unwrap_or(stamp_ns);
            let steps = (((stamp_ns - from_ns) as f64 / 1e9).min(SETTINGS.max_gap_s) * rate_hz).round() as i64;
            (1..steps).map(|step| from_ns + (stamp_ns - from_ns) / steps * step).collect()
        }
    }
}

/// One frame, and what follows from it.
pub struct Sample<'a> {
    /// Counts the episode's frames.
    pub index: usize,
    pub frame: Frame,
    pub meshes: &'a [HandMesh; 2],
}

impl Sample<'_> {
    pub fn world_from_head(&self) -> Option<Pose> {
        Some(self.frame.head?.world_from_head)
    }

    pub fn head_state(&self) -> Option<State> {
        Some(self.frame.head?.state)
    }

    pub fn hand(&self, side: Side) -> Option<&HandSample> {
        self.frame.hands[side as usize].as_ref()
    }

    /// A hand that was seen from a head whose pose is a guess is itself a guess, in the world.
    pub fn hand_state(&self, side: Side) -> Option<State> {
        let head = self.head_state()?;
        let hand = self.hand(side)?.state;
        Some(if head == State::Bridged { head } else { hand })
    }

    /// `None` where the hand is missing or the episode does not say.
    pub fn seen(&self, side: Side) -> Option<JointSet> {
        self.hand(side)?.seen
    }

    pub fn world_from_wrist(&self, side: Side) -> Option<Pose> {
        Some(self.hand(side)?.pose.world_from_wrist)
    }

    pub fn head_from_wrist(&self, side: Side) -> Option<Pose> {
        Some(self.world_from_head()?.inv_mul(&self.world_from_wrist(side)?))
    }

    /// In the world.
    pub fn joints(&self, side: Side) -> Option<Joints> {
        Some(self.meshes[side as usize].posed_joints(&self.hand(side)?.pose))
    }
}
