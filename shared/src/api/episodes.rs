//! Episodes as the library lists them and reviewers change them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Id;
use crate::episode::Verdict;
use crate::finding::Finding;
use crate::progress::Stage;

/// Through a share link, `collector`, `tags`, `failure` and the reviewer's name are empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Episode {
    pub id: Id,
    pub name: String,
    pub collection: Id,
    pub collection_name: String,
    pub collector: String,
    pub task: String,
    pub tags: Vec<String>,
    pub created_ms: i64,
    pub duration_s: f64,
    pub state: EpisodeState,
    /// The last whole result. It stays while the episode is processed again.
    pub outcome: Option<Outcome>,
    /// The job that is waiting or running.
    pub job: Option<Job>,
    /// Why the last job gave no result.
    pub failure: Option<Finding>,
    /// The frames that exports keep.
    pub trim: Option<Range<usize>>,
    pub clips: Vec<Clip>,
    pub decision: Decision,
    /// Why it was approved or rejected.
    pub reason: String,
    pub reviewer: String,
    /// What the caller may do with it.
    pub right: Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum EpisodeState {
    Queued,
    Processing,
    /// It has an outcome and no job.
    Ready,
    /// It has neither: its job failed or was cancelled.
    Failed,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Right {
    View,
    Comment,
    /// Change, review, share, export and delete: a member's right.
    Edit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outcome {
    /// Names this result in the paths of its files, which never change. `latest` also does, for scripts.
    pub revision: Id,
    pub frame_count: usize,
    /// 0 to 1.
    pub quality: f32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Job {
    /// `seconds_left` is until the result, here as below, once the server's pace is known.
    Waiting {
        ahead: u32,
        seconds_left: Option<f64>,
    },
    Running {
        stage: Stage,
        fraction: f32,
        seconds_left: Option<f64>,
        preview: Option<Preview>,
    },
}

impl Job {
    /// Such as `Number 3 in the queue, about 4 min left`.
    pub fn in_words(&self) -> String {
        let (state, seconds_left) = match self {
            Self::Waiting { ahead: 0, seconds_left } => ("Next in the queue".into(), seconds_left),
            Self::Waiting { ahead, seconds_left } => (format!("Number {} in the queue", ahead + 1), seconds_left),
            Self::Running { stage, seconds_left, .. } => (stage.label().into(), seconds_left),
        };
        seconds_left.map_or_else(|| state.clone(), |seconds| format!("{state}, {}", time_left(seconds)))
    }
}

/// Only as exact as an estimate deserves.
pub fn time_left(seconds: f64) -> String {
    let minutes = (seconds / 60.0).round() as u64;
    let seconds = seconds.ceil() as u64;
    match seconds {
        ..=55 => format!("about {} s left", seconds.max(1).next_multiple_of(5)),
        56..5400 => format!("about {minutes} min left"),
        _ => format!("about {} h {} min left", minutes / 60, minutes % 60),
    }
}

/// The part of a running job that can be played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Preview {
    /// Names it in the paths of its files. It changes if the job starts over.
    pub revision: Id,
    pub pieces: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Clip {
    pub frames: Range<usize>,
    pub label: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    #[default]
    Unreviewed,
    Approved,
    Rejected,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EpisodeChange {
    pub name: Option<String>,
    pub collection: Option<Id>,
    pub task: Option<String>,
    pub tags: Option<Vec<String>>,
    /// The range of all frames removes the trim.
    pub trim: Option<Range<usize>>,
    pub clips: Option<Vec<Clip>>,
    pub decision: Option<Decision>,
    /// Goes with `decision`.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EpisodeQuery {
    /// Words that must each occur in the name, task, collector, tags or clip labels.
    pub search: Option<String>,
    pub collection: Option<Id>,
    pub state: Option<EpisodeState>,
    pub decision: Option<Decision>,
    /// Whether the verdict is to keep the recording.
    pub keep: Option<bool>,
    pub tag: Option<String>,
    pub order: Option<Order>,
    pub offset: Option<u32>,
    /// 50 unless given, and at most 500.
    pub limit: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Newest,
    Oldest,
    Name,
    Longest,
    Shortest,
    Best,
    Worst,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EpisodePage {
    pub episodes: Vec<Episode>,
    /// How many match, on all pages.
    pub total: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewComment {
    /// One frame long to pin it to a frame.
    pub frames: Range<usize>,
    pub text: String,
    /// The name of someone who comments through a link. A member's is known.
    #[serde(default)]
    pub author: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comment {
    pub id: Id,
    pub frames: Range<usize>,
    pub text: String,
    pub author: String,
    /// Written through a link, so the name is only what its author typed.
    pub guest: bool,
    pub created_ms: i64,
    pub may_delete: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DepthQuery {
    /// In pixels, for a smaller picture than the camera's own.
    pub width: Option<u16>,
}

/// Each event holds a whole state, and a stream opens with the first two kinds, so a client that connects
/// again has missed nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum EpisodeEvent {
    Episode(Box<Episode>),
    /// All of them, in the order of their frames.
    Comments(Vec<Comment>),
    /// The last event: the episode was deleted, or the caller may no longer see it.
    Closed(Finding),
}
