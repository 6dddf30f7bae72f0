//! Something worth telling a collector about a recording or its result.

use serde::{Deserialize, Serialize};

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
    pub code: String,
    pub severity: Severity,
    /// A whole sentence that names the file, if there is one, and the cause.
    pub message: String,
    /// A whole sentence that says what to do.
    pub advice: String,
}

impl Finding {
    pub fn note(code: &str, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { code: code.into(), severity: Severity::Note, message: message.into(), advice: advice.into() }
    }

    pub fn warning(code: &str, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::note(code, message, advice) }
    }

    pub fn error(code: &str, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::note(code, message, advice) }
    }
}
