//! The job that turns episodes into one file to download.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shared::episode::files;
use shared::file_name::FileName;
use zip::write::SimpleFileOptions;

use super::attempt::Attempt;
use crate::catalogue::episodes::EpisodeRow;
use crate::child::{INPUT, arguments};
use crate::db::{json, now_ms, sql};
use crate::store::{Sharing, files_under, keys};

pub async fn run(attempt: &Attempt<'_>, folder: &Path) -> Result<()> {
    let app = attempt.app;
    let id = attempt.subject_id;
    let (format, name): (String, String) =
        sql!("SELECT format, name FROM exports WHERE id = $1", id).one(&app.db).await?;
    let out = folder.join("export");
    let episodes = gather(attempt, folder).await?.into_iter().map(PathBuf::into_os_string).collect();
    attempt
        .run_and_follow(folder, [arguments!["export", "--json", "--format", format, "--out", out], episodes].concat())
        .await?;

    let (file, name) = match files_under(&out).await? {
        names if names.len() == 1 => (out.join(&names[0]), names[0].rsplit('/').next().unwrap_or_default().into()),
        names => {
            let stem = format!("{}-{format}", FileName::READABLE.of(&name));
            let zip = folder.join("export.zip");
            let name = format!("{stem}.zip");
            (tokio::task::spawn_blocking(move || pack(&out, &names, &stem, &zip).map(|()| zip)).await??, name)
        }
    };
    app.store.put(&keys::export_file(id, &attempt.run), &file, Sharing::Link).await?;
    let mut tx = attempt.end("done").await?;
    let ready = "UPDATE exports SET revision = $2, file_name = $3, size = $4, ended_ms = $5 WHERE id = $1";
    sql!(ready, id, &attempt.run, name, file.metadata()?.len(), now_ms()).run(&mut tx).await?;
    tx.commit().await
}

/// Each episode's folder with its review as it is now, by a path short enough for thousands on one command line.
async fn gather(attempt: &Attempt<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    let app = attempt.app;
    let chosen = "SELECT e.* FROM episodes e JOIN exported_episodes ON episode_id = e.id WHERE export_id = $1
        ORDER BY e.created_ms, e.id";
    let mut paths = Vec::new();
    for episode in sql!(chosen, attempt.subject_id).all::<EpisodeRow>(&app.db).await? {
        let id = &episode.id;
        let revision = episode.revision.as_ref().context("an exported episode has no result")?;
        let path = Path::new(INPUT).join(id);
        app.store.fetch_folder(&keys::revision(id, revision), &folder.join(&path), Sharing::Link).await?;
        let same = sql!("SELECT id FROM episodes WHERE id = $1 AND revision = $2", id, revision).any(&app.db).await?;
        ensure!(same, "an episode was replaced while it was being fetched");
        std::fs::write(folder.join(&path).join(files::REVIEW), json(&episode.review()))?;
        paths.push(path);
    }
    Ok(paths)
}

/// Stored, not deflated: most of it is video. Each file goes once it is packed, so that the disk holds one copy.
fn pack(from: &Path, names: &[String], top_folder: &str, to: &Path) -> Result<()> {
    let mut zip = zip::ZipWriter::new(BufWriter::with_capacity(1 << 20, File::create(to)?));
    for name in names {
        let mut file = File::open(from.join(name))?;
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(format!("{top_folder}/{name}"), options.large_file(file.metadata()?.len() >= u32::MAX.into()))?;
        std::io::copy(&mut file, &mut zip)?;
        std::fs::remove_file(from.join(name))?;
    }
    Ok(zip.finish()?.flush()?)
}
