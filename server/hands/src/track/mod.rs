//! Finding hands and following them, a few times a second, during the one pass over the frames.

mod follow;
mod forearm;
mod history;
pub mod lift;
mod observe;
mod search;
mod trail;

use std::ops::Range;
use std::path::Path;

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::Side;
use shared::pose::Pose;
use shared::rig::Rig;
use vision::image::RigFrame;

use self::follow::{Follower, Instant, surprise};
use self::history::History;
pub use self::history::Replay;
use self::observe::Observer;
use self::search::Sweep;
pub use self::trail::{Sample, Trail};
use crate::body::Body;
use crate::ownership::Judge;
use crate::settings::Settings;
use crate::spool::Spool;
use crate::window::Window;
use crate::{Models, sighting};

/// What is fixed for a whole recording.
#[derive(Clone, Copy)]
pub struct Clip<'a> {
    pub rig: &'a Rig,
    pub stamps_ns: &'a [i64],
    pub models: &'a Models,
    pub settings: &'a Settings,
}

impl Clip<'_> {
    /// Frames between samples. A very short clip is sampled more densely.
    pub fn step(&self) -> usize {
        const LEAST_SAMPLES: usize = 9;
        let steps_ns = self.stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let frames = 1e9 / vision::statistics::median(steps_ns).unwrap_or(1e9) / self.settings.following.rate_hz;
        (frames.round() as usize).min(self.stamps_ns.len() / LEAST_SAMPLES).max(1)
    }

    /// The longest gap between samples that is filled in.
    pub fn longest_bridge_s(&self) -> f64 {
        self.settings.longest_bridge_s
    }

    pub fn seconds_between(&self, a: usize, b: usize) -> f64 {
        (self.stamps_ns[b] - self.stamps_ns[a]).abs() as f64 / 1e9
    }
}

/// Every hand that was followed, in order of time, and whose it is.
pub struct Followed {
    pub trails: Vec<Trail>,
    /// For each trail, the wearer's side or `None` for someone else's.
    pub sides: Vec<Option<Side>>,
    pub spool: Spool,
}

struct Live {
    trail: Trail,
    /// The hand was hard to follow, so it is looked for between steps too.
    hurried: bool,
    /// What the recent samples suggest.
    side: Option<Side>,
}

pub struct Tracker<'a> {
    clip: Clip<'a>,
    step: usize,
    spool: Spool,
    history: History<'a>,
    sweep: Sweep,
    world_from_head: Vec<Pose>,
    rightward: Vector3<f64>,
    live: Vec<Live>,
    ended: Vec<Trail>,
}

impl<'a> Tracker<'a> {
    /// The hands' pictures are kept in an unnamed file in `scratch`.
    pub fn new(clip: Clip<'a>, replay: &'a Replay<'a>, scratch: &Path) -> Result<Self, Finding> {
        Ok(Self {
            clip,
            step: clip.step(),
            spool: Spool::new(scratch)?,
            history: History::new(clip.step(), replay),
            sweep: Sweep::default(),
            world_from_head: Vec::new(),
            rightward: Vector3::zeros(),
            live: Vec::new(),
            ended: Vec::new(),
        })
    }

