//! Collections of episodes, and the calibrations of rigs that are stored for collectors.

use serde::{Deserialize, Serialize};

use super::Id;
use crate::check::Check;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Collection {
    pub id: Id,
    pub name: String,
    pub episodes: i64,
    pub approved: i64,
    pub duration_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Naming {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewRig {
    pub name: String,
    pub file_name: String,
    /// The bytes of the calibration file, in whatever encoding it was saved.
    pub calibration: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StoredRig {
    pub id: Id,
    pub name: String,
    /// What `megovista check --json` prints for its calibration.
    #[cfg_attr(feature = "schema", schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub check: Check,
    pub created_ms: i64,
}
