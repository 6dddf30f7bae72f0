//! Following one hand, forwards or backwards in time.

use nalgebra::Vector3;
use shared::finding::Finding;
use shared::hand::Joints;
use vision::image::RigFrame;
use vision::statistics::median;

use super::appearance::Appearance;
use super::observe::{Effort, Expectation, Observer};
use crate::observation::Observation;
use crate::track::Track;
use crate::{Clip, joints};

/// A track that is being followed. Its observations are in the order that they were made in.
pub struct Follower {
    pub track: Track,
    /// The last step was not foreseen, so the next is taken frame by frame.
    hurried: bool,
    /// The last observation that was vouched for, with its pictures.
    last_sure: Option<(Observation, RigFrame)>,
}

impl Follower {
    pub fn new(track: Track) -> Self {
        Self { track, hurried: true, last_sure: None }
    }

    /// Takes one step, over `frames` from the last observation's on. False if the hand is lost at its end.
    pub fn step(&mut self, clip: Clip, frames: &[RigFrame]) -> Result<bool, Finding> {
        let settings = &clip.settings.following;
        let [from, between @ .., to] = frames else { return Ok(false) };
        if !clip.one_world(from.index, to.index) {
            return Ok(false);
        }
        if self.last_sure.is_none() {
            self.last_sure = Some((self.track.last().clone(), from.clone()));
        }
        let at_end = self.effort(clip, true);
        let foreseen = self.expectation(clip, to.index, clip.step);
        if between.is_empty() || !self.track.own {
            let found = self.find(clip, to, at_end)?;
            return Ok(self.extend(to, found));
        }
        let is_calm =
            |found: &Observation| found.doubt.is_none() && surprise(found, &foreseen.joints) < settings.calm_surprise;
        let mut found = None;
        if !self.hurried {
            found = self.find(clip, to, at_end)?;
            if found.as_ref().is_some_and(is_calm) {
                return Ok(self.extend(to, found));
            }
        }
        for frame in between {
            let found = self.find(clip, frame, self.effort(clip, false))?;
            self.extend(frame, found);
        }
        let stands = |found: &Observation| {
            found.doubt.is_none() && found.apart(&self.expectation(clip, to.index, 1).joints) < settings.same_hand
        };
        if !found.as_ref().is_some_and(stands) {
            found = self.find(clip, to, at_end)?;
        }
        self.hurried = !found.as_ref().is_some_and(is_calm);
        Ok(self.extend(to, found))
    }

    fn extend(&mut self, frame: &RigFrame, found: Option<Observation>) -> bool {
        let Some(found) = found else { return false };
        if found.doubt.is_none() {
            self.last_sure = Some((found.clone(), frame.clone()));
        }
        self.track.observations.push(found);
        true
    }

    /// Someone else's hand is followed only so that it is not taken for the wearer's.
    fn effort(&self, clip: Clip, ends_step: bool) -> Effort {
        let settings = clip.settings;
        match (self.track.own, ends_step) {
            (true, true) => Effort {
                views: settings.following.views,
                second_opinions: settings.following.second_opinions,
                stereo: settings.surface.max_points > 0,
            },
            (true, false) => Effort { views: settings.following.views_between, second_opinions: 0, stereo: false },
            (false, _) => Effort {
                views: 2,
                second_opinions: usize::from(self.track.observations.len() < 2 * settings.following.min_observations),
                stereo: false,
            },
        }
    }

    /// Where its own speed would have taken it. Failing that, where its look leads, or where it would be had it gone
    /// along with the head.
    fn find(&self, clip: Clip, frame: &RigFrame, effort: Effort) -> Result<Option<Observation>, Finding> {
        let settings = &clip.settings.following;
        let observe = |expected: &Expectation| {
            let found = Observer { clip, frame }.observe(expected, effort)?;
            Ok::<_, Finding>(found.filter(|found| found.apart(&expected.joints) < settings.max_surprise))
        };
        let moving = self.expectation(clip, frame.index, 1);
        let first = observe(&moving)?;
        let Some((sure, sure_frame)) =
            self.last_sure.as_ref().filter(|_| first.as_ref().is_none_or(|first| first.doubt.is_some()))
        else {
            return Ok(first);
        };
        let matched = Appearance::learn(clip, sure_frame, sure).find(clip, frame, &moving.joints);
        let matched = matched
            .filter(|(_, correlation)| self.track.own && *correlation >= settings.min_correlation)
            .map(|(matched, _)| matched);
        let last = self.track.last();
        let carried = clip.world_from_head(frame.index) * clip.world_from_head(last.frame).inverse();
        let joints =
            matched.as_ref().map_or_else(|| last.joints.map(|joint| carried * joint), |matched| matched.joints);
        let differs = joints::distance(&moving.joints, &joints) > settings.same_hand / 2.0 * moving.size_m;
        let second = if differs { observe(&Expectation { joints, ..moving })? } else { None };
        let best = [first, second]
            .into_iter()
            .flatten()
            .max_by(|a, b| (a.doubt.is_none().cmp(&b.doubt.is_none())).then(a.presence().total_cmp(&b.presence())));
        // A doubtful answer of the network's stands only where the hand's look bears it out, or says nothing.
        let stands = |best: &Observation| {
            best.doubt.is_none()
                || matched.as_ref().is_none_or(|matched| matched.apart(&best.joints) < settings.same_hand)
        };
        let is_adrift = clip.seconds_between(sure.frame, frame.index) > settings.patience_s;
        Ok(best.filter(stands).or(matched).filter(|found| found.doubt.is_none() || !is_adrift))
    }

    /// At constant velocity, which is taken over `over` frames or more.
    pub fn expectation(&self, clip: Clip, frame: usize, over: usize) -> Expectation {
        /// Hands slow down, and ranges are noisy.
        const CARRIED_ON: f64 = 0.8;
        const RANGE_CARRIED_ON: f64 = 0.4;
        const SIZE_SAMPLES: usize = 30;
        let last = self.track.last();
        let earlier = self.track.observations.iter().rev().find(|earlier| earlier.frame.abs_diff(last.frame) >= over);
        let velocity = earlier.map_or(Vector3::zeros(), |earlier| {
            (last.centre() - earlier.centre()) / (clip.time_s(last.frame) - clip.time_s(earlier.frame))
        });
        let sight = last.sight();
        let damped = velocity * CARRIED_ON - sight * sight.dot(&velocity) * (CARRIED_ON - RANGE_CARRIED_ON);
        let shift = damped * (clip.time_s(frame) - clip.time_s(last.frame));
        let ranged = self.track.observations.iter().rev().filter(|earlier| earlier.views.len() > 1);
        let usual_m = clip.settings.following.usual_size_m;
        let sizes_m = ranged.take(SIZE_SAMPLES).map(|earlier| joints::size(&earlier.joints)).chain([usual_m; 2]);
        Expectation {
            side: self.track.side,
            joints: last.joints.map(|joint| joint + shift),
            velocity,
            size_m: median(sizes_m).unwrap_or(usual_m),
        }
    }
}

/// How far the joints that show lie from where they were foreseen, across the line of sight, as a share of the hand's
/// size. A root mean square, so that one tapping finger counts.
fn surprise(found: &Observation, foreseen: &Joints) -> f64 {
    let sight = found.sight();
    let gaps_m = found.seen().iter().map(|joint| (found.joints[joint] - foreseen[joint]).cross(&sight).norm());
    vision::statistics::root_mean_square(gaps_m).unwrap_or(0.0) / joints::size(&found.joints)
}
