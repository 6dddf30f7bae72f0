//! One step along a trail, forwards or backwards in time.

use shared::finding::Finding;
use shared::hand::Joints;
use shared::pose::Pose;
use vision::image::RigFrame;

use super::observe::{Expectation, Observation, Observer};
use super::{Sample, Trail, forearm, lift};
use crate::sighting;
use crate::spool::{Spool, Spooled};
use crate::window::Window;

/// A frame with the head's pose at the time.
#[derive(Clone, Copy)]
pub struct Instant<'a> {
    pub frame: &'a RigFrame,
    pub world_from_head: Pose,
}

#[derive(Clone, Copy)]
pub struct Follower<'a> {
    pub observer: Observer<'a>,
    pub spool: &'a Spool,
    /// Frames between samples.
    pub step: usize,
}

/// How far `found` lies from `expected`, as a share of the hand's size. Range counts for less: it is less certain.
pub fn surprise(found: &Joints, expected: &Joints, rig: &shared::rig::Rig) -> f64 {
    const RANGE_WEIGHT: f64 = 0.3;
    let sight = (sighting::centre(expected) - rig.centre()).normalize();
    let range_step = sight * sight.dot(&(sighting::centre(found) - sighting::centre(expected)));
    sighting::distance(&found.map(|point| point - range_step * (1.0 - RANGE_WEIGHT)), expected)
        / sighting::size(expected)
}

impl Follower<'_> {
    /// The trail's hand at this instant, and its [`surprise`]. It is enough that `views` cameras agree on it.
    pub fn follow(&self, trail: &Trail, now: Instant, views: usize) -> Result<Option<(Sample, f64)>, Finding> {
        let (rig, settings) = (self.observer.rig, self.observer.settings);
        let keeping_speed =
            trail.predicted(now.frame.index, rig.centre()).map(|point| now.world_from_head.inverse() * point);
        let with_the_head = trail.last().observation.landmarks;
        let lost = now.frame.index.abs_diff(trail.last().frame) > self.step;
        let differs = surprise(&with_the_head, &keeping_speed, rig) > settings.calm_surprise;
        for landmarks in std::iter::once(keeping_speed).chain(differs.then_some(with_the_head)) {
            let size_m = trail.size_m().unwrap_or(settings.usual_size_m);
            let found = self.observer.observe(
                now.frame,
                &Expectation {
                    landmarks,
                    size_m,
                    side: trail.side(),
                    turn: trail.0.len(),
                    views: if lost { settings.views } else { views },
                },
            )?;
            let Some(observation) = found else { continue };
            let surprise = surprise(&observation.landmarks, &landmarks, rig);
            // After a gap, one camera's word is not enough: it may be on another hand, or on none.
            let vouched = !lost || observation.sightings.len() >= self.views_owed(now.frame, &observation.landmarks);
            if vouched && surprise < settings.most_surprise {
                return Ok(Some((self.sample(observation, now, trail.0.len())?, surprise)));
            }
        }
        Ok(None)
    }

    /// The hand in a window on a palm, if every test of a new hand holds: more than one camera agrees, where
    /// more than one shows the place.
    pub fn confirm(&self, window: &Window, now: Instant) -> Result<Option<Sample>, Finding> {
        let (rig, settings) = (self.observer.rig, self.observer.settings);
        let Some(image) = &now.frame.images[window.camera] else { return Ok(None) };
        let first = self.observer.models.landmarks.look(window, rig, image, false)?;
        if first.presence < settings.least_presence {
            return Ok(None);
        }
        let landmarks = lift::from_one(&first, rig, settings.usual_size_m);
        let expected =
            Expectation { landmarks, size_m: settings.usual_size_m, side: None, turn: 0, views: settings.views };
        let Some(observation) = self.observer.observe(now.frame, &expected)? else { return Ok(None) };
        let needed = self.views_owed(now.frame, &observation.landmarks);
        let sure = observation.sightings.iter().filter(|sighting| sighting.presence >= settings.new_presence).count();
        (sure >= needed).then(|| self.sample(observation, now, 0)).transpose()
    }

    fn views_owed(&self, frame: &RigFrame, landmarks: &Joints) -> usize {
        self.observer.showing_all(&self.observer.cameras_on(frame, landmarks), landmarks).clamp(1, 2)
    }

    fn sample(&self, observation: Observation, now: Instant, position: usize) -> Result<Sample, Finding> {
        let Observer { rig, models, settings } = self.observer;
        let mut cameras = self.observer.cameras_on(now.frame, &observation.landmarks);
        cameras.truncate(self.observer.showing_all(&cameras, &observation.landmarks).max(2));
        // They were chosen furthest apart first, so the last lies between the others.
        cameras.reverse();
        let views = cameras.iter().filter_map(|&camera| Some((camera, now.frame.images[camera].as_ref()?)));
        let windows = views.clone().map(|(camera, image)| {
            let window = self.window_on(camera, &observation.landmarks);
            self.spool.keep(window, &window.cut(rig, image))
        });
        let views: Vec<_> = views.map(|(camera, image)| (&rig.cameras[camera], image)).collect();
        Ok(Sample {
            frame: now.frame.index,
            world_from_head: now.world_from_head,
            views_owed: self.views_owed(now.frame, &observation.landmarks),
            windows: windows.collect::<Result<Vec<Spooled>, _>>()?,
            forearm: if settings.is_checkup(position) {
                forearm::direction(&views, &observation.landmarks, &models.matcher)?
            } else {
                None
            },
            observation,
        })
    }

    /// The whole hand with room around it, at the camera's own resolution up to a limit.
    fn window_on(&self, camera: usize, landmarks: &Joints) -> Window {
        let (lens_on, settings) = (&self.observer.rig.cameras[camera], self.observer.settings);
        let seen = landmarks.map(|point| lens_on.head_from_camera.inverse_transform_point(&point).coords);
        let middle = lens_on.head_from_camera.inverse_transform_point(&sighting::centre(landmarks)).coords;
        let widest_rad = seen.iter().map(|point| point.angle(&middle)).fold(0.0, f64::max);
        let half_width = (widest_rad + settings.window_margin_m / middle.norm()).min(1.0).tan();
        let side_px = ((half_width * lens_on.lens.px_per_rad()) as usize * 2).clamp(64, settings.most_window_px);
        Window::aimed(camera, &middle, &-nalgebra::Vector3::y(), half_width, side_px)
    }
}
