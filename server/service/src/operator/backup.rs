//! A backup is a folder: the catalogue's rows as lines of JSON, and the files that they name. It is the same
//! for SQLite and PostgreSQL, and for a folder and S3, so restoring also moves a server from one to the other.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use shared::api::Id;
use sqlx::{Column, FromRow, Row, ValueRef};

use crate::app::App;
use crate::catalogue::episodes::read_json;
use crate::db::{Parameter, SCHEMA_VERSION, Target, Tx, Word, json, sql};
use crate::intake::uploads::{self, UploadRow};
use crate::jobs::Ticket;
use crate::settings::Location;
use crate::store::{self, Sharing, keys};

const CONTENTS: &str = "backup.json";
const ROWS: &str = "catalogue.jsonl";
const FILES: &str = "files";
/// Of a server on which episodes keep being replaced and deleted while they are copied.
const PASSES: usize = 20;

/// Each table after those that it refers to. Exports and unfinished uploads are left out: both can be had again.
const TABLES: [(&str, &str); 11] = [
    ("settings", "TRUE"),
    ("members", "TRUE"),
    ("collections", "TRUE"),
    ("rigs", "TRUE"),
    ("episodes", "TRUE"),
    ("comments", "TRUE"),
    ("access_keys", "TRUE"),
    ("submissions", "state <> 'receiving'"),
    ("uploads", HELD_UPLOADS),
    ("open_jobs", "kind <> 'export'"),
    ("ended_jobs", "TRUE"),
];
const HELD_UPLOADS: &str = "submission_id IN (SELECT id FROM submissions WHERE state IN ('checking', 'stalled')
    UNION SELECT source_id FROM episodes WHERE source_id IS NOT NULL)";

#[derive(Serialize, Deserialize)]
struct Contents {
    schema_version: i64,
    stored: BTreeSet<Stored>,
}

/// Something in the store that never changes for as long as the catalogue names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    Folder(String),
    Upload(String, u64),
}

impl Stored {
    fn key(&self) -> &str {
        let (Self::Folder(key) | Self::Upload(key, _)) = self;
        key
    }
}

/// A row of any table and any version of the schema: its columns by name, but for those that are NULL.
#[derive(Serialize, Deserialize)]
struct Cells(Map<String, Value>);

macro_rules! cells_from {
    ($($row:ty),*) => {$(
        impl FromRow<'_, $row> for Cells {
            fn from_row(row: &$row) -> sqlx::Result<Self> {
                let mut cells = Map::new();
                for (index, column) in row.columns().iter().enumerate() {
                    if !row.try_get_raw(index)?.is_null() {
                        let value = row.try_get::<i64, _>(index).map(Value::from);
                        let value = value.or_else(|_| row.try_get::<f64, _>(index).map(Value::from));
                        let value = value.or_else(|_| row.try_get::<String, _>(index).map(Value::from));
                        cells.insert(column.name().into(), value?);
                    }
                }
                Ok(Self(cells))
            }
        }
    )*};
}
cells_from!(sqlx::sqlite::SqliteRow, sqlx::postgres::PgRow);

async fn stored(tx: &mut Tx) -> Result<BTreeSet<Stored>> {
    let mut all = BTreeSet::new();
    let results = sql!("SELECT id, revision FROM episodes WHERE revision IS NOT NULL");
    for (id, revision) in results.all::<(Id, Id)>(&mut *tx).await? {
        all.insert(Stored::Folder(keys::revision(&id, &revision)));
    }
    for row in sql!(format!("SELECT * FROM uploads WHERE {HELD_UPLOADS}")).all::<UploadRow>(tx).await? {
        all.insert(Stored::Upload(keys::upload(&row.submission_id, &row.id), row.size));
    }
    Ok(all)
}

/// Gives the number of episodes with a result.
pub async fn back_up(location: &Location, out: &Path) -> Result<usize> {
    ensure!(!out.exists(), "{} exists already; name a new folder", out.display());
    let app = App::open_existing(location).await?;
    let out = std::path::absolute(out)?;
    let parent = out.parent().context("a backup needs a folder to be in")?;
    std::fs::create_dir_all(parent)?;
    let aside = tempfile::Builder::new().prefix(".unfinished-backup-").tempdir_in(parent)?;
    let stored = copy_until_settled(&app, aside.path()).await?;
    let episodes = stored.iter().filter(|each| matches!(each, Stored::Folder(_))).count();
    std::fs::write(aside.path().join(CONTENTS), json(&Contents { schema_version: SCHEMA_VERSION, stored }))?;
    rustix::fs::syncfs(File::open(aside.path())?)?;
    std::fs::rename(aside.keep(), &out)?;
    store::sync(&out)?;
    Ok(episodes)
}

