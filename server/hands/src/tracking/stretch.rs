//! Every hand in one stretch of time: followed forwards step by step, and each new find backwards too.

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::Side;
use vision::image::RigFrame;
use vision::statistics::mean;

use super::follow::Follower;
use super::observe::{Expectation, Observer};
use super::reel::{Footage, Reel};
use super::scenery;
use super::search::Sweep;
use crate::Clip;
use crate::body::Body;
use crate::observation::Observation;
use crate::reach;
use crate::track::Track;

pub struct Stretch<'a, 'b> {
    clip: Clip<'a>,
    /// The wearer's, as the rig and gravity suggest it.
    body: &'a Body,
    reel: Reel<'a, 'b>,
    /// The frames at which steps begin and end.
    steps: &'a [usize],
    sweep: Sweep,
    live: Vec<Follower>,
    ended: Vec<Track>,
}

impl<'a, 'b> Stretch<'a, 'b> {
    pub fn new(clip: Clip<'a>, body: &'a Body, footage: &'a Footage<'b>, steps: &'a [usize]) -> Self {
        Self {
            clip,
            body,
            reel: Reel::new(clip, footage),
            steps,
            sweep: Sweep::default(),
            live: Vec::new(),
            ended: Vec::new(),
        }
    }

    /// `stepped` is called after each step, and may end the work.
    pub fn tracks(mut self, stepped: &(dyn Fn() -> Result<(), Finding> + Sync)) -> Result<Vec<Track>, Finding> {
        for (step, &frame) in self.steps.iter().enumerate() {
            let frames = self.reel.between(self.steps[step.saturating_sub(1)], frame)?;
            self.follow(&frames)?;
            if let Some(frame) = frames.last().filter(|_| self.clip.heads[frame].is_some()) {
                self.search(step, frame)?;
            }
            stepped()?;
        }
        Ok(self.ended.into_iter().chain(self.live.into_iter().map(|live| live.track)).collect())
    }

    fn follow(&mut self, frames: &[RigFrame]) -> Result<(), Finding> {
        let clip = self.clip;
        let goes_on: Vec<bool> =
            self.live.par_iter_mut().map(|live| live.step(clip, frames)).collect::<Result<_, _>>()?;
        let mut arrived = Vec::new();
        for (live, goes_on) in self.live.drain(..).zip(goes_on) {
            if goes_on { arrived.push(live) } else { self.ended.push(live.track) }
        }
        arrived.into_iter().for_each(|live| self.admit(live));
        Ok(())
    }

    /// Where two tracks have arrived at one hand, the surer goes on.
    fn admit(&mut self, mut follower: Follower) {
        follower.track.own = reach::log_odds(self.clip, self.body, follower.track.side, follower.track.recent())
            > self.clip.settings.ownership.min_likely
            && (self.clip.seconds_between(follower.track.first().frame, follower.track.last().frame)
                < self.clip.settings.search.eager_s
                || scenery::proofs(self.clip, &follower.track) > 0);
        let rival =
            self.live.iter().position(|live| live.track.meets(self.clip, follower.track.side, follower.track.last()));
        let Some(rival) = rival else { return self.live.push(follower) };
        let merit = |track: &Track| (track.last().doubt.is_none(), self.sureness(track.side, track.recent()));
        if merit(&follower.track) > merit(&self.live[rival].track) {
            std::mem::swap(&mut follower, &mut self.live[rival]);
        }
        self.ended.push(follower.track);
    }

    fn sureness(&self, side: Side, observations: &[Observation]) -> f64 {
        mean(observations.iter().map(|seen| reach::sureness(self.clip, self.body, side, seen))).unwrap_or(0.0)
    }

    fn missing(&self) -> Vec<Side> {
        let is_followed = |side: Side| {
            self.live.iter().any(|live| live.track.own && live.track.side == side && live.track.last().doubt.is_none())
        };
        Side::BOTH.into_iter().filter(|&side| !is_followed(side)).collect()
    }

    /// The wearer's hand of this side as it was last seen, if that was not long ago, carried along with the head.
    fn lately_lost(&self, side: Side, frame: usize) -> Option<Expectation> {
        let own = self.ended.iter().filter(|track| track.own && track.side == side);
        let last = own
            .filter_map(|track| track.observations.iter().rfind(|seen| seen.doubt.is_none()))
            .max_by_key(|seen| seen.frame)?;
        let carried = self.clip.world_from_head(frame) * self.clip.world_from_head(last.frame).inverse();
        (self.clip.seconds_between(last.frame, frame) < self.clip.settings.search.eager_s).then(|| Expectation {
            side,
            joints: last.joints.map(|joint| carried * joint),
            velocity: Vector3::zeros(),
            size_m: self.clip.settings.following.usual_size_m,
        })
    }

