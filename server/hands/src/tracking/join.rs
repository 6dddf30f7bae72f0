//! From the pieces that following leaves to one track for each hand.

use super::scenery;
use crate::body::Body;
use crate::observation::Observation;
use crate::track::Track;
use crate::{Clip, reach};

/// In order of time.
pub fn joined(clip: Clip, body: &Body, mut pieces: Vec<Track>) -> Vec<Track> {
    pieces.sort_by_key(|piece| piece.first().frame);
    drop_doubles(clip, body, &mut pieces);
    pieces.retain(|piece| !piece.observations.is_empty());
    // Pieces that meet are one before their ends are judged: each bears out the other's doubtful end.
    let met = linked(pieces, |track, piece| overlaps(clip, track, piece).then_some(0.0));
    let parts = met.into_iter().flat_map(|track| vouched_parts(clip, track)).collect();
    let mut tracks = linked(parts, |track, piece| leap(clip, track, piece));
    let min_count = clip.settings.following.min_observations.min(clip.stamps_ns.len());
    let is_clear = |seen: &&Observation| seen.doubt.is_none() && seen.presence() >= clip.settings.search.new_presence;
    tracks.retain(|track| {
        track.observations.iter().filter(is_clear).count() >= min_count && scenery::proofs(clip, track) > 0
    });
    tracks
}

/// Adds each piece to the earlier track that it costs least to, if there is one.
fn linked(mut pieces: Vec<Track>, cost: impl Fn(&Track, &Track) -> Option<f64>) -> Vec<Track> {
    pieces.sort_by_key(|piece| piece.first().frame);
    let mut tracks: Vec<Track> = Vec::new();
    for piece in pieces {
        let of_side = tracks.iter().enumerate().filter(|(_, track)| track.side == piece.side);
        match of_side
            .filter_map(|(index, track)| Some((index, cost(track, &piece)?)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
        {
            Some((index, _)) => merge(&mut tracks[index], piece),
            None => tracks.push(piece),
        }
    }
    tracks
}

fn overlaps(clip: Clip, track: &Track, piece: &Track) -> bool {
    let mut shared = piece.observations.iter().take_while(|seen| seen.frame <= track.last().frame);
    shared.any(|seen| track.meets(clip, piece.side, seen))
}

/// A hand cannot be a left and a right one. Where two pieces of different sides lie on one hand, the less sure loses
/// those frames; so a hidden hand is never put onto the one that hides it.
fn drop_doubles(clip: Clip, body: &Body, pieces: &mut [Track]) {
    /// Sureness is compared over this many observations either way, since the network wavers.
    const AROUND: usize = 5;
    let sureness = |track: &Track, frame: usize| {
        let at = track.observations.partition_point(|seen| seen.frame < frame);
        let around = track.observations[at.saturating_sub(AROUND)..].iter().take(2 * AROUND + 1);
        around.map(|seen| reach::sureness(clip, body, track.side, seen).max(0.0) * seen.views.len() as f64).sum::<f64>()
    };
    let mut lost = vec![Vec::new(); pieces.len()];
    for (first, a) in pieces.iter().enumerate() {
        let overlapping =
            pieces.iter().enumerate().skip(first + 1).take_while(|(_, b)| b.first().frame <= a.last().frame);
        for (second, b) in overlapping.filter(|(_, b)| b.side != a.side) {
            for (index, own, rival) in [(first, a, b), (second, b, a)] {
                let loses = |seen: &&Observation| {
                    rival.meets(clip, own.side, seen) && sureness(own, seen.frame) <= sureness(rival, seen.frame)
                };
                lost[index].extend(own.observations.iter().filter(loses).map(|seen| seen.frame));
            }
        }
    }
    for (piece, lost) in pieces.iter_mut().zip(lost) {
        piece.observations.retain(|seen| !lost.contains(&seen.frame));
    }
}

/// A track that goes astray does so at its ends, so each part between gaps begins and ends on what the cameras agree
/// on.
fn vouched_parts(clip: Clip, piece: Track) -> Vec<Track> {
    let parts = piece.observations.chunk_by(|a, b| b.frame - a.frame <= clip.step).filter_map(|part| {
        let first = part.iter().position(|seen| seen.doubt.is_none())?;
        let last = part.iter().rposition(|seen| seen.doubt.is_none())?;
        Some(Track { observations: part[first..=last].to_vec(), ..piece })
    });
    parts.collect()
}

/// How far the hand would have had to jump for `piece` to go on with `track`, if it could have.
fn leap(clip: Clip, track: &Track, piece: &Track) -> Option<f64> {
    let settings = &clip.settings.following;
    let next = piece.first();
    let last = track.near(next.frame).unwrap_or(track.last());
    let gap_s = clip.seconds_between(last.frame, next.frame);
    let leap = last.apart(&next.joints);
    let could = gap_s <= clip.settings.output.longest_bridge_s
        && clip.one_world(last.frame, next.frame)
        && leap < 2.0 * settings.same_hand + gap_s * settings.max_leap_sizes_s
        && last.forearm().dot(&next.forearm()) > 0.0;
    could.then_some(leap)
}

/// Of two observations at one frame, the better stays.
fn merge(track: &mut Track, piece: Track) {
    let shared = track.observations.partition_point(|seen| seen.frame < piece.first().frame);
    let mut tail = track.observations.split_off(shared);
    tail.extend(piece.observations);
    tail.sort_by(|a, b| {
        (a.frame, a.doubt, a.surface.is_none())
            .cmp(&(b.frame, b.doubt, b.surface.is_none()))
            .then(b.presence().total_cmp(&a.presence()))
    });
    tail.dedup_by_key(|seen| seen.frame);
    track.observations.extend(tail);
}
