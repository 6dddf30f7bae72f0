//! The sample in the other forms that people bring. Each function gives the path to hand to `megovista`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{CAMERAS, Take};
use crate::{in_checkout, readers_python, succeed};

impl Take {
    /// A zip with these entries after the recording's own files, which lie in `folder`.
    pub fn zip_with(&self, folder: &str, more: &[(String, Vec<u8>)]) -> PathBuf {
        let mut zip = ZipWriter::new(File::create(self.beside("take.zip")).unwrap());
        let files = self.folder.read_dir().unwrap().flatten();
        let own = files.map(|file| (format!("{folder}{}", file.file_name().display()), fs::read(file.path()).unwrap()));
        for (name, content) in own.chain(more.iter().cloned()) {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
            zip.write_all(&content).unwrap();
        }
        zip.finish().unwrap();
        self.beside("take.zip")
    }

    /// As the Finder makes it: one folder down, with a resource fork for each file.
    pub fn mac_zip(&self) -> PathBuf {
        let files = self.folder.read_dir().unwrap().flatten();
        let forks = files.map(|file| format!("__MACOSX/Take 1/._{}", file.file_name().display()));
        let litter = forks.chain(["Take 1/.DS_Store".into()]).map(|name| (name, b"\0\x05\x16\x07Mac OS X".to_vec()));
        self.zip_with("Take 1/", &litter.collect::<Vec<_>>())
    }

    /// HEVC in QuickTime files that are named by side, with no stamp files.
    pub fn hevc_by_sides(&self) -> PathBuf {
        for (camera, side) in CAMERAS.into_iter().zip(["Mid", "Left", "Right"]) {
            let options = "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=none:keyint=25 -tag:v hvc1";
            self.convert_to(&format!("{camera}.mp4"), options, &format!("{side}.MOV"));
            self.remove(&format!("{camera}.csv"));
        }
        self.folder.clone()
    }

    /// Half of 650 is odd, and 4:2:0 needs even sides.
    pub fn half_size(&self) -> PathBuf {
        CAMERAS.iter().for_each(|camera| self.filter(&format!("{camera}.mp4"), "scale=400:-2"));
        self.folder.clone()
    }

    /// TUM-VI's layout: folders of PNG files in FFmpeg's `pixel_format`, and a Kalibr chain beside them.
    pub fn picture_folders(&self, pixel_format: &str) -> PathBuf {
        for camera in CAMERAS {
            let options = format!("-pix_fmt {pixel_format} -compression_level 1 -start_number 0");
            self.convert_to(&format!("{camera}.mp4"), &options, &format!("mav0/{camera}/data/%d.png"));
            self.edit(&format!("{camera}.csv"), |text| {
                let rows = text.lines().skip(1).enumerate().map(|(frame, stamp)| format!("{stamp},{frame}.png\r\n"));
                format!("#timestamp [ns],filename\r\n{}", rows.collect::<String>())
            });
            self.rename(&format!("{camera}.csv"), &format!("mav0/{camera}/data.csv"));
        }
        self.rename("imu.csv", "mav0/imu0/data.csv");
        self.rename("calibration.yaml", "dso/camchain.yaml");
        self.folder.clone()
    }

    /// See `tests/writers/write_mcap.py` for the styles and kinds of pictures.
    pub fn mcap(&self, style: &str, pictures: &str) -> PathBuf {
        let out = self.beside(&format!("{style}-{pictures}{}", if style == "ros2" { "" } else { ".mcap" }));
        let script = in_checkout("tests/writers/write_mcap.py");
        succeed(readers_python().arg(script).arg(&self.folder).arg(&out).args([style, pictures]));
        out
    }
}
