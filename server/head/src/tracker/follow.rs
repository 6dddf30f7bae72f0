//! A frame's pose from patches: a few scouts correct the guess, and the rest are then found at full size at once.

use rand::prelude::*;
use rayon::prelude::*;
use shared::pose::Pose;
use vision::image::RigFrame;

use crate::locate::{Correspondence, Located, Locator};
use crate::map::{Landmark, Map, Observation, Viewpoint};
use crate::search::{Reach, View};
use crate::settings::FOLLOWING;

/// A landmark to look for in one camera.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub landmark: u32,
    pub camera: u8,
}

impl Target {
    pub fn of(observation: &Observation) -> Self {
        Self { landmark: observation.landmark, camera: observation.camera }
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
    pub observations: Vec<Observation>,
    /// The landmarks of those that do not.
    pub displaced: Vec<u32>,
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
        a.into_iter()
            .chain(b)
            .reduce(|a, b| if b.votes * b.share > FOLLOWING.clear_lead * a.votes * a.share { b } else { a })
    }
}

/// How much a landmark counts towards a pose while movers are still among the landmarks.
pub fn vote(landmark: &Landmark) -> f64 {
    let standing = if landmark.confirmed { 1.0 } else { FOLLOWING.unconfirmed_vote };
    standing / (landmark.shape.place.inverse_depth * FOLLOWING.full_vote_m).max(1.0).powi(2)
}

/// Looks for `count` of `targets` ever further from each guess, until enough of them agree on a pose.
pub fn follow(map: &Map, frame: &RigFrame, targets: &[Target], guesses: &[Pose], count: usize) -> Option<Fix> {
    let mut best = None;
    let attempts = [(0, FOLLOWING.scouts), (2, FOLLOWING.scouts), (3, count)].into_iter();
    for ((reach, scouts), guess) in attempts.flat_map(|attempt| guesses.iter().map(move |guess| (attempt, guess))) {
        let mut attempt = Attempt { map, frame, targets, correspondences: Vec::new(), looked_for: 0.0, taken: 0 };
        let promising =
            |fix: &Fix| fix.is_sure() || reach > 0 && fix.observations.len() >= FOLLOWING.min_observations / 2;
        let scouted = attempt.extend(guess, reach, scouts).filter(promising);
        let fix = scouted.and_then(|scouted| attempt.extend(&scouted.world_from_head, 0, count.saturating_sub(scouts)));
        best = Fix::better(
            best,
            fix.filter(|fix| fix.share >= FOLLOWING.min_share && fix.observations.len() >= FOLLOWING.min_observations),
        );
        if best.as_ref().is_some_and(Fix::is_sure) {
            break;
        }
    }
    best
}

struct Attempt<'a> {
    map: &'a Map,
    frame: &'a RigFrame,
    targets: &'a [Target],
    correspondences: Vec<Correspondence>,
    /// In votes.
    looked_for: f64,
    taken: usize,
}

impl Attempt<'_> {
    /// Looks for the next `count` targets that are in view, and gives the pose from all found so far.
    fn extend(&mut self, guess: &Pose, reach: Reach, count: usize) -> Option<Fix> {
        let map = self.map;
        let rig = &self.map.rig;
        let views = View::all(rig, self.frame, guess);
        let viewpoints = Viewpoint::of_rig(rig, guess);
        let in_view = self.targets[self.taken..].iter().filter_map(|target| {
            self.taken += 1;
            let view = views[usize::from(target.camera)].as_ref()?;
            let landmark = map.landmark(target.landmark);
            view.pixel(&landmark.shape.place)?;
            Some((target.landmark, view, landmark, landmark.template.as_ref()?))
        });
        let chosen: Vec<_> = in_view.take(count).collect();
        self.looked_for += chosen.iter().map(|(_, _, landmark, _)| vote(landmark)).sum::<f64>();
        self.correspondences.par_extend(chosen.par_iter().with_min_len(FOLLOWING.scouts * 2).filter_map(
            |&(id, view, landmark, template)| {
                let observation = view.observation(id, &view.find(&landmark.shape, template, reach)?)?;
                Some(Correspondence::new(observation, &landmark.shape, &viewpoints, vote(landmark)))
            },
        ));
        (self.correspondences.len() > 3)
            .then(|| self.fix(&Locator { rig, correspondences: &self.correspondences }.locate(guess)))
    }

    fn fix(&self, located: &Located) -> Fix {
        let those = |agreeing: bool| {
            self.correspondences
                .iter()
                .zip(&located.agrees)
                .filter(move |(_, agrees)| **agrees == agreeing)
                .map(|(correspondence, _)| correspondence)
        };
        let votes: f64 = those(true).map(|correspondence| correspondence.weight).sum();
        Fix {
            world_from_head: located.world_from_head,
            observations: those(true).map(|correspondence| correspondence.observation).collect(),
            displaced: those(false).map(|correspondence| correspondence.observation.landmark).collect(),
            share: votes / self.looked_for,
            taken: self.taken,
            votes,
        }
    }
}
