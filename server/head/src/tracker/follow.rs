//! A frame's pose from patches: a few scouts correct the guess, and the rest are then found at full size at once.

use rand::prelude::*;
use rayon::prelude::*;
use shared::pose::Pose;
use vision::image::RigFrame;

use crate::locate::{Locator, Tie};
use crate::map::{Landmark, Map, Sighting, Viewpoint};
use crate::search::{Reach, View};
use crate::settings::FOLLOWING;

/// A landmark to look for in one camera.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub landmark: u32,
    pub camera: u8,
}

impl Target {
    pub fn of(sighting: &Sighting) -> Self {
        Self { landmark: sighting.landmark, camera: sighting.camera }
    }

    /// In an order of which any stretch is spread over all cameras and the whole view.
    pub fn shuffled(targets: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut targets: Vec<Self> = targets.collect();
        targets.shuffle(&mut SmallRng::seed_from_u64(0));
        targets
    }
}

pub struct Fix {
    pub world_from_head: Pose,
    /// Those that agree with the pose.
    pub sightings: Vec<Sighting>,
    /// Their share of the votes of all that was looked for.
    pub share: f64,
    /// How many of the targets, from the first on, were used up; 0 if the fix came from descriptors.
    pub taken: usize,
    votes: f64,
}

impl Fix {
    pub fn is_sure(&self) -> bool {
        self.share >= FOLLOWING.sure_share
    }

    pub fn better(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        // A little more is only chance, and not worth leaving the predicted pose for.
        a.into_iter().chain(b).reduce(|a, b| if b.votes * b.share > 1.2 * a.votes * a.share { b } else { a })
    }
}

/// How much a landmark counts towards a pose while movers are still among the landmarks.
pub fn vote(landmark: &Landmark) -> f64 {
    let standing = if landmark.confirmed { 1.0 } else { FOLLOWING.unconfirmed_vote };
    standing / (landmark.shape.place.nearness * FOLLOWING.full_vote_m).max(1.0)
}

/// Looks for `count` of `targets` ever further from each guess, until enough of them agree on a pose.
pub fn follow(map: &Map, frame: &RigFrame, targets: &[Target], guesses: &[Pose], count: usize) -> Option<Fix> {
    let (follower, mut best) = (Follower { map, frame }, None);
    let attempts = [(0, FOLLOWING.scouts), (2, FOLLOWING.scouts), (3, count)].into_iter();
    for ((reach, scouts), guess) in attempts.flat_map(|attempt| guesses.iter().map(move |guess| (attempt, guess))) {
        let scouted = follower.attempt(targets, guess, reach, scouts);
        let promising =
            scouted.filter(|fix| fix.is_sure() || reach > 0 && fix.sightings.len() >= FOLLOWING.least_sightings / 2);
        let fix = promising.and_then(|scouted| follower.attempt(targets, &scouted.world_from_head, 0, count));
        best = Fix::better(
            best,
            fix.filter(|fix| fix.share >= FOLLOWING.least_share && fix.sightings.len() >= FOLLOWING.least_sightings),
        );
        if best.as_ref().is_some_and(Fix::is_sure) {
            break;
        }
    }
    best
}

struct Follower<'a> {
    map: &'a Map,
    frame: &'a RigFrame,
}

impl Follower<'_> {
    fn attempt(&self, targets: &[Target], guess: &Pose, reach: Reach, count: usize) -> Option<Fix> {
        let (views, viewpoints) =
            (View::all(&self.map.rig, self.frame, guess), Viewpoint::of_rig(&self.map.rig, guess));
        let in_view = targets.iter().enumerate().filter_map(|(index, target)| {
            let (view, landmark) = (views[usize::from(target.camera)].as_ref()?, self.map.landmark(target.landmark));
            view.pixel(&landmark.shape.place)?;
            Some((index, target.landmark, view, landmark, landmark.look.as_ref()?))
        });
        let chosen: Vec<_> = in_view.take(count).collect();
        let ties = chosen.par_iter().with_min_len(FOLLOWING.scouts * 2).filter_map(|&(_, id, view, landmark, look)| {
            let sighting = view.sighting(id, &view.find(&landmark.shape, look, reach)?)?;
            Some(Tie::new(sighting, &landmark.shape, &viewpoints, vote(landmark)))
        });
        let ties: Vec<Tie> = ties.collect();
        let located = (ties.len() > 3).then(|| Locator { rig: &self.map.rig, ties: &ties }.locate(guess))?;
        let agreeing = || ties.iter().zip(&located.agrees).filter(|(_, agrees)| **agrees).map(|(tie, _)| tie);
        let votes: f64 = agreeing().map(|tie| tie.weight).sum();
        Some(Fix {
            world_from_head: located.world_from_head,
            sightings: agreeing().map(|tie| tie.sighting).collect(),
            share: votes / chosen.iter().map(|(.., landmark, _)| vote(landmark)).sum::<f64>(),
            taken: chosen.last()?.0 + 1,
            votes,
        })
    }
}
