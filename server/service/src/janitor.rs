//! Removes what has expired, and what a crash left behind.

use std::time::Duration;

use anyhow::Result;
use shared::api::Id;

use crate::app::App;
use crate::call::Frames;
use crate::db::{milliseconds, now_ms, sql};
use crate::settings::limits;
use crate::{jobs, trash};

const ROUND: Duration = Duration::from_secs(60);

pub async fn run(app: &App, frames: &Frames) {
    loop {
        if let Err(error) = round(app, frames).await {
            tracing::warn!(error = format!("{error:#}"), "could not tidy up");
        }
        tokio::time::sleep(ROUND).await;
    }
}

async fn round(app: &App, frames: &Frames) -> Result<()> {
    let db = &app.db;
    let ago = |age: Duration| now_ms() - milliseconds(age);
    for dead in app.scratch.clear_up_after_the_dead()? {
        jobs::hand_back(db, &dead, jobs::Blame::Job).await?;
    }
    frames.forget_stale(db).await?;
    sql!("DELETE FROM access_keys WHERE expires_ms < $1", now_ms()).run(db).await?;
    sql!("DELETE FROM sign_in_attempts WHERE at_ms < $1", ago(limits::SIGN_IN_WINDOW)).run(db).await?;
    sql!(format!("DELETE FROM {} WHERE status = 'Done'", db.queue_table("jobs"))).run(db).await?;

    let mut tx = db.begin().await?;
    let abandoned = "SELECT id FROM submissions WHERE state IN ('receiving', 'refused', 'stalled') AND touched_ms < $1";
    for (id,) in sql!(abandoned, ago(limits::UNFINISHED_UPLOAD)).all::<(Id,)>(&mut tx).await? {
        trash::remove_submission(&mut tx, &id).await?;
    }
    let old = "SELECT id FROM exports WHERE ended_ms < $1";
    for (id,) in sql!(old, ago(limits::EXPORT)).all::<(Id,)>(&mut tx).await? {
        trash::remove_export(&mut tx, &id).await?;
    }
    tx.commit().await?;
    app.empty_trash().await
}
