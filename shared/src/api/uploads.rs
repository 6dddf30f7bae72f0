//! Recordings on their way in. A submission names the files of one recording, and tus 1.0 carries each.

use serde::{Deserialize, Serialize};

use super::{Id, Job};
use crate::check::Check;
use crate::episode::Verdict;
use crate::finding::Finding;

/// Sent again for the same files, it gives the unfinished submission back, so that an upload resumes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewSubmission {
    /// Without one it is named after its task.
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub collector: String,
    #[serde(default)]
    pub task: String,
    /// The upload link to send it through, of those that the caller holds. It settles the next two.
    pub link: Option<Id>,
    /// The oldest collection unless given.
    pub collection: Option<Id>,
    /// A stored rig, whose calibration takes the place of any in the recording.
    pub rig: Option<Id>,
    pub files: Vec<NewFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewFile {
    /// Inside the recording, with `/` between folders.
    pub path: String,
    pub size: u64,
    /// Tells files of one name and size apart when an upload resumes; such as a checksum of their start.
    #[serde(default)]
    pub mark: u32,
}

/// What a recording is called that has neither a name nor a task.
pub const UNNAMED: &str = "Recording";

/// How much of a file's start goes into its mark.
pub const MARKED_BYTES: u64 = 64 << 10;

impl NewFile {
    pub fn new(path: String, size: u64, start: &[u8]) -> Self {
        Self { path, size, mark: crc32fast::hash(start) }
    }
}

/// The words of tus that both sides use.
pub mod tus {
    pub const VERSION: &str = "1.0.0";
    pub const RESUMABLE: &str = "tus-resumable";
    pub const OFFSET: &str = "upload-offset";
    pub const CONTENT_TYPE: &str = "application/offset+octet-stream";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OpenSubmission {
    pub id: Id,
    /// One for each file, in the order given. The check starts by itself after the last byte.
    pub uploads: Vec<Upload>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Upload {
    /// Its tus address is `/api/uploads/{id}`.
    pub id: Id,
    /// How many bytes are stored.
    pub offset: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Submission {
    pub id: Id,
    pub name: String,
    pub collector: String,
    pub task: String,
    pub created_ms: i64,
    pub size: u64,
    /// What `megovista check --json` prints for it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub check: Option<Check>,
    pub status: Status,
    /// The episode that it became; for members only.
    pub episode: Option<Id>,
    /// The collection had this recording already, and `status` is that episode's.
    pub duplicate: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Receiving {
        stored: u64,
    },
    Checking,
    /// It cannot be read, and its files were not kept.
    Refused(Finding),
    Processing(Job),
    Failed(Finding),
    Done(Verdict),
}

impl Status {
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Failed(_) | Self::Done(_))
    }
}

/// The latest hundred that match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SubmissionQuery {
    /// Those sent through this upload link; otherwise a member's own, or those of the link that the caller holds.
    pub link: Option<Id>,
    pub collector: Option<String>,
}
