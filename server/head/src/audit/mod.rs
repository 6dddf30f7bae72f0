//! Whether a calibration fits a recording's pictures, judged from a few instants before any work is spent on it.

mod evidence;
mod hypothesis;
#[cfg(test)]
mod tests;

use shared::finding::{Finding, Mistake, OfHead};
use shared::imu::ImuSample;
use shared::rig::Rig;
use vision::image::RigFrame;

use crate::inertial::Imu;
use crate::settings::AUDIT;
use evidence::Evidence;
use hypothesis::Hypothesis;

#[derive(Clone, Debug)]
pub struct Audit {
    /// In the calibration's order, each camera at the size of the pictures that it is to take.
    pub rig: Rig,
    /// For each camera, the index among a frame's pictures of the one that is really its own.
    pub pictures_from: Vec<usize>,
    /// Every camera's pictures agree with this rig and order, and with no other that was tried.
    pub confirmed: bool,
    /// What was mended; empty if nothing was.
    pub findings: Vec<Finding>,
}

/// Mends a calibration whose mistake the pictures make plain, refuses one that they contradict, and leaves it alone if
/// they cannot tell. `frames` are a few instants in order of time; those close together are compared with the gyro.
pub fn audit_rig(rig: &Rig, frames: &[RigFrame], imu: &[ImuSample]) -> Result<Audit, Finding> {
    let (rig, rescaled) = hypothesis::in_metres(rig)?;
    let evidence = Evidence::gather(&rig, frames, Imu::new(imu));
    let told = (0..rig.cameras.len()).filter(|&video| evidence.tells_of(video)).count();
    let (chosen, unrivalled) = if told == 0 { (Hypothesis::given(&rig), false) } else { choose(&rig, &evidence)? };
    Ok(Audit {
        pictures_from: chosen.pictures_from(),
        confirmed: unrivalled && told == rig.cameras.len(),
        findings: rescaled.into_iter().chain(chosen.finding()).collect(),
        rig: chosen.rig,
    })
}

/// The hypothesis to go on with, and whether it stands alone.
fn choose(rig: &Rig, evidence: &Evidence) -> Result<(Hypothesis, bool), Finding> {
    let swaps = evidence.best_orders().into_iter().map(|order| Hypothesis::swapped(rig, order));
    let all: Vec<Hypothesis> =
        [Hypothesis::given(rig)].into_iter().chain(Hypothesis::inversions(rig)).chain(swaps).collect();
    // The calibration as given may have been bumped; a second fault on top of a mistake is too unlikely to act on.
    let mut fitting = leaders(&all, evidence, Hypothesis::is_given);
    let gyro_residual = |hypothesis: &Hypothesis| evidence.gyro_residual(hypothesis).unwrap_or(f64::INFINITY);
    if fitting.len() > 1 {
        let min = fitting.iter().map(|hypothesis| gyro_residual(hypothesis)).fold(f64::INFINITY, f64::min);
        fitting.retain(|hypothesis| {
            min > AUDIT.max_gyro_residual || gyro_residual(hypothesis) < min + AUDIT.max_gyro_residual
        });
    }
    match fitting[..] {
        [only] => Ok((only.clone(), true)),
        [first, ..] if first.is_given() => Ok((first.clone(), false)),
        [] => Err(refusal(rig, evidence, &leaders(&all, evidence, |_| true))),
        _ => Err(refusal(rig, evidence, &fitting)),
    }
}

/// The hypotheses that fit every video, and about as well as any does.
fn leaders<'a>(
    all: &'a [Hypothesis],
    evidence: &Evidence,
    bumped: impl Fn(&Hypothesis) -> bool,
) -> Vec<&'a Hypothesis> {
    let supports = all.iter().map(|hypothesis| (hypothesis, evidence.support(hypothesis, bumped(hypothesis))));
    let fitting: Vec<_> = supports.filter(|(_, support)| support.misfits.is_empty()).collect();
    let max = fitting.iter().map(|(_, support)| support.total).fold(0.0, f64::max);
    fitting
        .into_iter()
        .filter(|(_, support)| AUDIT.clear_lead * support.total > max)
        .map(|(hypothesis, _)| hypothesis)
        .collect()
}

fn refusal(rig: &Rig, evidence: &Evidence, candidates: &[&Hypothesis]) -> Finding {
    let misfits = evidence.support(&Hypothesis::given(rig), true).misfits;
    let names: Vec<&str> = misfits.iter().map(|&video| rig.cameras[video].name.as_str()).collect();
    let mut mistakes: Vec<Mistake> = candidates.iter().map(|candidate| candidate.mistake.clone()).collect();
    mistakes.dedup();
    OfHead::PicturesMismatch { cameras: &names, suspects: &mistakes }.finding()
}
