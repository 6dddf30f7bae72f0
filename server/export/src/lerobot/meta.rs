//! What a data set says about itself.

use std::path::Path;

use episode::{Episode, write_file, write_json};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};
use shared::finding::{Finding, OfEpisodes};
use shared::hand::JOINT_NAMES;

use super::table::{Cell, Table, Values};
use super::{CHUNK_FILES, DataSet, STATE, picture_flag, video_key};
use crate::about::MADE_BY;
use crate::fields::{Kind, POSE_NAMES};
use crate::plan::Part;

/// What all the episodes of a data set have in common.
#[derive(PartialEq)]
pub struct Form {
    pub fps: u32,
    /// Of the videos, whose sides are even.
    pub sizes_px: Vec<[u32; 2]>,
}

impl Form {
    pub fn common(parts: &[Part]) -> Result<Self, Finding> {
        let first = Self::of(&parts[0])?;
        for part in parts {
            let form = Self::of(part)?;
            if form != first {
                let rigs =
                    [(&parts[0], &first), (part, &form)].map(|(part, form)| (&*part.name, &*form.sizes_px, form.fps));
                return Err(OfEpisodes::MixedRigs { rigs }.into());
            }
        }
        Ok(first)
    }

    fn of(part: &Part) -> Result<Self, Finding> {
        let manifest = Episode::open(&part.folder)?.manifest;
        let sizes_px = manifest.rig.cameras.iter().map(|camera| camera.size_px.map(|side| side.next_multiple_of(2)));
        Ok(Self { fps: manifest.review.frame_rate_hz, sizes_px: sizes_px.collect() })
    }
}

impl DataSet<'_> {
    pub fn write_meta(&self, conventions: &[String]) -> Result<(), Finding> {
        let info = json!({
            "codebase_version": "v3.0",
            "robot_type": "human",
            "total_episodes": self.episode_count,
            "total_frames": self.row_count,
            "total_tasks": self.tasks.len(),
            "chunks_size": CHUNK_FILES,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": self.form.fps,
            "splits": {"train": format!("0:{}", self.episode_count)},
            "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
            "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
            "features": self.features(),
        });
        write_json(&self.folder.join("meta/info.json"), &info)?;
        write_json(&self.folder.join("meta/stats.json"), &self.stats.json())?;
        write_tasks(&self.folder.join("meta/tasks.parquet"), &self.tasks)?;
        write_file(&self.folder.join("README.md"), self.card(conventions).as_bytes())
    }

    fn features(&self) -> Value {
        let single = |dtype: &str| json!({"dtype": dtype, "shape": [1], "names": null});
        let mut features = json!({"timestamp": single("float32")});
        for name in ["frame_index", "episode_index", "index", "task_index", "stamp_ns"] {
            features[name] = single("int64");
        }
        for field in &self.fields {
            features[format!("{STATE}{}", field.name)] = match (field.kind, field.shape) {
                (Kind::Whole, []) => single("int64"),
                (Kind::Whole, shape) => json!({"dtype": "int64", "shape": shape, "names": JOINT_NAMES}),
                (Kind::Flag, _) => single("bool"),
                (Kind::Real, []) => single("float32"),
                (Kind::Real, [_]) => json!({"dtype": "float32", "shape": field.shape, "names": POSE_NAMES}),
                (Kind::Real, shape) => json!({"dtype": "float32", "shape": shape, "names": null}),
            };
        }
        for (camera, [width, height]) in self.form.sizes_px.iter().enumerate() {
            features[picture_flag(camera)] = single("bool");
            features[video_key(camera)] = json!({
                "dtype": "video", "shape": [height, width, 3], "names": ["height", "width", "channels"],
                "info": {
                    "video.height": height, "video.width": width, "video.codec": "h264", "video.pix_fmt": "yuv420p",
                    "video.fps": self.form.fps, "video.channels": 3, "is_depth_map": false, "has_audio": false,
                },
            });
        }
        features
    }

    fn card(&self, conventions: &[String]) -> String {
        let conventions: String = conventions.iter().map(|line| format!("- {line}\n")).collect();
        let features: String =
            self.fields.iter().map(|field| format!("| `{STATE}{}` | {} |\n", field.name, field.meaning)).collect();
        format!(
            "# Head and hands from head-worn cameras\n\nA LeRobot v3 data set, made by {MADE_BY}.\n\n{conventions}\n\
            **Mask with the `_valid` features.** What is missing holds zeros, and is left out of the statistics.\n\
            `meta/about/` has each episode's name, calibration and hand model.\n\n\
            | Feature | Meaning |\n|---|---|\n| `stamp_ns` | when the frame was taken, by the rig's clock |\n\
            | `{STATE}camN_valid` | false where a dropped picture is replaced by the last |\n{features}"
        )
    }
}

/// LeRobot looks a task up as the index of a pandas table.
fn write_tasks(path: &Path, tasks: &[String]) -> Result<(), Finding> {
    let column = |name: &str, pandas_type: &str, numpy_type: &str| {
        json!({
            "name": name, "field_name": name, "pandas_type": pandas_type, "numpy_type": numpy_type, "metadata": null,
        })
    };
    let columns = [column("task_index", "int64", "int64"), column("task", "unicode", "object")];
    let pandas = json!({"index_columns": ["task"], "column_indexes": [], "columns": columns});
    let mut table = Table::new(path);
    table.metadata = Some(KeyValue::new("pandas".into(), pandas.to_string()));
    for (index, task) in tasks.iter().enumerate() {
        table.push(vec![Cell::whole("task_index", index), Cell::new("task", &[], Values::Text(vec![task.clone()]))])?;
    }
    table.finish()
}
