//! Whose hand a track follows.

use shared::hand::Side;

use crate::Clip;
use crate::body::Body;
use crate::observation::Observation;
use crate::reach::{log_odds, sureness};
use crate::track::Track;
use crate::tracking::proofs;

/// Marks the wearer's tracks, with the rig worn whichever way up best explains them.
pub fn assign(clip: Clip, tracks: Vec<Track>) -> Vec<Track> {
    /// A track this long has shown all that it can of the way up.
    const TELLING_S: f64 = 1.0;
    let odds = |body: &Body, track: &Track| log_odds(clip, body, track.side, &track.observations);
    let support = |body: Body| {
        let telling = |track: &Track| {
            odds(&body, track) * (clip.seconds_between(track.first().frame, track.last().frame) / TELLING_S).min(1.0)
        };
        let of_side = |side: Side| tracks.iter().filter(|track| track.side == side).map(telling).fold(0.0, f64::max);
        (body.log_odds + of_side(Side::Left) + of_side(Side::Right), body)
    };
    let best = Body::candidates(clip).into_iter().map(support).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, body) = best.expect("a rig is worn some way up");
    let claim = |track: Track| {
        let sureness: f64 = track
            .observations
            .iter()
            .map(|seen| sureness(clip, &body, track.side, seen).max(0.1) * seen.views.len() as f64)
            .sum();
        let doubt = clip.settings.ownership.glimpse_odds / (track.observations.len() as f64).sqrt();
        ((odds(&body, &track) - doubt) * sureness.sqrt(), track)
    };
    let mut tracks = exclusive(tracks.into_iter().map(claim).collect());
    // Nothing about the wearer speaks for someone else's hand, so it needs more proof.
    tracks.retain(|track| track.own || proofs(clip, track) > 1);
    tracks
}

/// The wearer has one hand of each side, and the strongest positive claims choose first. A weaker track that lies
/// elsewhere than one of them for much of its time is someone else's. Of any other, what shares no time stands.
fn exclusive(mut claims: Vec<(f64, Track)>) -> Vec<Track> {
    /// Two tracks of one hand can lie this many of its sizes apart.
    const SAME_HAND: f64 = 0.6;
    /// This share of a track may have gone astray at its ends.
    const ASTRAY: f64 = 0.25;
    const FIRM_PRESENCE: f64 = 7.0;
    claims.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut settled: Vec<Track> = Vec::new();
    for (claim, track) in claims {
        let overlaps =
            |other: &Track| other.first().frame <= track.last().frame && track.first().frame <= other.last().frame;
        let rivals: Vec<&Track> =
            settled.iter().filter(|other| other.own && other.side == track.side && overlaps(other)).collect();
        let rival_at = |seen: &Observation| rivals.iter().find_map(|rival| rival.near(seen.frame));
        let is_elsewhere =
            |seen: &&Observation| rival_at(seen).is_some_and(|rival| rival.apart(&seen.joints) > SAME_HAND);
        let elsewhere = track.observations.iter().filter(is_elsewhere).count() as f64;
        if claim <= 0.0 || elsewhere > ASTRAY * track.observations.len() as f64 {
            settled.push(Track { own: false, ..track });
            continue;
        }
        let earlier_rivals =
            |seen: &Observation| rivals.iter().filter(|rival| rival.first().frame < seen.frame).count();
        let free: Vec<Observation> = track.observations.into_iter().filter(|seen| rival_at(seen).is_none()).collect();
        // One that did go astray left the hand some time before it met the rival, so its ends must be beyond doubt.
        let is_firm = |seen: &Observation| elsewhere == 0.0 || seen.doubt.is_none() && seen.presence() >= FIRM_PRESENCE;
        let parts = free.chunk_by(|a, b| earlier_rivals(a) == earlier_rivals(b)).filter_map(|part| {
            let firm = part.iter().position(is_firm)?..=part.iter().rposition(is_firm)?;
            Some(Track { side: track.side, own: true, observations: part[firm].to_vec() })
        });
        let parts: Vec<Track> = parts.collect();
        settled.extend(parts);
    }
    settled.sort_by_key(|track| track.first().frame);
    settled
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use nalgebra::{Point3, Vector3};

    use super::*;
    use crate::observation::{Landmark, View};

    /// A right hand that is at `x_m` in each frame.
    fn track(frames: Range<usize>, x_m: impl Fn(usize) -> f64) -> Track {
        let landmark = Landmark { offset: Vector3::z(), sigma: 1.0, depth_sigma: 1.0, visibility: 1.0, covered: 0.0 };
        let view = View {
            camera: 0,
            origin: Point3::origin(),
            landmarks: [landmark; _],
            presence: 8.0,
            forearm: Vector3::y(),
            outline: Vec::new(),
        };
        let observation = |frame| {
            let joints = std::array::from_fn(|joint| Point3::new(x_m(frame), 0.005 * joint as f64, 0.4));
            Observation {
                frame,
                views: vec![view.clone()],
                second_opinions: Vec::new(),
                joints,
                surface: None,
                doubt: None,
            }
        };
        Track { side: Side::Right, own: true, observations: frames.map(observation).collect() }
    }

    #[test]
    fn a_second_hand_of_one_side_is_someone_elses_but_a_stray_end_costs_only_itself() {
        let stray = track(0..44, |frame| if frame < 40 { 0.0 } else { 0.3 });
        let claims = vec![(9.0, track(40..90, |_| 0.0)), (5.0, stray), (4.0, track(60..100, |_| 0.3))];
        let settled: Vec<_> =
            exclusive(claims).iter().map(|track| (track.first().frame, track.last().frame, track.own)).collect();
        assert_eq!(settled, [(0, 39, true), (40, 89, true), (60, 99, false)]);
    }
}
