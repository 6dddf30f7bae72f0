//! Finding hands and following them, a few times a second, during the one pass over the frames.

mod discover;
mod follow;
mod forearm;
mod history;
pub mod lift;
pub mod observe;
mod search;
mod trail;

use std::ops::Range;
use std::path::Path;

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::Side;
use shared::pose::Pose;
use vision::image::RigFrame;

use self::follow::{Follower, Instant, surprise};
use self::history::History;
pub use self::history::Replay;
use self::observe::Observer;
use self::search::Sweep;
pub use self::trail::{Sample, Trail};
use crate::Clip;
use crate::body::Body;
use crate::ownership::{self, Judge};
use crate::spool::Spool;

/// Every hand that was followed, in order of time, and whose it is.
pub struct Followed {
    /// Each with the wearer's side, or `None` for someone else's.
    pub(crate) trails: Vec<(Trail, Option<Side>)>,
    pub(crate) spool: Spool,
}

impl Followed {
    pub fn trails(&self) -> &[(Trail, Option<Side>)] {
        &self.trails
    }

    /// With every hand taken for the wearer's, for cameras that are not worn.
    pub fn without_ownership(self) -> Self {
        let claims = self
            .trails
            .into_iter()
            .map(|(trail, _)| (trail.side(), trail))
            .map(|(side, trail)| (trail.0.len() as f64, trail, side));
        Self { trails: ownership::exclusive(claims.collect()), ..self }
    }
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
    spool: Spool,
    history: History<'a>,
    sweep: Sweep,
    /// How many of the wearer's hands are missing, and the frame since which that has been so.
    missing_count: usize,
    last_change: usize,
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
            spool: Spool::new(scratch)?,
            history: History::new(clip.step, replay),
            sweep: Sweep::default(),
            missing_count: 2,
            last_change: 0,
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
        let (now, phase) = (Instant { frame, world_from_head }, frame.index % self.clip.step);
        let on_step = phase == 0 || frame.index + 1 == self.clip.stamps_ns.len();
        if on_step || phase == self.clip.step / 2 {
            self.follow_all(now, on_step)?;
            self.history.remember(frame);
        }
        if phase == 0 {
            self.search(now)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Followed {
        self.ended.extend(self.live.drain(..).map(|live| live.trail));
        let mut trails = std::mem::take(&mut self.ended);
        trails
            .retain(|trail| trail.0.len() >= self.clip.settings.following.least_samples.min(self.clip.stamps_ns.len()));
        Followed { trails: self.judge().assign(trails), spool: self.spool }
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
        Follower {
            observer: Observer { rig, models, settings: &settings.following },
            spool: &self.spool,
            step: self.clip.step,
        }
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
        let views = |live: &Live| {
            if live.side.is_some() || settings.is_checkup(live.trail.0.len()) {
                settings.views
            } else {
                settings.others_views
            }
        };
        let steps = self
            .live
            .par_iter()
            .map(|live| if due(live) { follower.follow(&live.trail, now, views(live)) } else { Ok(None) });
        let mut found = steps.collect::<Result<Vec<_>, _>>()?;
        self.drop_doubles(&mut found);
        for (Live { mut trail, .. }, found) in std::mem::take(&mut self.live).into_iter().zip(found) {
            let hurried =
                found.as_ref().map_or(trail.last().frame + self.clip.step >= now.frame.index, |(_, surprise)| {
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
        let one_side = Side::BOTH.into_iter().any(|side| a.likeness(side).min(b.likeness(side)) > 0.5);
        let settings = &self.clip.settings.following;
        surprise(&in_head, &a.observation.landmarks, self.clip.rig)
            < if one_side { settings.same_sided_hand } else { settings.same_hand }
    }
}
