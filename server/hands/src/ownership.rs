//! Whose hand a track follows.

use shared::hand::Side;
use vision::statistics::median;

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

/// The wearer has one hand of each side, and the strongest positive claims choose first. A weaker track that shares
/// time with one of them is someone else's, unless it then lies on the same hand: in that case the rest of it stands.
fn exclusive(mut claims: Vec<(f64, Track)>) -> Vec<Track> {
    /// Two tracks of one hand can lie this many of its sizes apart.
    const SAME_HAND: f64 = 0.6;
    claims.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut settled: Vec<Track> = Vec::new();
    for (claim, track) in claims {
        let overlaps =
            |other: &Track| other.first().frame <= track.last().frame && track.first().frame <= other.last().frame;
        let rivals: Vec<&Track> =
            settled.iter().filter(|other| other.own && other.side == track.side && overlaps(other)).collect();
        let rival_at = |seen: &Observation| rivals.iter().find_map(|rival| rival.near(seen.frame));
        let apart = median(track.observations.iter().filter_map(|seen| Some(rival_at(seen)?.apart(&seen.joints))));
        if claim <= 0.0 || apart.is_some_and(|apart| apart > SAME_HAND) {
            settled.push(Track { own: false, ..track });
            continue;
        }
        let earlier_rivals =
            |seen: &Observation| rivals.iter().filter(|rival| rival.first().frame < seen.frame).count();
        let free: Vec<Observation> = track.observations.into_iter().filter(|seen| rival_at(seen).is_none()).collect();
        let parts = free.chunk_by(|a, b| earlier_rivals(a) == earlier_rivals(b));
        let parts: Vec<Track> =
            parts.map(|part| Track { side: track.side, own: true, observations: part.to_vec() }).collect();
        settled.extend(parts);
    }
    settled.sort_by_key(|track| track.first().frame);
    settled
}
