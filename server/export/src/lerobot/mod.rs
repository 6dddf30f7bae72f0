//! A LeRobot v3 data set, with one of its episodes, and one data file and video a camera, for each clip.

mod meta;
mod stats;
mod table;

use std::path::Path;

use rayon::prelude::*;
use shared::episode::Frame;
use shared::finding::Finding;
use video::VideoFile;
use vision::image::Image;

use crate::fields::{self, Field, Kind};
use crate::plan::Part;
use crate::take::{Sample, Take, VIDEO};
use meta::Form;
use stats::Stats;
use table::{Cell, Table, Values};

const CHUNK_FILES: usize = 1000;
const STATE: &str = "observation.state.";
/// LeRobot wants a task for every frame.
const NO_TASK: &str = "unlabelled";

fn video_key(camera: usize) -> String {
    format!("observation.images.cam{camera}")
}

/// False where the camera dropped the frame, and its video shows the one before again.
fn picture_flag(camera: usize) -> String {
    format!("{STATE}cam{camera}_valid")
}

struct DataSet<'a> {
    folder: &'a Path,
    form: Form,
    fields: Vec<Field>,
    tasks: Vec<String>,
    stats: Stats,
    episode_count: usize,
    row_count: usize,
}

/// The episode that is being written.
struct Open {
    data: Table,
    videos: Vec<VideoFile>,
    stats: Stats,
    task_index: usize,
    row_count: usize,
}

pub fn write<'a>(
    parts: &[Part],
    takes: impl Iterator<Item = Result<Take<'a>, Finding>>,
    folder: &Path,
) -> Result<(), Finding> {
    let form = Form::common(parts)?;
    let fields = fields::all();
    let stats = Stats::default();
    let mut set = DataSet { folder, form, fields, tasks: Vec::new(), stats, episode_count: 0, row_count: 0 };
    let mut episodes = Table::new(&folder.join("meta/episodes/chunk-000/file-000.parquet"));
    let mut conventions = Vec::new();
    for take in takes {
        let take = take?;
        episodes.push(set.add(&take)?)?;
        let new: Vec<String> = take.conventions().into_iter().filter(|line| !conventions.contains(line)).collect();
        conventions.extend(new);
    }
    episodes.finish()?;
    set.write_meta(&conventions)
}

