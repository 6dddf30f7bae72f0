//! Downloads that a job prepares.

use serde::{Deserialize, Serialize};

use super::Id;
use crate::finding::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Lerobot,
    Mcap,
    Gltf,
    Npz,
    Colmap,
    Tum,
    Csv,
    Mp4,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewExport {
    pub format: ExportFormat,
    pub selection: Selection,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// These, but for any that was rejected.
    Episodes(Vec<Id>),
    /// The approved episodes of this collection.
    ApprovedIn(Id),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Export {
    pub id: Id,
    pub format: ExportFormat,
    /// Of the episode or the collection.
    pub name: String,
    pub episodes: usize,
    pub created_ms: i64,
    pub status: ExportStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ExportStatus {
    Waiting,
    Running {
        fraction: f32,
    },
    /// It is kept for a day.
    Ready {
        file_name: String,
        size: u64,
    },
    Failed(Finding),
}
