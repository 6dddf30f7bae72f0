//! Lets the pictures confirm, mend or refuse the rig, and the match of videos to its cameras.

use head::{Audit, audit_rig};
use recording::{Recording, RigFrame};
use shared::finding::{Code, Finding, OfCalibration, listed};

pub struct Settings {
    pub instants: usize,
    /// For a second look, when a guess hangs on it and the first instants showed too little.
    more_instants: usize,
    /// One more frame follows the first by this much, for the gyro to be compared with.
    follow_s: f64,
}

pub const SETTINGS: Settings = Settings { instants: 3, more_instants: 10, follow_s: 0.2 };

pub fn instants(recording: &Recording, count: usize) -> Result<Vec<RigFrame>, Finding> {
    let mut indices = recording.cheap_frames(count);
    if let Some(&first) = indices.first().filter(|_| !on_same_clock(recording).is_empty()) {
        indices.push(first + (SETTINGS.follow_s * recording.frame_rate_hz()).ceil() as usize);
        indices.sort_unstable();
        indices.dedup();
    }
    recording.frames_at(&indices)
}

fn on_same_clock(recording: &Recording) -> &[recording::ImuSample] {
    if recording.imu_clock_doubt_s > 0.0 { &[] } else { &recording.imu }
}

pub fn settle_rig(recording: &mut Recording, frames: &[RigFrame]) -> Result<(), Finding> {
    let mut audit = audit(recording, frames)?;
    if recording.order_is_guess && !audit.confirmed {
        audit = self::audit(recording, &instants(recording, SETTINGS.more_instants)?)?;
    }
    let Audit { rig, pictures_from, confirmed, mut findings } = audit;
    let cameras: Vec<String> = rig.cameras.iter().map(|camera| camera.name.clone()).collect();
    if recording.order_is_guess && !confirmed {
        return Err(OfCalibration::Unmatched { sources: listed(recording.sources()), cameras: listed(cameras) }.into());
    }
    if !findings.is_empty() {
        recording.mend(rig, &pictures_from)?;
    }
    if recording.order_is_guess {
        // To set a guess right is to mend nobody's mistake.
        findings.retain(|finding| finding.code != Code::VideosSwapped);
        findings.push(OfCalibration::Matched { pairs: &recording.sources().zip(&cameras).collect::<Vec<_>>() }.into());
    }
    recording.findings.extend(findings);
    Ok(())
}

/// Of the rig as given; or of the one that rotation tags allow, if the pictures plainly prefer that.
fn audit(recording: &Recording, frames: &[RigFrame]) -> Result<Audit, Finding> {
    let given = audit_rig(&recording.rig, frames, on_same_clock(recording));
    let is_plain = given.as_ref().is_ok_and(|audit| audit.confirmed && audit.findings.is_empty());
    let Some((turned, note)) = recording.rig_by_rotation_tags().filter(|_| !is_plain) else { return given };
    match audit_rig(&turned, frames, on_same_clock(recording)) {
        Ok(mut audit) if audit.confirmed && (audit.findings.is_empty() || given.is_err()) => {
            audit.findings.push(note);
            Ok(audit)
        }
        _ => given,
    }
}
