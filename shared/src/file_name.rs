//! Any text as one part of a path, on any system that a download may reach.

/// Letters and digits of any script are kept.
pub struct FileName {
    /// At four bytes each, these and what is added to them fit in the usual 255.
    max_characters: usize,
    also_kept: &'static str,
    /// Stands for each other character or, if `merges`, for each run of them between words.
    filler: &'static str,
    merges: bool,
    fallback: &'static str,
}

impl FileName {
    /// For people: it stays as near to the name as it can.
    pub const READABLE: Self =
        Self { max_characters: 56, also_kept: " -_.,()+", filler: "_", merges: false, fallback: "recording" };
    /// For scripts: words joined by hyphens.
    pub const PLAIN: Self = Self { max_characters: 48, also_kept: "_", filler: "-", merges: true, fallback: "episode" };

    pub fn of(&self, name: &str) -> String {
        let short: String = name.chars().take(self.max_characters).collect();
        let pieces = short.split(|each: char| !each.is_alphanumeric() && !self.also_kept.contains(each));
        let pieces: Vec<&str> = pieces.filter(|piece| !(self.merges && piece.is_empty())).collect();
        match pieces.join(self.filler).trim_matches([' ', '.', '-']) {
            "" => self.fallback.into(),
            kept => kept.into(),
        }
    }
}