    /// A hand that is followed as the other side's, though its elbow is on this one.
    fn misread(&self, side: Side) -> Option<Expectation> {
        let suspect = self.live.iter().find(|live| {
            let recent = live.track.recent();
            live.track.side != side && self.sureness(side, recent) > self.sureness(side.other(), recent)
        })?;
        Some(Expectation { side, ..suspect.expectation(self.clip, suspect.track.last().frame, 1) })
    }

    fn search(&mut self, step: usize, frame: &RigFrame) -> Result<(), Finding> {
        let observer = Observer { clip: self.clip, frame };
        for side in self.missing() {
            for expected in self.lately_lost(side, frame.index).into_iter().chain(self.misread(side)) {
                if let Some(found) = observer.confirm(&expected)? {
                    self.adopt(side, found, step)?;
                }
            }
        }
        let directions = self.directions(step, frame.index);
        for window in observer.palms(&directions)? {
            // A followed hand may hide a missing one of the other side, or be that one misread.
            let missing = self.missing();
            let is_new = |side: &Side| {
                let mut there =
                    self.live.iter().filter(|live| observer.is_centred(&window, &live.track.last().centre()));
                there
                    .all(|live| live.track.last().doubt.is_some() || live.track.side != *side && missing.contains(side))
            };
            let sides: Vec<Side> = Side::BOTH.into_iter().filter(is_new).collect();
            let sureness = |(side, found): &(Side, Observation)| self.sureness(*side, std::slice::from_ref(found));
            if let Some((side, found)) =
                observer.identify(&window, &sides)?.into_iter().max_by(|a, b| sureness(a).total_cmp(&sureness(b)))
            {
                self.adopt(side, found, step)?;
            }
        }
        Ok(())
    }

    /// Where to look at this step, in the head's frame. Following backwards makes up for a late find.
    fn directions(&mut self, step: usize, frame: usize) -> Vec<Vector3<f64>> {
        let rig = self.clip.rig;
        let missing = self.missing();
        let turn = frame / self.clip.step;
        let mut directions = Vec::new();
        for &side in &missing {
            let lost = self.lately_lost(side, frame).map(|lost| crate::joints::centre(&lost.joints));
            let was = lost.map(|middle| self.clip.world_from_head(frame).inverse_transform_point(&middle));
            let usual = (step == 0 || turn % 4 == 2 * side as usize).then(|| self.body.workplace(side, turn / 4));
            directions.extend(was.into_iter().chain(usual).map(|place| (place - rig.centre()).normalize()));
        }
        let sweep_every = if missing.is_empty() { self.clip.settings.search.idle_every } else { 2 };
        if frame == 0 {
            directions.extend(self.sweep.round(rig));
        } else if turn % sweep_every == 1 {
            directions.extend(self.sweep.next(rig));
        }
        directions
    }

    /// Begins a track, unless a surer one is on that hand, and follows it back to where it was not yet known.
    fn adopt(&mut self, side: Side, found: Observation, step: usize) -> Result<(), Finding> {
        let holds = |live: &Follower| {
            live.track.last().doubt.is_none()
                && live.track.meets(self.clip, side, &found)
                && (live.track.side == side
                    || self.sureness(live.track.side, live.track.recent())
                        >= self.sureness(side, std::slice::from_ref(&found)))
        };
        if self.live.iter().any(holds) {
            return Ok(());
        }
        let own = reach::log_odds(self.clip, self.body, side, std::slice::from_ref(&found))
            > self.clip.settings.ownership.min_likely;
        let known: Vec<&Track> = self.ended.iter().chain(self.live.iter().map(|live| &live.track)).collect();
        let path = self.steps[..=step].iter().rev().copied();
        let mut track =
            pursue(self.clip, &mut self.reel, Track { side, own, observations: vec![found] }, path, &known)?;
        track.observations.reverse();
        self.admit(Follower::new(track));
        Ok(())
    }
}

/// Follows a track along `path`, the first frame of which is its last observation's, until it is lost or meets one of
/// the `known` tracks of its side.
pub fn pursue(
    clip: Clip,
    reel: &mut Reel,
    track: Track,
    path: impl Iterator<Item = usize>,
    known: &[&Track],
) -> Result<Track, Finding> {
    let mut follower = Follower::new(track);
    for frame in path.skip(1) {
        let last = follower.track.last();
        let is_known = |other: &&Track| {
            let is_sure = other.near(last.frame).is_some_and(|own| own.doubt.is_none());
            other.side == follower.track.side && is_sure && other.meets(clip, other.side, last)
        };
        // Going back past the kept pictures means decoding from a key frame again.
        let is_worth_it = frame > last.frame || reel.has(frame) || follower.track.own && last.doubt.is_none();
        if !is_worth_it || known.iter().any(is_known) {
            break;
        }
        let frames = reel.between(last.frame, frame)?;
        if !follower.step(clip, &frames)? {
            break;
        }
    }
    Ok(follower.track)
}
