//! A submission: the files of one recording, from when they are named until they are an episode.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use shared::api::{Grant, Id, NewFile, NewSubmission, OpenSubmission, Submission, UNNAMED, Upload};
use shared::file_name::FileName;
use shared::finding::{Code, Finding, OfServer};

use super::uploads::{self, UploadRow};
use super::{State, SubmissionRow, status};
use crate::access::keys::hash;
use crate::app::App;
use crate::call::Call;
use crate::catalogue::collections;
use crate::catalogue::rigs::Calibration;
use crate::child::{INPUT, arguments};
use crate::db::{Json, Tx, json, new_id, now_ms, sql};
use crate::refusal::{missing, refuse};
use crate::settings::limits;
use crate::store::{Sharing, keys};
use crate::{jobs, text, trash};

/// Where a submission goes, and in whose name.
struct Destination {
    sender_id: Id,
    collection_id: Id,
    /// A [`Calibration`] as JSON.
    calibration: Option<String>,
}

async fn destination(call: &Call, new: &NewSubmission) -> Result<Destination> {
    let (sender_id, collection, rig) = match status::sender(call, new.link.as_deref())? {
        (id, Some(Grant::Upload { collection, rig })) => (id, Some(collection), rig),
        (id, _) => (id, new.collection.as_ref(), &new.rig),
    };
    let collection_id = match collection {
        Some(id) => id.clone(),
        None => collections::default(call.db()).await?,
    };
    let mut calibration = None;
    if let Some(rig) = rig {
        let rig = sql!("SELECT calibration FROM rigs WHERE id = $1", rig).first(call.db()).await?;
        (calibration,) = rig.ok_or_else(|| missing("rig"))?;
    }
    Ok(Destination { sender_id: sender_id.clone(), collection_id, calibration })
}

/// Their size in all.
fn checked_files(files: &[NewFile], max_bytes: u64) -> Result<u64> {
    ensure!(!files.is_empty(), refuse(OfServer::NoFiles));
    ensure!(files.len() <= limits::FILES, refuse(OfServer::TooManyFiles { max: limits::FILES }));
    let folders: HashSet<&str> =
        files.iter().flat_map(|file| file.path.match_indices('/').map(|(at, _)| &file.path[..at])).collect();
    let mut paths = HashSet::new();
    for NewFile { path, .. } in files {
        ensure!(text::is_inner_path(path), refuse(OfServer::BadPath { path }));
        let alone = paths.insert(path) && !folders.contains(path.as_str());
        ensure!(alone, refuse(OfServer::RepeatedPath { path }));
    }
    let size = files.iter().fold(0, |size: u64, file| size.saturating_add(file.size));
    ensure!(size <= max_bytes, refuse(OfServer::LargeRecording { max_gb: max_bytes / 1_000_000_000 }));
    Ok(size)
}

pub async fn submit(call: Call, new: NewSubmission) -> Result<OpenSubmission> {
    open(&call, new, true).await
}

pub async fn open(call: &Call, new: NewSubmission, may_resume: bool) -> Result<OpenSubmission> {
    let task = text::prose(&new.task, "task")?;
    let name = [&new.name, &task].into_iter().find(|name| !name.trim().is_empty()).map_or(UNNAMED, String::as_str);
    let name = text::line(&name.chars().take(limits::NAME_CHARACTERS).collect::<String>(), "name")?;
    let collector = text::line(&new.collector, "name")?;
    let size = checked_files(&new.files, call.server.max_upload_bytes)?;
    let to = destination(call, &new).await?;
    // In order of path, which is also the order of their ids, however a client happens to list them.
    let mut files: Vec<&NewFile> = new.files.iter().collect();
    files.sort_by_key(|file| &file.path);
    let resume_hash = if may_resume { hash(&json(&(&to.collection_id, &to.calibration, &files))) } else { new_id() };

    let mut tx = call.db().begin().await?;
    tx.lock::<()>("collections", &to.collection_id).await?.ok_or_else(|| missing("collection"))?;
    let stalled = "SELECT id, failure FROM submissions WHERE sender_id = $1 AND resume_hash = $2 AND state = 'stalled'";
    for (id, Json(failure)) in sql!(stalled, &to.sender_id, &resume_hash).all::<(Id, Json<Finding>)>(&mut tx).await? {
        // Damaged bytes may have caused it, so a sound copy must travel whole.
        if failure.code == Code::Crashed {
            trash::remove_submission(&mut tx, &id).await?;
        }
    }
    let resume = "UPDATE submissions SET name = $3, collector = $4, task = $5
        WHERE sender_id = $1 AND resume_hash = $2 AND state IN ('receiving', 'checking', 'stalled') RETURNING *";
    let submission: SubmissionRow = match sql!(resume, &to.sender_id, &resume_hash, &name, &collector, &task)
        .first(&mut tx)
        .await?
    {
        Some(unfinished) => unfinished,
        None => {
            call.app().ensure_room(size)?;
            ensure_few_unfinished(&mut tx, &to.sender_id).await?;
            let insert = "INSERT INTO submissions (id, sender_id, collection_id, calibration, name, collector, task, resume_hash,
                size, state, created_ms, touched_ms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'receiving', $10, $10) RETURNING *";
            let id = new_id();
            let Destination { sender_id, collection_id, calibration } = to;
            let insert = sql!(
                insert,
                &id,
                sender_id,
                collection_id,
                calibration,
                name,
                collector,
                task,
                resume_hash,
                size,
                now_ms()
            );
            let submission = insert.one(&mut tx).await?;
            uploads::add(&mut tx, &id, &files).await?;
            submission
        }
    };
    uploads::check_if_whole(&mut tx, &submission).await?;
    let id = submission.id;
    let rows: Vec<UploadRow> =
        sql!("SELECT * FROM uploads WHERE submission_id = $1 ORDER BY id", &id).all(&mut tx).await?;
    tx.commit().await?;
    let upload = |file: &NewFile| {
        let row = rows.get(files.partition_point(|other| other.path < file.path)).context("an upload is missing")?;
        Ok(Upload { id: row.id.clone(), offset: row.stored })
    };
    Ok(OpenSubmission { id, uploads: new.files.iter().map(upload).collect::<Result<_>>()? })
}

