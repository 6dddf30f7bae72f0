//! The one gate for `check`, upload and `process`: opens a recording and tests it against its own pictures.

mod audit;
mod light;

use std::path::Path;

use recording::{OpenOptions, Recording};
use shared::check::Check;
use shared::finding::Finding;

/// A recording that can be processed, with its rig mended where the pictures show how.
pub fn open(path: &Path, options: &OpenOptions) -> Result<Recording, Finding> {
    let mut recording = Recording::open(path, options)?;
    examine(&mut recording).map(|()| recording)
}

/// What [`open`] makes of a recording; or a calibration alone.
pub fn check(path: &Path, options: &OpenOptions) -> Check {
    let name = recording::name_of(path);
    let checked = match recording::lone_calibration(path) {
        Some(calibration) => calibration.map(|(calibration, findings)| (calibration, None, findings)),
        None => Recording::open(path, options).map(|mut recording| {
            // A rig that the pictures contradict is still shown, as it was understood.
            let refusal = examine(&mut recording).err();
            let findings = [recording.findings.clone(), recording.damage(), refusal.into_iter().collect()].concat();
            (recording.calibration_summary(), Some(recording.summary()), findings)
        }),
    };
    match checked {
        Ok((calibration, recording, findings)) => Check::new(name, Some(calibration), recording, findings),
        Err(refusal) => Check::new(name, None, None, vec![refusal]),
    }
}

fn examine(recording: &mut Recording) -> Result<(), Finding> {
    let frames = audit::instants(recording, audit::SETTINGS.instants)?;
    let dark = light::darkness(recording.sources(), &frames);
    recording.findings.extend(dark);
    audit::settle_rig(recording, &frames)
}
