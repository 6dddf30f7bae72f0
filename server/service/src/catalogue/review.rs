//! What members say of an episode: its name, task, tags, trim and clips, and whether it is approved.

use std::ops::Range;

use anyhow::{Result, ensure};
use shared::api::{Clip, Decision, Episode, EpisodeChange};
use shared::finding::OfServer;

use super::episodes::{self, EpisodeRow, index_words};
use crate::call::Call;
use crate::db::{Parameter, Tx, json, sql, word};
use crate::refusal::{missing, refuse};
use crate::settings::limits;
use crate::text;

pub async fn change(call: Call, change: EpisodeChange) -> Result<Episode> {
    let mut tx = call.db().begin().await?;
    apply(&mut tx, call.id(), change, &call.caller.member()?.name).await?;
    tx.commit().await?;
    episodes::current(&call).await
}

pub async fn apply(tx: &mut Tx, id: &str, change: EpisodeChange, reviewer: &str) -> Result<()> {
    if let Some(collection) = &change.collection {
        tx.lock::<()>("collections", collection).await?.ok_or_else(|| missing("collection"))?;
    }
    let episode: EpisodeRow = tx.lock("episodes", id).await?.ok_or_else(|| missing("episode"))?;
    for (column, value) in columns(change, episode.frame_count(), reviewer)? {
        sql!(format!("UPDATE episodes SET {column} = $2 WHERE id = $1"), id, value).run(&mut *tx).await?;
    }
    index_words(tx, id).await
}

fn columns(
    change: EpisodeChange,
    frame_count: Option<usize>,
    reviewer: &str,
) -> Result<Vec<(&'static str, Parameter)>> {
    let frame_count = || frame_count.ok_or_else(|| refuse(OfServer::NoResult));
    let mut set = Vec::new();
    if let Some(name) = change.name {
        set.push(("name", text::name(&name, "name")?));
    }
    if let Some(collection) = change.collection {
        set.push(("collection_id", collection));
    }
    if let Some(task) = change.task {
        set.push(("task", text::prose(&task, "task")?));
    }
    if let Some(tags) = change.tags {
        set.push(("tags", json(&checked_tags(&tags)?)));
    }
    if let Some(trim) = change.trim {
        ensure_within(&trim, Some(frame_count()?))?;
        let whole = 0..frame_count()?;
        set.push(("trim_json", json(&Some(trim).filter(|trim| *trim != whole))));
    }
    if let Some(clips) = change.clips {
        set.push(("clips", json(&checked_clips(clips, frame_count()?)?)));
    }
    match change.decision {
        Some(Decision::Unreviewed) => set.extend([("reason", String::new()), ("reviewer", String::new())]),
        Some(_) => {
            frame_count()?;
            set.push(("reason", text::prose(&change.reason.unwrap_or_default(), "reason")?));
            set.push(("reviewer", reviewer.into()));
        }
        None => ensure!(change.reason.is_none(), refuse(OfServer::ReasonAlone)),
    }
    set.extend(change.decision.map(|decision| ("decision", word(&decision))));
    Ok(set.into_iter().map(|(column, value)| (column, value.into())).collect())
}

fn checked_tags(tags: &[String]) -> Result<Vec<String>> {
    ensure!(tags.len() <= limits::TAGS, refuse(OfServer::TooManyTags { max: limits::TAGS }));
    let mut tags = tags.iter().map(|tag| text::line(&tag.to_lowercase(), "tag")).collect::<Result<Vec<_>>>()?;
    tags.retain(|tag| !tag.is_empty());
    tags.sort();
    tags.dedup();
    Ok(tags)
}

fn checked_clips(mut clips: Vec<Clip>, frame_count: usize) -> Result<Vec<Clip>> {
    ensure!(clips.len() <= limits::CLIPS, refuse(OfServer::TooManyClips { max: limits::CLIPS }));
    for clip in &mut clips {
        ensure_within(&clip.frames, Some(frame_count))?;
        clip.label = text::line(&clip.label, "label")?;
    }
    clips.sort_by_key(|clip| clip.frames.start);
    Ok(clips)
}

/// `frame_count` is unknown while the first job runs.
pub fn ensure_within(frames: &Range<usize>, frame_count: Option<usize>) -> Result<()> {
    let within = !frames.is_empty() && frames.end <= frame_count.unwrap_or(u32::MAX as usize);
    ensure!(within, refuse(OfServer::NoStretch { frames }));
    Ok(())
}
