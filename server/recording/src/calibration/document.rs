//! JSON, YAML, and the dialect of YAML that OpenCV reads.

use std::io::Read;

use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;
use shared::finding::{Finding, OfCalibration};

use crate::fault;
use crate::files::Entry;
use crate::limits::LIMITS;

pub fn text(file: &Entry) -> Result<String, Finding> {
    let mut bytes = Vec::new();
    file.text(LIMITS.calibration_bytes)?
        .read_to_end(&mut bytes)
        .map_err(|error| fault::unreadable(&file.name, error))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

pub fn parse(file: &str, text: &str) -> Result<Value, Finding> {
    let is_opencv = text.contains("%YAML:") || text.contains("!!opencv-matrix");
    let parsed = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| error.to_string())
    } else {
        let duplicate_keys = if is_opencv { DuplicateKeyPolicy::FirstWins } else { DuplicateKeyPolicy::Error };
        let options = serde_saphyr::options! { with_snippet: false, duplicate_keys: duplicate_keys };
        let text = if is_opencv { standard_yaml(text) } else { text.into() };
        serde_saphyr::from_str_with_options(&text, options).map_err(|error| error.to_string())
    };
    parsed.map_err(|cause| OfCalibration::Syntax { file, cause: &cause }.into())
}

/// OpenCV has its own first line and matrix tag, and needs no space after a key. Line numbers are kept.
fn standard_yaml(text: &str) -> String {
    let is_key =
        |key: &str| key.trim_start().chars().all(|letter| letter.is_ascii_alphanumeric() || "._".contains(letter));
    let text = text.replace("!!opencv-matrix", "").replace("\r\n", "\n").replace('\t', " ");
    let lines = text.split(['\n', '\r']).map(|line| match line.split_once(':') {
        _ if line.trim_start().starts_with("%YAML") => String::new(),
        Some((key, value)) if is_key(key) => format!("{key}: {value}"),
        _ => line.into(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
