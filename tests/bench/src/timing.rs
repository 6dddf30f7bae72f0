//! The cost of a whole process, by the operating system's accounting.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub cpu_s: f64,
    pub wall_s: f64,
    pub peak_mb: f64,
}

impl Cost {
    /// Runs a command that must succeed.
    pub fn of(command: &mut Command) -> anyhow::Result<Self> {
        let start = Instant::now();
        let mut log = tempfile::NamedTempFile::new()?;
        let ended = command.stdout(Stdio::null()).stderr(log.as_file_mut().try_clone()?).spawn()?.wait4()?;
        let wall_s = start.elapsed().as_secs_f64();
        anyhow::ensure!(ended.status.success(), "{command:?}: {}\n{}", ended.status, std::fs::read_to_string(log)?);
        let cpu_s = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        Ok(Self { cpu_s, wall_s, peak_mb: ended.rusage.maxrss as f64 / 1e6 })
    }

    pub fn figures(self) -> [(&'static str, f64); 3] {
        [("cpu_s", self.cpu_s), ("wall_s", self.wall_s), ("peak_mb", self.peak_mb)]
    }
}
