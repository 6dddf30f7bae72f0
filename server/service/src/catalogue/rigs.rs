//! Calibrations kept for collectors, so that they need send only videos and IMU.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shared::api::{NewRig, StoredRig};

use crate::child::{INPUT, arguments};
use crate::db::{Row, json, new_id, now_ms, sql};
use crate::http::Call;
use crate::refusal::{conflict, missing};
use crate::text;

#[derive(Serialize, Deserialize)]
pub struct Calibration {
    file_name: String,
    bytes: Vec<u8>,
}

impl Calibration {
    pub fn write_into(&self, folder: &Path) -> Result<PathBuf> {
        // Cutting a long name short must leave its extension.
        let (stem, extension) = self.file_name.rsplit_once('.').unwrap_or((&self.file_name, "txt"));
        let path = folder.join(text::file_name(stem)).with_added_extension(text::file_name(extension));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&path, &self.bytes)?;
        Ok(path)
    }
}

fn from_row(row: &Row) -> Result<StoredRig> {
    let (check, created_ms) = (row.json("check_json")?, row.get("created_ms")?);
    Ok(StoredRig { id: row.text("id")?, name: row.text("name")?, check, created_ms })
}

pub async fn list(call: Call, (): ()) -> Result<Vec<StoredRig>> {
    sql!("SELECT * FROM rigs ORDER BY created_ms").all(call.db()).await?.iter().map(from_row).collect()
}

pub async fn store(call: Call, new: NewRig) -> Result<StoredRig> {
    let name = text::name(&new.name, "name")?;
    let calibration = Calibration { file_name: text::name(&new.file_name, "file's name")?, bytes: new.calibration };
    let work = call.app().scratch.folder()?;
    let file = calibration.write_into(&work.path().join(INPUT))?;
    let check = call.server.launcher.check(call.app(), work.path(), arguments![file]).await?;
    if let Some(refusal) = check.refusal() {
        bail!(refusal.clone());
    }
    let insert =
        "INSERT INTO rigs (id, name, calibration, check_json, created_ms) VALUES ($1, $2, $3, $4, $5) RETURNING *";
    from_row(&sql!(insert, new_id(), name, json(&calibration), json(&check), now_ms()).one(call.db()).await?)
}

pub async fn delete(call: Call, (): ()) -> Result<()> {
    let links = "SELECT id FROM access_keys WHERE rig_id = $1 AND (expires_ms IS NULL OR expires_ms > $2)";
    let unused = sql!(links, call.id(), now_ms()).first(call.db()).await?.is_none();
    ensure!(unused, conflict("rig-in-use", "An upload link names this rig.", "Revoke that link first."));
    let deleted = sql!("DELETE FROM rigs WHERE id = $1 RETURNING id", call.id()).first(call.db()).await?;
    deleted.map(drop).ok_or_else(|| missing("rig"))
}
