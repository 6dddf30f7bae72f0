//! Calibrations kept for collectors, so that they need send only videos and IMU.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shared::api::{Id, NewRig, StoredRig};
use shared::check::Check;
use shared::file_name::FileName;
use shared::finding::OfServer;

use crate::call::Call;
use crate::child::{INPUT, arguments};
use crate::db::{Json, json, new_id, now_ms, sql};
use crate::refusal::{missing, refuse};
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
        let path = folder.join(FileName::READABLE.of(stem)).with_added_extension(FileName::READABLE.of(extension));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&path, &self.bytes)?;
        Ok(path)
    }
}

pub async fn list(call: Call, (): ()) -> Result<Vec<StoredRig>> {
    let rows: Vec<(Id, String, Json<Check>, i64)> =
        sql!("SELECT id, name, check_json, created_ms FROM rigs ORDER BY created_ms").all(call.db()).await?;
    Ok(rows.into_iter().map(|(id, name, Json(check), created_ms)| StoredRig { id, name, check, created_ms }).collect())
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
    let rig = StoredRig { id: new_id(), name, check, created_ms: now_ms() };
    let insert = "INSERT INTO rigs (id, name, calibration, check_json, created_ms) VALUES ($1, $2, $3, $4, $5)";
    sql!(insert, &rig.id, &rig.name, json(&calibration), json(&rig.check), rig.created_ms).run(call.db()).await?;
    Ok(rig)
}

pub async fn delete(call: Call, (): ()) -> Result<()> {
    let links = "SELECT id FROM access_keys WHERE rig_id = $1 AND (expires_ms IS NULL OR expires_ms > $2)";
    let in_use = sql!(links, call.id(), now_ms()).any(call.db()).await?;
    ensure!(!in_use, refuse(OfServer::RigInUse));
    let deleted = sql!("DELETE FROM rigs WHERE id = $1 RETURNING id", call.id()).first(call.db()).await?;
    deleted.ok_or_else(|| missing("rig"))
}