/// Whatever the catalogue names both before and after it is copied was whole all along. Once that holds for
/// everything that it names, the rows of that same moment complete the backup.
async fn copy_until_settled(app: &App, to: &Path) -> Result<BTreeSet<Stored>> {
    let mut copied = BTreeSet::new();
    let mut faults = Vec::<(Stored, anyhow::Error)>::new();
    for _ in 0..PASSES {
        let mut snapshot = app.db.snapshot().await?;
        let named = stored(&mut snapshot).await?;
        if let Some((_, fault)) = faults.drain(..).find(|(each, _)| named.contains(each)) {
            return Err(fault);
        }
        for gone in copied.difference(&named) {
            let path = to.join(FILES).join(Stored::key(gone));
            // It is absent if it went before its turn came.
            let _ = std::fs::remove_dir_all(&path).or_else(|_| std::fs::remove_file(&path));
        }
        if named.is_subset(&copied) {
            return write_rows(&mut snapshot, &to.join(ROWS)).await.map(|()| named);
        }
        drop(snapshot);
        for each in named.difference(&copied) {
            let path = to.join(FILES).join(each.key());
            let fetched = match each {
                Stored::Folder(key) => app.store.fetch_folder(key, &path, Sharing::Copy).await,
                Stored::Upload(key, size) => uploads::fetch(app, key, *size, &path, Sharing::Copy).await,
            };
            let fetched = fetched.and_then(|()| Ok(path.metadata().map(drop)?));
            faults.extend(
                fetched.with_context(|| format!("cannot copy {}", each.key())).err().map(|fault| (each.clone(), fault)),
            );
        }
        copied = named;
    }
    bail!("the server changes faster than it can be copied; try again when it is quieter")
}

async fn write_rows(snapshot: &mut Tx, to: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(to)?);
    for (table, kept) in TABLES {
        for row in sql!(format!("SELECT * FROM {table} WHERE {kept}")).all::<Cells>(&mut *snapshot).await? {
            writeln!(file, "{}", json(&(table, row)))?;
        }
    }
    Ok(file.flush()?)
}

/// Only into a catalogue that holds nothing. The rows go in last, at once, so a restore that fails can be run again.
pub async fn restore(location: &Location, backup: &Path) -> Result<()> {
    let contents: Contents =
        read_json(&backup.join(CONTENTS)).with_context(|| format!("{} is not a backup", backup.display()))?;
    ensure!(contents.schema_version <= SCHEMA_VERSION, "a later version of megovista made this backup");
    let app = App::connect(location).await?;
    let in_use = sql!("SELECT id FROM members").any(&app.db).await.unwrap_or(false);
    ensure!(!in_use, "a server has used this catalogue; restore into a new folder or an empty database");
    app.db.migrate(contents.schema_version).await?;
    for each in &contents.stored {
        ensure!(crate::text::is_inner_path(each.key()), "the backup is damaged: it names {}", each.key());
        let path = backup.join(FILES).join(each.key());
        let put = match each {
            Stored::Folder(key) => app.store.put_folder(key, &path, Sharing::Copy).await,
            Stored::Upload(key, _) => app.store.put_parts(key, &path, Sharing::Copy).await,
        };
        put.with_context(|| format!("cannot restore {}", path.display()))?;
    }
    let mut tx = app.db.begin().await?;
    for line in BufReader::new(File::open(backup.join(ROWS))?).lines() {
        let (table, row): (String, Cells) =
            serde_json::from_str(&line?).with_context(|| format!("{ROWS} is damaged"))?;
        insert(&table, row, (&mut tx).into()).await?;
    }
    let waiting =
        "UPDATE open_jobs SET attempts = 0, run = NULL, worker = NULL, fraction = NULL RETURNING id, kind, subject_id";
    for (id, Word(kind), subject_id) in sql!(waiting).all(&mut tx).await? {
        Ticket { id, kind, subject_id }.push(&mut tx).await?;
    }
    tx.commit().await?;
    app.db.migrate(SCHEMA_VERSION).await
}

async fn insert(table: &str, row: Cells, target: Target<'_>) -> Result<()> {
    let columns: Vec<&str> = row.0.keys().map(String::as_str).collect();
    let plain = |name: &&str| name.chars().all(|character| character.is_ascii_lowercase() || character == '_');
    ensure!(plain(&table) && columns.iter().all(plain), "{ROWS} is damaged");
    let mut query = sql!("");
    let values = query.place_all(row.0.values().map(|value| match value {
        Value::Number(number) if number.is_f64() => Parameter::Real(number.as_f64()),
        Value::Number(number) => Parameter::Integer(number.as_i64()),
        other => other.as_str().into(),
    }));
    query.reading(format!("INSERT INTO {table} ({}) VALUES ({values})", columns.join(", "))).run(target).await
}
