//! The layout of the store. A folder is written whole before the catalogue names it, and then never changes.

pub fn submission(id: &str) -> String {
    format!("uploads/{id}")
}

pub fn upload(submission_id: &str, id: &str) -> String {
    format!("uploads/{submission_id}/{id}")
}

pub fn episode(id: &str) -> String {
    format!("episodes/{id}")
}

/// An episode's folder as `megovista process` writes it, or its preview.
pub fn revision(episode_id: &str, revision: &str) -> String {
    format!("episodes/{episode_id}/{revision}")
}

/// The revision under which an attempt shows what it has so far.
pub fn preview(run: &str) -> String {
    format!("{run}-preview")
}

pub fn export(id: &str) -> String {
    format!("exports/{id}")
}

pub fn export_file(id: &str, revision: &str) -> String {
    format!("exports/{id}/{revision}/download")
}
