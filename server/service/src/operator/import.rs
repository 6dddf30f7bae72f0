//! Adding episodes that `megovista process` made elsewhere.

use std::path::Path;

use anyhow::Result;
use shared::api::{EpisodeChange, Id};
use shared::episode::{Review, files};

use crate::app::App;
use crate::catalogue::episodes::{NewEpisode, Summary, read_json};
use crate::catalogue::{collections, review};
use crate::db::new_id;
use crate::settings::Location;
use crate::store::{Sharing, files_under, keys};
use crate::text;

pub struct Importer {
    app: App,
    collection_id: Id,
}

impl Importer {
    /// A collection of that name is made if there is none.
    pub async fn new(location: &Location, collection: Option<&str>) -> Result<Self> {
        let app = App::open(location).await?;
        let collection_id = match collection {
            Some(name) => collections::named(&app.db, name).await?,
            None => collections::default(&app.db).await?,
        };
        Ok(Self { app, collection_id })
    }

    /// Copies the folder, which stays as it is.
    pub async fn import(&self, folder: &Path) -> Result<Id> {
        let id = new_id();
        let added = self.add(&id, folder).await;
        if added.is_err() {
            self.app.store.delete_folder(&keys::episode(&id)).await?;
        }
        added.map(|()| id)
    }

    async fn add(&self, id: &str, folder: &Path) -> Result<()> {
        let summary = Summary::read(folder)?;
        let revision = new_id();
        let store = &self.app.store;
        let review_file = folder.join(files::REVIEW);
        let review: Review = if review_file.exists() { read_json(&review_file)? } else { Review::default() };
        // From here on the catalogue holds the review.
        for name in files_under(folder).await?.iter().filter(|name| *name != files::REVIEW) {
            self.app.ensure_room(folder.join(name).metadata()?.len())?;
            store.put(&format!("{}/{name}", keys::revision(id, &revision)), &folder.join(name), Sharing::Copy).await?;
        }
        let name = &text::name(if review.name.is_empty() { &summary.manifest.name } else { &review.name }, "name")?;
        let mut tx = self.app.db.begin().await?;
        NewEpisode { id, collection_id: &self.collection_id, name, collector: "", task: "", duration_s: 0.0 }
            .add(&mut tx)
            .await?;
        summary.publish(&mut tx, id, &revision).await?;
        let Review { task, decision, trim, clips, .. } = review;
        let change = EpisodeChange {
            task: Some(task),
            decision: Some(decision),
            trim,
            clips: Some(clips),
            ..Default::default()
        };
        review::apply(&mut tx, id, change, "").await?;
        tx.commit().await
    }
}
