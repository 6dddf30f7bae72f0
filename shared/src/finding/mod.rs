//! Something worth telling a collector about a recording or its result.
//!
//! Each area has an enum, such as [`OfFiles`], whose variants carry their values and are worded in this folder alone.
//! Its `finding()` gives the [`Finding`] that is shown, stored and sent, and programs match on that one's [`Code`].

#[macro_use]
mod macros;

mod calibration;
mod code;
mod episodes;
mod files;
mod head;
mod list;
mod models;
mod page;
mod reference;
mod server;
mod tables;
mod writing;

use serde::{Deserialize, Serialize};

pub use self::calibration::{Flaw, OfCalibration};
pub use self::code::Code;
pub use self::episodes::{OfEpisodes, Unsound};
pub use self::files::{Counted, Cut, Damage, OfFiles, Sought, Target, Unsupported};
pub use self::head::{Misfit, Mistake, OfHead, Sensor};
pub use self::list::{List, listed};
pub use self::models::OfModels;
pub use self::page::OfPage;
pub use self::reference::{OfReference, Unreadable};
pub use self::server::OfServer;
pub use self::tables::{Bad, Mismatch, NoTable, OfTables, Unclear, Unit};
pub use self::writing::{Writing, os_error};

const NOTHING_TO_DO: &str = "Nothing needs doing.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// How the input was understood, or what was mended; the result is not the worse for it.
    Note,
    /// There is a result, but part of it is missing or less certain.
    Warning,
    /// There can be no result.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message} {advice} [{code}]")]
pub struct Finding {
    /// Stable and kebab-case, for scripts.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub code: Code,
    pub severity: Severity,
    /// A whole sentence that names the file, if there is one, and the cause.
    pub message: String,
    /// A whole sentence that says what to do.
    pub advice: String,
}