async fn ensure_few_unfinished(tx: &mut Tx, sender_id: &str) -> Result<()> {
    let count = sql!("SELECT COUNT(*) FROM submissions WHERE sender_id = $1 AND state = 'receiving'", sender_id);
    let few = count.one::<(i64,)>(tx).await?.0 < limits::UNFINISHED_SUBMISSIONS;
    ensure!(few, refuse(OfServer::TooManyUnfinished { max: limits::UNFINISHED_SUBMISSIONS }));
    Ok(())
}

pub async fn submit_sample(call: Call, (): ()) -> Result<Submission> {
    let sample = || call.server.assets.sample.files();
    let listed = |file: &include_dir::File| NewFile {
        path: file.path().display().to_string(),
        size: file.contents().len() as u64,
        mark: 0,
    };
    let name = "Sample".into();
    let task = "Try some grips at a workbench".into();
    let opened =
        open(&call, NewSubmission { name, task, files: sample().map(listed).collect(), ..Default::default() }, true)
            .await?;
    for (file, Upload { id, offset }) in sample().zip(opened.uploads) {
        let rest = Bytes::from_static(&file.contents()[usize::try_from(offset)?..]);
        uploads::append(call.app(), &id, offset, rest).await?;
    }
    status::by_id(&call, &opened.id).await
}

pub async fn withdraw(call: Call, (): ()) -> Result<()> {
    withdraw_by_id(&call, call.id()).await
}

pub async fn withdraw_by_id(call: &Call, id: &str) -> Result<()> {
    status::by_id(call, id).await?;
    let mut tx = call.db().begin().await?;
    jobs::cancel(&mut tx, id).await?;
    let submission: SubmissionRow = tx.lock("submissions", id).await?.ok_or_else(|| missing("upload"))?;
    let accepted = submission.state.0 == State::Accepted;
    ensure!(!accepted, refuse(OfServer::Accepted));
    trash::remove_submission(&mut tx, id).await?;
    tx.commit().await?;
    call.app().empty_trash().await
}

/// Lays a submission's files out in a child's folder, and gives the arguments that name them to it.
pub async fn lay_out(app: &App, id: &str, work: &Path) -> Result<Vec<OsString>> {
    let submission: SubmissionRow = sql!("SELECT * FROM submissions WHERE id = $1", id).one(&app.db).await?;
    let files: Vec<UploadRow> = sql!("SELECT * FROM uploads WHERE submission_id = $1", id).all(&app.db).await?;
    let mut folder = work.join(INPUT);
    // A zip or an MCAP alone is the recording.
    let recording = if let [only] = &files[..] {
        folder.join(&only.path)
    } else {
        folder.push(FileName::READABLE.of(&submission.name));
        folder.clone()
    };
    let folder = &folder;
    let fetch = |file: UploadRow| async move {
        uploads::fetch(app, &keys::upload(id, &file.id), file.size, &folder.join(file.path), Sharing::Link).await
    };
    crate::store::each_at_once(files, fetch).await?;
    Ok(match submission.calibration.as_deref().map(serde_json::from_str::<Calibration>).transpose()? {
        Some(calibration) => arguments![recording, "--calibration", calibration.write_into(&work.join("stored rig"))?],
        None => arguments![recording],
    })
}
