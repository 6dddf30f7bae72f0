//! The job that reconstructs an episode. Its last result stays until the new one is whole in the store.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use shared::episode::files;
use shared::file_name::FileName;

use super::attempt::{Attempt, PREVIEW};
use crate::catalogue::episodes::{self, EpisodeRow, Summary};
use crate::child::{INPUT, arguments};
use crate::db::sql;
use crate::intake::submissions;
use crate::refusal::missing;
use crate::store::{Sharing, files_under, keys};

pub async fn run(attempt: &Attempt<'_>, folder: &Path) -> Result<()> {
    let app = attempt.app;
    let id = attempt.subject_id;
    let EpisodeRow { name, revision, source_id, .. } =
        sql!("SELECT * FROM episodes WHERE id = $1", id).first(&app.db).await?.ok_or_else(|| missing("episode"))?;
    let recording = match &revision {
        Some(revision) => {
            let to = folder.join(INPUT).join(FileName::READABLE.of(&name));
            app.store.fetch_folder(&episodes::source(app, id, revision).await?, &to, Sharing::Link).await?;
            arguments![to]
        }
        None => submissions::lay_out(app, &source_id.context("an episode has no recording")?, folder).await?,
    };
    let out = folder.join("episode");
    let command = arguments!["process", "--json", "--link", "--out", out, "--preview", folder.join(PREVIEW)];
    attempt.run_and_follow(folder, [command, recording].concat()).await?;

    let summary = Summary::read(&out)?;
    match &revision {
        None => keep_the_rest(&folder.join(INPUT), &out).await?,
        Some(revision) => {
            let sent = format!("{}/{}", keys::revision(id, revision), files::SENT);
            if app.store.has_folder(&sent).await? {
                app.store.fetch_folder(&sent, &out.join(files::SENT), Sharing::Link).await?;
            }
        }
    }
    app.store.put_folder(&keys::revision(id, &attempt.run), &out, Sharing::Link).await?;
    // Publishing lets go of the only other copy of the recording.
    episodes::source(app, id, &attempt.run).await?;
    let mut tx = attempt.end("done").await?;
    summary.publish(&mut tx, id, &attempt.run).await?;
    tx.commit().await
}

/// Moves each uploaded file that the episode's source is not a link to into the episode, so that no upload is lost.
async fn keep_the_rest(uploaded: &Path, episode: &Path) -> Result<()> {
    let source = episode.join(files::SOURCE);
    let sent = episode.join(files::SENT);
    let inode = |folder: &Path, name: &str| folder.join(name).metadata().map(|about| about.ino());
    let held: HashSet<u64> =
        files_under(&source).await?.iter().map(|name| inode(&source, name)).collect::<Result<_, _>>()?;
    tokio::fs::rename(uploaded, &sent).await?;
    for name in files_under(&sent).await? {
        if held.contains(&inode(&sent, &name)?) {
            tokio::fs::remove_file(sent.join(name)).await?;
        }
    }
    Ok(())
}
