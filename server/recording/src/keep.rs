//! An episode's source: the recording in the plain folder form, whatever form it came in.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use shared::finding::{Finding, Target};
use shared::rig::Rig;

use crate::calibration::own::{Kept, stream_name};
use crate::{ImuSample, Recording, fault, timeline, video};

const IMU_HEADER: &str = "#timestamp [ns],gx [rad/s],gy [rad/s],gz [rad/s],ax [m/s^2],ay [m/s^2],az [m/s^2]";

impl Recording {
    /// Writes a new folder that opens as this recording with `rig`. Stamps stay on their own clocks, and the shifts
    /// between those in the calibration, so that a later calibration applies as it would to the original.
    pub fn keep_source(&self, folder: &Path, rig: &Rig) -> Result<(), Finding> {
        std::fs::create_dir_all(folder).map_err(|error| fault::unwritable(Target::Path { path: folder }, error))?;
        for (camera, track) in self.tracks.iter().enumerate() {
            let stem = folder.join(stream_name(camera));
            video::keep(track, &stem, timeline::rate_hz(&track.stamps_ns), self.may_link)
                .map_err(|error| fault::unwritable(Target::Copy { source: &track.source, folder }, error))?;
            write(&stem.with_extension("csv"), |file| {
                writeln!(file, "#timestamp [ns]")?;
                track.stamps_ns.iter().try_for_each(|stamp_ns| writeln!(file, "{stamp_ns}"))
            })?;
        }
        if let Some(imu) = &self.inertial {
            write(&folder.join("imu.csv"), |file| {
                writeln!(file, "{IMU_HEADER}")?;
                imu.samples.iter().try_for_each(|ImuSample { stamp_ns, gyro_rad_s: w, accel_m_s2: a }| {
                    writeln!(file, "{stamp_ns},{},{},{},{},{},{}", w.x, w.y, w.z, a.x, a.y, a.z)
                })
            })?;
        }
        let time_shifts_ns = self.calibration.cameras.iter().map(|mounted| mounted.shift_ns).collect();
        let kept = Kept { rig: rig.clone(), time_shifts_ns, imu_unplaced: self.calibration.imus.is_empty() };
        write(&folder.join("calibration.json"), |file| Ok(serde_json::to_writer_pretty(file, &kept)?))
    }
}

fn write(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) -> Result<(), Finding> {
    let written =
        File::create_new(path).map(BufWriter::new).and_then(|mut file| fill(&mut file).and_then(|()| file.flush()));
    written.map_err(|error| fault::unwritable(Target::Path { path }, error))
}