    /// Takes every frame in order, with the head's pose in a world whose z is roughly up, where there is one.
    pub fn push(&mut self, frame: &RigFrame, world_from_head: Option<Pose>) -> Result<(), Finding> {
        let world_from_head = world_from_head.or(self.world_from_head.last().copied()).unwrap_or_default();
        self.world_from_head.push(world_from_head);
        self.rightward += Body::rightward(self.clip.rig, &world_from_head);
        let (now, phase) = (Instant { frame, world_from_head }, frame.index % self.step);
        let on_step = phase == 0 || frame.index + 1 == self.clip.stamps_ns.len();
        if on_step || phase == self.step / 2 {
            self.follow_all(now, on_step)?;
        }
        if phase == 0 {
            self.history.remember(frame);
            self.search(now)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Followed {
        self.ended.extend(self.live.drain(..).map(|live| live.trail));
        let mut trails = std::mem::take(&mut self.ended);
        trails
            .retain(|trail| trail.0.len() >= self.clip.settings.following.least_samples.min(self.clip.stamps_ns.len()));
        trails.sort_by_key(|trail| trail.0[0].frame);
        Followed { sides: self.judge().assign(&trails), trails, spool: self.spool }
    }

    /// Frames between samples.
    pub fn step(&self) -> usize {
        self.step
    }

    /// For each trail that seems so far to be the wearer's, its samples among the latest `frames`; never none.
    pub(crate) fn wearers_samples(&self, frames: Range<usize>) -> impl Iterator<Item = (Side, &[Sample])> {
        let recently_ended = self.ended.iter().rev().take_while(move |trail| trail.last().frame >= frames.start);
        recently_ended.chain(self.live.iter().map(|live| &live.trail)).filter_map(move |trail| {
            let [from, to] = [frames.start, frames.end].map(|end| trail.0.partition_point(|sample| sample.frame < end));
            Some((self.judge().wearers_side(trail.recent()).filter(|_| from < to)?.0, &trail.0[from..to]))
        })
    }

    fn follower(&self) -> Follower<'_> {
        let Clip { rig, models, settings, .. } = self.clip;
        Follower { observer: Observer { rig, models, settings: &settings.following }, spool: &self.spool }
    }

    fn judge(&self) -> Judge<'a> {
        Judge { rig: self.clip.rig, rightward: self.rightward, settings: &self.clip.settings.ownership }
    }

    fn live(&self, trail: Trail, hurried: bool) -> Live {
        Live { side: self.judge().wearers_side(trail.recent()).map(|(side, _)| side), hurried, trail }
    }

    fn follow_all(&mut self, now: Instant, on_step: bool) -> Result<(), Finding> {
        let (follower, settings) = (self.follower(), &self.clip.settings.following);
        let due = |live: &Live| on_step || live.hurried && live.side.is_some();
        let steps =
            self.live.par_iter().map(|live| if due(live) { follower.follow(&live.trail, now) } else { Ok(None) });
        let mut found = steps.collect::<Result<Vec<_>, _>>()?;
        self.drop_doubles(&mut found);
        for (Live { mut trail, .. }, found) in std::mem::take(&mut self.live).into_iter().zip(found) {
            let hurried = found.as_ref().map_or(trail.last().frame + self.step >= now.frame.index, |(_, surprise)| {
                *surprise > settings.calm_surprise
            });
            trail.0.extend(found.map(|(sample, _)| sample));
            if let Some(other_hand) = trail.split_at_change_of_side(settings.samples_to_change_side) {
                self.ended.push(std::mem::replace(&mut trail, other_hand));
            }
            if self.clip.seconds_between(trail.last().frame, now.frame.index) > settings.patience_s {
                self.ended.push(trail);
            } else {
                self.live.push(self.live(trail, hurried));
            }
        }
        Ok(())
    }

    /// Where two trails arrive at one hand, it goes to the one that it suits better.
    fn drop_doubles(&self, found: &mut [Option<(Sample, f64)>]) {
        for second in 1..found.len() {
            for first in 0..second {
                let (Some(a), Some(b)) = (&found[first], &found[second]) else { continue };
                if self.same_hand(&a.0, &b.0) {
                    let misfit = |index: usize, (sample, surprise): &(Sample, f64)| {
                        surprise + self.live[index].trail.side().map_or(0.5, |side| 1.0 - sample.likeness(side))
                    };
                    let worse = if misfit(first, a) > misfit(second, b) { first } else { second };
                    found[worse] = None;
                }
            }
        }
    }

    fn same_hand(&self, a: &Sample, b: &Sample) -> bool {
        let in_head = b.in_world().map(|point| a.world_from_head.inverse() * point);
        surprise(&in_head, &a.observation.landmarks, self.clip.rig) < self.clip.settings.following.same_hand
    }

