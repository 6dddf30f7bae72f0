//! Finding hands that are not being followed, and following each new one backwards in time.

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::Side;

use super::follow::Instant;
use super::search::{self, Sweep};
use super::{Sample, Tracker, Trail};
use crate::body::Body;
use crate::sighting;
use crate::window::Window;

impl Tracker<'_> {
    pub(super) fn search(&mut self, now: Instant) -> Result<(), Finding> {
        let (rig, settings) = (self.clip.rig, &self.clip.settings.following);
        let (body, attempt) = (Body::new(rig, &now.world_from_head, &self.rightward), now.frame.index / self.clip.step);
        let seen = |side: Side| {
            self.live.iter().any(|live| live.side == Some(side) && live.trail.last().frame == now.frame.index)
        };
        let missing: Vec<Side> = Side::BOTH.into_iter().filter(|&side| !seen(side)).collect();
        if missing.len() != self.missing_count {
            (self.missing_count, self.last_change) = (missing.len(), now.frame.index);
        }
        let mut directions = if attempt == 0 { self.sweep.round(rig) } else { Vec::new() };
        // After a while with no find, the two kinds of tile take turns. Following backwards makes up for a late find.
        let eager = self.clip.seconds_between(self.last_change, now.frame.index) < settings.eager_search_s;
        if !missing.is_empty() && (eager || attempt.is_multiple_of(2)) {
            directions.push(Sweep::likely(
                rig,
                &body,
                missing[attempt / if eager { 1 } else { 2 } % missing.len()],
                attempt,
            ));
        }
        if if missing.is_empty() {
            attempt.is_multiple_of(settings.idle_search_every)
        } else {
            eager || !attempt.is_multiple_of(2)
        } {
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

    /// Begins a trail, or goes on with the one that turns out to have lost this hand.
    fn adopt(&mut self, sample: Sample) -> Result<(), Finding> {
        let mut trail = Trail(vec![sample]);
        let met = self.follow_backwards(&mut trail)?;
        trail.0.reverse();
        if let Some(met) = met {
            let first = &trail.0[0];
            let leads_to_it = |other: &Trail| {
                self.has(other, &met)
                    && other.last().frame < first.frame
                    && other.side().is_none_or(|side| first.likeness(side) > 0.5)
            };
            let before = match self.live.iter().position(|live| leads_to_it(&live.trail)) {
                Some(index) => Some(self.live.remove(index).trail),
                None => self.ended.iter().rposition(leads_to_it).map(|index| self.ended.remove(index)),
            };
            trail.0.splice(..0, before.into_iter().flat_map(|other| other.0));
        }
        self.live.push(self.live(trail, false));
        Ok(())
    }

    /// Until the hand is lost, or until a sample that another trail has already, which is returned.
    fn follow_backwards(&mut self, trail: &mut Trail) -> Result<Option<Sample>, Finding> {
        let (clip, found_at) = (self.clip, trail.last().frame);
        for index in (0..found_at).rev().filter(|index| [0, clip.step / 2].contains(&(index % clip.step))) {
            if clip.seconds_between(index, trail.last().frame) > clip.settings.following.patience_s {
                break;
            }
            // Only a hand of the wearer's that is still in sight is worth decoding again for.
            let in_sight = index.is_multiple_of(clip.step) && trail.last().frame <= index + clip.step;
            let worth_it = in_sight && self.judge().wearers_side(trail.recent()).is_some();
            let Some(frame) = (if worth_it { self.history.fetch(index)? } else { self.history.at_hand(index) }) else {
                continue;
            };
            let then = Instant { frame: &frame, world_from_head: self.world_from_head[index] };
            let Some((sample, _)) = self.follower().follow(trail, then, clip.settings.following.views)? else {
                continue;
            };
            let recently_ended = self.ended.iter().rev().take_while(|other| other.last().frame >= index);
            if self.live.iter().map(|live| &live.trail).chain(recently_ended).any(|other| self.has(other, &sample)) {
                return Ok(Some(sample));
            }
            trail.0.push(sample);
        }
        Ok(None)
    }

    fn has(&self, trail: &Trail, sample: &Sample) -> bool {
        trail.at(sample.frame).is_some_and(|own| own.frame == sample.frame && self.same_hand(own, sample))
    }
}
