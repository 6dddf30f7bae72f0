//! What goes out, and under which names.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use episode::Episode;
use shared::file_name::FileName;
use shared::finding::{Finding, OfEpisodes};

use crate::Request;

/// A stretch of one episode that lies in one world.
pub struct Part {
    pub folder: PathBuf,
    /// The episode's.
    pub name: String,
    /// For files; no two parts share one, in any letter case.
    pub stem: String,
    pub task: String,
    pub frames: Range<usize>,
    pub segment: u16,
}

/// Also gives notes on what was left out or split.
pub fn parts(request: &Request) -> Result<(Vec<Part>, Vec<Finding>), Finding> {
    let mut parts = Vec::new();
    let mut notes = Vec::new();
    let mut stems = BTreeSet::new();
    for folder in &request.episodes {
        let episode = Episode::open(folder)?;
        let mut review = episode.review()?;
        if review.task.trim().is_empty() {
            review.task = request.task.clone().unwrap_or_default();
        }
        let name = if review.name.is_empty() { &episode.manifest.name } else { &review.name };
        let clips = review.kept_clips(episode.manifest.frame_count);
        if clips.is_empty() {
            notes.push(OfEpisodes::LeftOut { folder }.finding());
        }
        for clip in clips {
            let worlds = worlds(&episode, clip.frames.clone())?;
            match worlds.len() {
                0 => notes.push(OfEpisodes::FramesLeftOut { folder, frames: &clip.frames }.into()),
                1 => {}
                clips => notes.push(OfEpisodes::Split { folder, frames: &clip.frames, clips }.into()),
            }
            for (frames, segment) in worlds {
                let whole = frames.len() == episode.manifest.frame_count;
                let span = if whole { String::new() } else { format!("-{:06}-{:06}", frames.start, frames.end - 1) };
                let stem = unused(&mut stems, &(FileName::PLAIN.of(name) + &span));
                let folder = folder.clone();
                let name = name.clone();
                let task = clip.label.clone();
                parts.push(Part { folder, name, stem, task, frames, segment });
            }
        }
    }
    if parts.is_empty() {
        return Err(OfEpisodes::NothingToExport { notes: &notes }.into());
    }
    Ok((parts, notes))
}

/// Cuts `frames` wherever the head turns up in another segment.
fn worlds(episode: &Episode, frames: Range<usize>) -> Result<Vec<(Range<usize>, u16)>, Finding> {
    let mut worlds: Vec<(Range<usize>, u16)> = Vec::new();
    for (index, frame) in frames.clone().zip(episode.frames(frames.clone())) {
        let Some(head) = frame?.head else { continue };
        match worlds.last_mut() {
            None => worlds.push((frames.clone(), head.segment)),
            Some((_, segment)) if *segment == head.segment => {}
            Some((before, _)) => {
                before.end = index;
                worlds.push((index..frames.end, head.segment));
            }
        }
    }
    Ok(worlds)
}

fn unused(taken: &mut BTreeSet<String>, wanted: &str) -> String {
    let mut stem = wanted.to_owned();
    let mut count = 1;
    while !taken.insert(stem.to_lowercase()) {
        count += 1;
        stem = format!("{wanted}-{count}");
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_plain_file_name_of_its_own() {
        let mut taken = BTreeSet::new();
        let stems = ["../../etc/passwd", "Tea", "tea", "--", "泡茶 1"]
            .map(|name| unused(&mut taken, &FileName::PLAIN.of(name)));
        assert_eq!(stems, ["etc-passwd", "Tea", "tea-2", "episode", "泡茶-1"]);
    }
}
