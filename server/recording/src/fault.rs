//! Refusals that any kind of file can meet.

use std::error::Error;
use std::fmt::Display;

use shared::finding::{Finding, OfFiles, Target};

pub fn unreadable(file: &str, cause: impl Display) -> Finding {
    OfFiles::Unreadable { file, cause: &cause }.into()
}

pub fn unwritable(place: Target, cause: impl Into<Box<dyn Error>>) -> Finding {
    let cause = cause.into();
    OfFiles::Unwritable { place, cause: &cause }.finding().of(&*cause)
}
