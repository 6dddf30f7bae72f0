//! A new keyframe: every known landmark in view is measured, empty cells are seeded, and the latest keyframes adjusted.

use rayon::prelude::*;
use shared::pose::Pose;
use vision::image::RigFrame;
use vision::statistics::median;

use super::follow::{Target, vote};
use super::policy::Policy;
use super::seed::{Cells, seed};
use super::{Segment, Tracker, relocalisation};
use crate::bundle::{Bundle, Scope};
use crate::calibration::mounts;
use crate::locate::{Correspondence, Locator};
use crate::map::{Keyframe, Map, Observation, Shape, Viewpoint};
use crate::pairs::straighten;
use crate::record::Tracked;
use crate::search::View;
use crate::settings::{FOLLOWING, KEYFRAMES, SOLVING};

/// What looking for one landmark in all cameras gave.
struct Survey {
    landmark: u32,
    shape: Shape,
    observations: Vec<Observation>,
}

impl Tracker {
    /// Starts a new world at `pose`, if the frame shows enough to follow.
    pub(super) fn begin_segment(&mut self, frame: &RigFrame, pose: &Pose) -> Option<Tracked> {
        let began_ns = self.segment.map(|segment| self.map.keyframes[segment.first_keyframe].stamp_ns);
        if began_ns.is_some_and(|began_ns| (frame.stamp_ns - began_ns) as f64 / 1e9 < KEYFRAMES.probation_s) {
            return None;
        }
        let id = self.segment.map_or(Some(0), |segment| segment.id.checked_add(1))?;
        let first_keyframe = self.map.keyframes.len();
        let first_landmark = self.map.landmarks.len();
        if !self.map.keyframes.iter().any(Keyframe::has_scale) {
            straighten(&mut self.map.rig, frame);
        }
        self.map.keyframes.push(Keyframe::new(frame, *pose, self.motion.turning_rad_s.norm(), id));
        seed(&mut self.map, frame, usize::MAX);
        if self.map.landmarks.len() - first_landmark < 2 * FOLLOWING.min_observations {
            self.map.keyframes.pop();
            self.map.landmarks.truncate(first_landmark);
            return None;
        }
        if let Some(unscaled) = self.segment.filter(|left| left.unscaled_at.is_some()) {
            let abandoned = self.map.landmarks[..first_landmark].iter_mut().rev();
            abandoned
                .take_while(|old| old.anchor as usize >= unscaled.first_keyframe)
                .for_each(|old| old.template = None);
        }
        self.segment = Some(Segment {
            id,
            first_keyframe,
            attempts: Default::default(),
            unscaled_at: Some(pose.translation.vector),
        });
        self.reconnect(frame);
        Some(self.settle_keyframe(frame))
    }

    pub(super) fn add_keyframe(&mut self, frame: &RigFrame, pose: &Pose) -> Option<Tracked> {
        let segment = self.segment?.id;
        let surveys = survey(&self.map, frame, pose, &self.map.seen_by(self.map.neighbours(pose, segment)));
        let viewpoints = Viewpoint::of_rig(&self.map.rig, pose);
        let correspondences = surveys.iter().flat_map(|survey| {
            let landmark = self.map.landmark(survey.landmark);
            let viewpoints = &viewpoints;
            survey
                .observations
                .iter()
                .map(move |&observation| Correspondence::new(observation, &landmark.shape, viewpoints, vote(landmark)))
        });
        let located =
            Locator { rig: &self.map.rig, correspondences: &correspondences.collect::<Vec<_>>() }.settle(pose);
        if located.agrees.iter().filter(|&&agrees| agrees).count() < FOLLOWING.min_observations {
            return None;
        }
        self.map.keyframes.push(Keyframe::new(
            frame,
            located.world_from_head,
            self.motion.turning_rad_s.norm(),
            segment,
        ));
        let mut agrees = located.agrees.into_iter();
        for mut survey in surveys {
            let found = survey.observations.len();
            survey.observations.retain(|_| agrees.next() == Some(true));
            if found > 0 {
                self.map.landmarks[survey.landmark as usize].displaced = 2 * survey.observations.len() < found;
            }
            take_in(&mut self.map, survey, frame.stamp_ns);
        }
        self.reconnect(frame);
        seed(&mut self.map, frame, KEYFRAMES.seeds);
        Some(self.settle_keyframe(frame))
    }

    /// Only a segment with scale can be joined to another.
    fn reconnect(&mut self, frame: &RigFrame) {
        let Some(segment) = &mut self.segment else { return };
        segment.unscaled_at.take_if(|_| self.map.keyframes.last().is_some_and(Keyframe::has_scale));
        if segment.unscaled_at.is_none() {
            relocalisation::reconnect(&mut self.map, frame, &mut segment.attempts);
        }
    }

