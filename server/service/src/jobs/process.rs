//! The job that reconstructs an episode. Its last result stays until the new one is whole in the store.

use std::path::Path;

use anyhow::Result;
use shared::api::Id;

use super::attempt::{Attempt, PREVIEW};
use crate::catalogue::episodes::{self, Summary};
use crate::child::{INPUT, arguments};
use crate::db::sql;
use crate::intake::submissions;
use crate::refusal::missing;
use crate::store::{Sharing, keys};
use crate::text;

pub async fn run(attempt: &Attempt<'_>, folder: &Path) -> Result<()> {
    let (app, id) = (attempt.app, attempt.subject_id);
    let episode =
        sql!("SELECT * FROM episodes WHERE id = $1", id).first(&app.db).await?.ok_or_else(|| missing("episode"))?;
    let recording = match episode.get::<Option<Id>>("revision")? {
        Some(revision) => {
            let to = folder.join(INPUT).join(text::file_name(&episode.text("name")?));
            app.store.fetch_folder(&episodes::source(app, id, &revision).await?, &to, Sharing::Link).await?;
            arguments![to]
        }
        None => submissions::lay_out(app, &episode.text("source_id")?, folder).await?,
    };
    let out = folder.join("episode");
    let command = arguments!["process", "--json", "--out", out, "--preview", folder.join(PREVIEW)];
    attempt.run_and_follow(folder, [command, recording].concat()).await?;

    let summary = Summary::read(&out)?;
    app.store.put_folder(&keys::revision(id, &attempt.run), &out, Sharing::Link).await?;
    // Publishing lets go of the only other copy of the recording.
    episodes::source(app, id, &attempt.run).await?;
    let mut tx = attempt.end("done").await?;
    summary.publish(&mut tx, id, &attempt.run).await?;
    tx.commit().await
}