    fn search(&mut self, now: Instant) -> Result<(), Finding> {
        let (rig, settings) = (self.clip.rig, &self.clip.settings.following);
        let (body, attempt) = (Body::new(rig, &now.world_from_head, &self.rightward), now.frame.index / self.step);
        let seen = |side: Side| {
            self.live.iter().any(|live| live.side == Some(side) && live.trail.last().frame == now.frame.index)
        };
        let missing: Vec<Side> = Side::BOTH.into_iter().filter(|&side| !seen(side)).collect();
        let mut directions = if attempt == 0 { self.sweep.round(rig) } else { Vec::new() };
        if !missing.is_empty() {
            directions.push(Sweep::likely(rig, &body, missing[attempt % missing.len()], attempt));
        }
        if !missing.is_empty() || attempt.is_multiple_of(settings.idle_search_every) {
            directions.extend(self.sweep.next(rig));
        }
        let palms = directions.par_iter().filter_map(|direction| {
            let tile = search::tile(rig, now.frame, &body, direction)?;
            Some(self.clip.models.palms.find(
                &tile,
                rig,
                now.frame.images[tile.camera].as_ref()?,
                settings.least_palm_score,
            ))
        });
        for window in palms
            .collect::<Result<Vec<_>, _>>()?
            .iter()
            .flat_map(|windows| windows.iter().take(settings.most_palms_a_tile))
        {
            if self.current(now).any(|sample| self.shows(window, sample)) {
                continue;
            }
            let found = self.follower().confirm(window, now)?;
            if let Some(sample) = found.filter(|found| !self.current(now).any(|sample| self.same_hand(sample, found))) {
                self.adopt(sample)?;
            }
        }
        Ok(())
    }

    fn current(&self, now: Instant) -> impl Iterator<Item = &Sample> {
        let index = now.frame.index;
        self.live.iter().map(|live| live.trail.last()).filter(move |sample| sample.frame == index)
    }

    /// Whether a window on a palm is centred on a hand that is followed already.
    fn shows(&self, window: &Window, sample: &Sample) -> bool {
        const CENTRED: f64 = 0.5;
        let camera_from_head = self.clip.rig.cameras[window.camera].head_from_camera.inverse();
        let middle = camera_from_head * sighting::centre(&sample.observation.landmarks);
        middle.coords.angle(&(window.camera_from_window * Vector3::z())) < CENTRED * window.half_width
    }

    /// Follows a new hand backwards until it is lost, or runs into a trail that had it.
    fn adopt(&mut self, sample: Sample) -> Result<(), Finding> {
        let settings = &self.clip.settings.following;
        let (mut trail, mut earlier) = (Trail(vec![sample]), None);
        for index in (0..trail.last().frame).step_by(self.step).rev() {
            // Only a hand of the wearer's that is still in sight is worth decoding again for.
            let worth_it =
                trail.last().frame == index + self.step && self.judge().wearers_side(trail.recent()).is_some();
            let frame = if worth_it { self.history.fetch(index)? } else { self.history.at_hand(index) };
            let Some(frame) =
                frame.filter(|_| self.clip.seconds_between(index, trail.last().frame) <= settings.patience_s)
            else {
                break;
            };
            let then = Instant { frame: &frame, world_from_head: self.world_from_head[index] };
            let Some((sample, _)) = self.follower().follow(&trail, then)? else { continue };
            let known = self.live.iter().map(|live| &live.trail).chain(self.ended.iter().rev().take(8));
            let has_it = |other: &&Trail| {
                other
                    .0
                    .iter()
                    .rev()
                    .take_while(|old| old.frame >= index)
                    .any(|old| old.frame == index && self.same_hand(old, &sample))
            };
            if let Some(other) = known.into_iter().find(has_it) {
                let continues = other.last().frame < trail.last().frame
                    && other.side().is_none_or(|side| trail.last().likeness(side) > 0.5);
                earlier = continues.then(|| (other.0[0].frame, other.last().observation.landmarks));
                break;
            }
            trail.0.push(sample);
        }
        trail.0.reverse();
        if let Some(identity) = earlier {
            let is_it = |other: &Trail| (other.0[0].frame, other.last().observation.landmarks) == identity;
            let live = self.live.extract_if(.., |live| is_it(&live.trail)).map(|live| live.trail);
            let before: Vec<Trail> = live.chain(self.ended.extract_if(.., |other| is_it(other))).collect();
            trail.0.splice(..0, before.into_iter().flat_map(|other| other.0));
        }
        self.live.push(self.live(trail, false));
        Ok(())
    }
}