impl DataSet<'_> {
    /// Gives the episode's row in the table of episodes.
    fn add(&mut self, take: &Take) -> Result<Vec<Cell>, Finding> {
        let mut open = self.open(&take.part.task)?;
        let mut dropped_stamps = take.dropped_stamps();
        let no_pictures = vec![None; open.videos.len()];
        take.for_each_picture(&take.source()?, &take.all_cameras(), |sample, pictures| {
            // LeRobot's time is the row's number over the rate, so a dropped frame keeps its row.
            for stamp_ns in dropped_stamps(sample.frame.stamp_ns) {
                self.add_row(
                    &mut open,
                    &Sample { frame: Frame { stamp_ns, ..Frame::default() }, ..*sample },
                    &no_pictures,
                )?;
            }
            self.add_row(&mut open, sample, &pictures.images)
        })?;
        let about = self.folder.join(format!("meta/about/episode-{:06}.json", self.episode_count));
        episode::write_json(&about, &take.about())?;
        let summary = self.summary(&open);
        open.videos.into_iter().try_for_each(VideoFile::finish)?;
        open.data.finish()?;
        self.episode_count += 1;
        Ok(summary)
    }

    fn open(&mut self, task: &str) -> Result<Open, Finding> {
        let task = if task.trim().is_empty() { NO_TASK } else { task };
        let task_index = self.tasks.iter().position(|known| known == task).unwrap_or_else(|| {
            self.tasks.push(task.into());
            self.tasks.len() - 1
        });
        let file =
            format!("chunk-{:03}/file-{:03}", self.episode_count / CHUNK_FILES, self.episode_count % CHUNK_FILES);
        let videos = self.form.sizes_px.iter().enumerate().map(|(camera, &size_px)| {
            let path = self.folder.join(format!("videos/{}/{file}.mp4", video_key(camera)));
            VideoFile::create(&path, size_px, self.form.fps, VIDEO)
        });
        let data = Table::new(&self.folder.join(format!("data/{file}.parquet")));
        Ok(Open { data, videos: videos.collect::<Result<_, _>>()?, stats: Stats::default(), task_index, row_count: 0 })
    }

    fn add_row(&mut self, open: &mut Open, sample: &Sample, images: &[Option<Image>]) -> Result<(), Finding> {
        open.videos.par_iter_mut().zip(images).try_for_each(|(video, image)| video.push_image(image.as_ref()))?;
        let mut count = |name: &str, shape: &[usize], values: Option<&[f64]>| {
            [&mut self.stats, &mut open.stats].into_iter().for_each(|stats| stats.add(name, shape, values));
        };
        for (camera, image) in images.iter().enumerate() {
            count(
                &video_key(camera),
                &[3, 1, 1],
                image.as_ref().map(|image| colours(image, self.row_count)).as_deref(),
            );
        }
        let mut row = vec![Cell::new("stamp_ns", &[], Values::I64(vec![sample.frame.stamp_ns]))];
        let mut add = |name: String, kind: Kind, shape: &[usize], values: Option<Vec<f64>>| {
            count(&name, &[shape.last().copied().unwrap_or(1)], values.as_deref());
            let values = values.unwrap_or_else(|| vec![0.0; shape.iter().product()]).into_iter();
            let values = match kind {
                Kind::Real => Values::F32(values.map(|value| value as f32).collect()),
                Kind::Whole => Values::I64(values.map(|value| value as i64).collect()),
                Kind::Flag => Values::Bool(values.map(|value| value != 0.0).collect()),
            };
            row.push(Cell::new(name, shape, values));
        };
        add("timestamp".into(), Kind::Real, &[], Some(vec![open.row_count as f64 / f64::from(self.form.fps)]));
        let indices = [open.row_count, self.episode_count, self.row_count, open.task_index];
        for (name, index) in ["frame_index", "episode_index", "index", "task_index"].into_iter().zip(indices) {
            add(name.into(), Kind::Whole, &[], Some(vec![index as f64]));
        }
        for field in &self.fields {
            add(format!("{STATE}{}", field.name), field.kind, field.shape, (field.read)(sample));
        }
        for (camera, image) in images.iter().enumerate() {
            add(picture_flag(camera), Kind::Flag, &[], Some(vec![image.is_some().into()]));
        }
        open.row_count += 1;
        self.row_count += 1;
        open.data.push(row)
    }

    fn summary(&self, open: &Open) -> Vec<Cell> {
        let place = |prefix: &str, number: usize| {
            let chunk = number / CHUNK_FILES;
            let file = number % CHUNK_FILES;
            [Cell::whole(format!("{prefix}/chunk_index"), chunk), Cell::whole(format!("{prefix}/file_index"), file)]
        };
        let mut row = vec![
            Cell::whole("episode_index", self.episode_count),
            Cell::new("tasks", &[1], Values::Text(vec![self.tasks[open.task_index].clone()])),
            Cell::whole("length", open.row_count),
            Cell::whole("dataset_from_index", self.row_count - open.row_count),
            Cell::whole("dataset_to_index", self.row_count),
        ];
        row.extend([place("data", self.episode_count), place("meta/episodes", 0)].concat());
        for prefix in (0..open.videos.len()).map(|camera| format!("videos/{}", video_key(camera))) {
            row.extend(place(&prefix, self.episode_count));
            for (end, time_s) in [("from", 0.0), ("to", open.row_count as f64 / f64::from(self.form.fps))] {
                row.push(Cell::new(format!("{prefix}/{end}_timestamp"), &[], Values::F64(vec![time_s])));
            }
        }
        row.extend(open.stats.cells());
        row
    }
}

/// Red, green and blue at a few points, others in each row, which over many rows cover the picture evenly.
fn colours(image: &Image, row: usize) -> Vec<f64> {
    const POINTS: usize = 101;
    /// Multiples of these, less their whole part, fill a square without clumps (the R2 sequence).
    const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    let at = |point: usize, axis: usize| ((point as f64 * STEPS[axis]).fract() * image.size()[axis] as f64) as f32;
    (row * POINTS..(row + 1) * POINTS)
        .flat_map(|point| image.rgb_at(at(point, 0), at(point, 1)))
        .map(f64::from)
        .collect()
}
