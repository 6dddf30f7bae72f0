//! Text that people type, checked before it is kept or used as a name on disk.

use anyhow::{Result, ensure};
use shared::finding::OfServer;

use crate::refusal::refuse;
use crate::settings::limits;

/// One line, which may be empty.
pub fn line(text: &str, what: &str) -> Result<String> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    checked(&text, what, limits::NAME_CHARACTERS)
}

pub fn name(text: &str, what: &str) -> Result<String> {
    required(line(text, what)?, what)
}

/// Any number of lines, or none.
pub fn prose(text: &str, what: &str) -> Result<String> {
    checked(text.trim(), what, limits::PROSE_CHARACTERS)
}

pub fn required(text: String, what: &str) -> Result<String> {
    ensure!(!text.is_empty(), refuse(OfServer::EmptyText { what }));
    Ok(text)
}

fn checked(text: &str, what: &str, max_characters: usize) -> Result<String> {
    ensure!(text.chars().count() <= max_characters, refuse(OfServer::LongText { what, max_characters }));
    Ok(text.chars().filter(|character| !character.is_control() || character.is_whitespace()).collect())
}

/// Whether `path` names something inside a folder, in a form that every store takes.
pub fn is_inner_path(path: &str) -> bool {
    let plain = |part: &str| !matches!(part, "" | "." | "..") && part.len() <= 255;
    path.len() <= 1024 && !path.contains(char::is_control) && path.split('/').all(plain)
}

#[cfg(test)]
mod tests {
    use shared::file_name::FileName;

    use super::*;

    #[test]
    fn no_name_or_path_leads_out_of_its_folder() {
        let file_name = |name: &str| FileName::READABLE.of(name);
        for path in ["", "/etc/passwd", "../a", "a/../../b", "a//b", "a/", "./a", "a\0b", "a\nb"] {
            assert!(!is_inner_path(path), "{path:?}");
            assert!(is_inner_path(&file_name(path)) && !file_name(path).contains('/'), "{path:?}");
        }
        assert!(is_inner_path("mav0/cam0/données..png"));
        assert_eq!(file_name("--küche: take 2"), "küche_ take 2");
        assert!(file_name(&"𝒜".repeat(200)).len() < 240);
    }
}