    /// Adjusts the newest keyframe with those before it, and follows its landmarks from now on.
    fn settle_keyframe(&mut self, frame: &RigFrame) -> Tracked {
        let newest = self.map.keyframes.len() - 1;
        let first = self.segment.map_or(0, |segment| segment.first_keyframe);
        let scaled = self.map.keyframes.iter().filter(|keyframe| keyframe.has_scale());
        if self.map.keyframes[newest].has_scale() && KEYFRAMES.reviews.contains(&scaled.count()) {
            mounts::review(&mut self.map, &self.calibrated);
        }
        let keyframes = ((newest + 1).saturating_sub(KEYFRAMES.window).max(first + 1)..=newest).collect();
        let landmarks = self.map.seen_by(newest.saturating_sub(1).max(first)..=newest);
        let mut bundle = Bundle::new(
            &self.map,
            Scope { keyframes, landmarks, cameras: Vec::new(), fixed_observations: SOLVING.window_fixed_observations },
        );
        bundle.adjust(SOLVING.window_iterations);
        bundle.apply(&mut self.map);
        self.map.prune(bundle.noise);

        let map = &self.map;
        let keyframe = &self.map.keyframes[newest];
        let alive =
            || keyframe.observations.iter().filter(|observation| map.landmark(observation.landmark).template.is_some());
        let known = |observation: &&Observation| map.landmark(observation.landmark).has_range();
        let plenty = alive().filter(known).count() >= FOLLOWING.patches_a_frame[0] / 2;
        self.followed = Target::shuffled(alive().filter(|observation| !plenty || known(observation)).map(Target::of));
        let inverse_depth =
            median(self.followed.iter().map(|target| map.landmark(target.landmark).shape.place.inverse_depth));
        self.policy = Policy::new(frame.stamp_ns, self.followed.len(), inverse_depth.unwrap_or(0.0));
        Tracked { keyframe: newest, keyframe_from_head: Pose::identity(), observations: None }
    }
}

/// Looks for `candidates` in every camera, the longest tracks first and only so many in each cell.
fn survey(map: &Map, frame: &RigFrame, pose: &Pose, candidates: &[u32]) -> Vec<Survey> {
    let views = View::all(&map.rig, frame, pose);
    let now = map.keyframes.len();
    let mut cells: Vec<Cells> = map.rig.cameras.iter().map(|camera| Cells::new(camera, 1)).collect();
    let mut candidates: Vec<_> = candidates.iter().map(|&id| (id, map.landmark(id))).collect();
    // What was hidden at the last few searches is tried ever more rarely.
    candidates.retain(|(id, landmark)| {
        (now + *id as usize).is_multiple_of(1 << landmark.failed_searches.saturating_sub(1).min(KEYFRAMES.max_halvings))
    });
    candidates.sort_by_key(|(_, landmark)| (landmark.failed_searches > 1, std::cmp::Reverse(landmark.seen.len())));
    let wanted = candidates.into_iter().filter_map(|(id, landmark)| {
        let template = landmark.template.as_ref()?;
        let has_room =
            |view: &&View| view.pixel(&landmark.shape.place).is_some_and(|pixel| cells[view.index].admit(&pixel));
        let views: Vec<&View> = views.iter().flatten().filter(has_room).collect();
        (!views.is_empty()).then_some((id, landmark, template, views))
    });
    let surveys = wanted.collect::<Vec<_>>().into_par_iter().map(|(id, landmark, template, views)| {
        let mut shape = landmark.shape;
        let reach = usize::from(landmark.last_keyframe() + KEYFRAMES.window < now);
        let observations =
            views.iter().filter_map(|view| view.observation(id, &view.survey(&mut shape, template, reach)?)).collect();
        Survey { landmark: id, shape, observations }
    });
    surveys.collect()
}

fn take_in(map: &mut Map, survey: Survey, stamp_ns: i64) {
    let landmark = &mut map.landmarks[survey.landmark as usize];
    if survey.observations.is_empty() {
        landmark.failed_searches = landmark.failed_searches.saturating_add(1);
        if !landmark.confirmed {
            landmark.template = None;
        }
        return;
    }
    let age_s = (stamp_ns - map.keyframes[landmark.anchor as usize].stamp_ns) as f64 / 1e9;
    landmark.confirmed |= age_s >= KEYFRAMES.probation_s;
    landmark.shape = survey.shape;
    landmark.failed_searches = 0;
    survey.observations.into_iter().for_each(|observation| map.record(observation));
}
