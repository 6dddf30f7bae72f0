//! A copy of the sample recording, to be made into the forms that people bring or to be spoilt.

mod compare;
mod forms;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use shared::check::Check;

pub use self::compare::{Difference, read_tables};
use crate::{megovista, sample, succeed};

pub const CAMERAS: [&str; 3] = ["cam0", "cam1", "cam2"];

pub struct Take {
    scratch: tempfile::TempDir,
    pub folder: PathBuf,
}

impl Take {
    /// The frames up to the sample's second key frame.
    pub const SHORT_FRAMES: usize = 60;

    pub fn whole() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let take = Self { folder: scratch.path().join("take"), scratch };
        fs::create_dir(&take.folder).unwrap();
        for file in sample().read_dir().unwrap().flatten() {
            fs::copy(file.path(), take.folder.join(file.file_name())).unwrap();
        }
        take
    }

    pub fn first(frames: usize) -> Self {
        let take = Self::whole();
        // Frames are stored out of order, so only a cut at a key frame can do without encoding.
        let codec = if frames == Self::SHORT_FRAMES { "-c copy" } else { "-preset ultrafast -crf 16" };
        for camera in CAMERAS {
            take.convert(&format!("{camera}.mp4"), &format!("{codec} -frames:v {frames}"));
            take.keep_rows(&format!("{camera}.csv"), |row| row < frames);
        }
        take
    }

    /// The first second, with the IMU's samples to 0.2 s either side.
    pub fn short() -> Self {
        let take = Self::first(Self::SHORT_FRAMES);
        take.keep_rows("imu.csv", |row| row < 700);
        take
    }

    /// Moves the recording into another temporary folder.
    pub fn keep_as(self, folder: PathBuf) -> PathBuf {
        fs::rename(&self.folder, &folder).unwrap();
        folder
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A path outside the recording that is removed with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), content).unwrap();
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&str) -> String) {
        self.write(name, change(&fs::read_to_string(self.file(name)).unwrap()));
    }

    /// Keeps a table's header and the rows, counted from 0, that `keep` wants.
    pub fn keep_rows(&self, name: &str, keep: impl Fn(usize) -> bool) {
        let kept = |(line, _): &(usize, &str)| *line == 0 || keep(line - 1);
        self.edit(name, |text| text.split_inclusive('\n').enumerate().filter(kept).map(|(_, line)| line).collect());
    }

    pub fn shift_stamps(&self, name: &str, shift_ns: i64) {
        let shifted = |line: &str| {
            let (stamp, rest) = line.split_at(line.find([',', '\n']).unwrap());
            stamp.parse::<i64>().map_or(line.into(), |stamp| format!("{}{rest}", stamp + shift_ns))
        };
        self.edit(name, |text| text.split_inclusive('\n').map(shifted).collect());
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.file(to).parent().unwrap()).unwrap();
        fs::rename(self.file(from), self.file(to)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.file(name)).unwrap();
    }

    /// Replaces a video by what FFmpeg makes of it. `options` hold no spaces but those between them; those before a
    /// `--` are for the input.
    pub fn convert(&self, name: &str, options: &str) {
        self.convert_to(name, options, name);
    }

    pub fn convert_to(&self, name: &str, options: &str, new_name: &str) {
        let from = self.beside("unconverted");
        let (input, output) = options.split_once(" -- ").unwrap_or(("", options));
        fs::rename(self.file(name), &from).unwrap();
        fs::create_dir_all(self.file(new_name).parent().unwrap()).unwrap();
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error"]).args(input.split_whitespace()).arg("-i").arg(from);
        succeed(ffmpeg.args(output.split_whitespace()).arg(self.file(new_name)));
    }

    /// Encodes a video again, nearly without loss, through FFmpeg's `filters`.
    pub fn filter(&self, name: &str, filters: &str) {
        self.convert(
            name,
            &format!("-vf {filters} -fps_mode passthrough -c:v libx264 -preset ultrafast -crf 14 -g 30"),
        );
    }

    /// Makes an episode, called `name`, of `recording`.
    pub fn process(&self, recording: &Path, name: &str) -> PathBuf {
        succeed(megovista().arg("process").arg(recording).arg("--out").arg(self.beside(name)));
        self.beside(name)
    }
}

/// What `megovista check --json` prints. Its exit status must agree, and FFmpeg must have said nothing.
#[track_caller]
pub fn check(path: &Path) -> Check {
    check_with(megovista().arg("check").arg(path))
}

#[track_caller]
pub fn check_with(command: &mut Command) -> Check {
    let output = command.arg("--json").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let check: Check = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command:?}: {said}"));
    assert_eq!(output.status.code(), Some(i32::from(!check.ok)), "{said}");
    assert_eq!(said, check.refusal().map_or(String::new(), |refusal| format!("error: {refusal}\n")));
    check
}
