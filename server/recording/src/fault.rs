//! Refusals that any kind of file can meet.

use std::fmt::Display;

use shared::finding::Finding;

use crate::words::listed;

const COPY_AGAIN: &str = "Copy it from the rig again, and wait for the copy to finish.";

pub fn missing(files: &[impl Display], needed_by: impl Display) -> Finding {
    let (verb, advice) = if files.len() == 1 {
        ("is", "Add it, or correct its name.")
    } else {
        ("are", "Add them, or correct their names.")
    };
    Finding::error("file-missing", format!("{} {verb} missing: {needed_by}.", listed(files)), advice)
}

pub fn empty(file: &str) -> Finding {
    Finding::error("file-empty", format!("{file} is empty."), COPY_AGAIN)
}

pub fn truncated(file: &str, sign: impl Display) -> Finding {
    Finding::error("file-truncated", format!("{file} is cut short: {sign}."), COPY_AGAIN)
}

pub fn unreadable(file: &str, cause: impl Display) -> Finding {
    Finding::error("file-unreadable", format!("{file} cannot be read: {cause}."), COPY_AGAIN)
}

pub fn unwritable(file: impl Display, cause: impl Display) -> Finding {
    let advice = "Free some room on that disk, check that it may be written to, and try again.";
    Finding::error("cannot-write", format!("{file} cannot be written: {cause}."), advice)
}
