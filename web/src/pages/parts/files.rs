//! Reading the visitor's files.

use std::ops::Range;

use js_sys::Uint8Array;
use shared::finding::OfPage;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use crate::api;

/// As much of `range` as the file has.
pub fn part(file: &File, range: Range<u64>) -> api::Result<web_sys::Blob> {
    file.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(|_| unreadable(&file.name()))
}

pub async fn read(file: &File, range: Range<u64>) -> api::Result<Vec<u8>> {
    let buffer = JsFuture::from(part(file, range)?.array_buffer()).await.map_err(|_| unreadable(&file.name()))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

pub fn unreadable(name: &str) -> api::Error {
    api::Error { status: Some(400), finding: OfPage::UnreadableFile { file: name }.finding() }
}
