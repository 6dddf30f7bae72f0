//! What operators watch.

use anyhow::Result;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::{Registry, Unit};

use crate::call::{Call, Labels};
use crate::db::sql;

/// All but the requests and the disk come from the catalogue, and so cover every worker.
pub async fn scrape(call: Call, (): ()) -> Result<Response> {
    let db = call.db();
    let mut registry = Registry::with_prefix("megovista");
    let requests = call.server.requests.0.clone();
    registry.register_with_unit("request_duration", "Until the answer starts", Unit::Seconds, requests);
    let free = ConstGauge::new(i64::try_from(call.app().scratch.free_bytes()?)?);
    registry.register_with_unit("disk_free", "On the data folder's disk", Unit::Bytes, free);

    let episodes = Family::<Labels, Gauge>::default();
    for (decision, count) in sql!("SELECT decision, COUNT(*) FROM episodes GROUP BY decision").all(db).await? {
        episodes.get_or_create(&vec![("decision", decision)]).set(count);
    }
    registry.register("episodes", "In the catalogue", episodes);

    let open = Family::<Labels, Gauge>::default();
    let by_state = "SELECT kind, CASE WHEN run IS NULL THEN 'waiting' ELSE 'running' END, COUNT(*)
        FROM open_jobs GROUP BY 1, 2";
    for (kind, state, count) in sql!(by_state).all(db).await? {
        open.get_or_create(&vec![("kind", kind), ("state", state)]).set(count);
    }
    registry.register("jobs_open", "Jobs that have not ended", open);

    let ended = Family::<Labels, Counter>::default();
    let by_outcome = sql!("SELECT kind, outcome, COUNT(*) FROM ended_jobs GROUP BY kind, outcome");
    for (kind, outcome, count) in by_outcome.all::<(_, _, i64)>(db).await? {
        ended.get_or_create(&vec![("kind", kind), ("outcome", outcome)]).inc_by(count.try_into()?);
    }
    registry.register("jobs_ended", "Jobs that were done, failed or were cancelled", ended);

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}

pub async fn health(call: Call, (): ()) -> Result<Response> {
    Ok(match sql!("SELECT name FROM settings LIMIT 1").run(call.db()).await {
        Ok(()) => "ok\n".into_response(),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "the catalogue cannot be reached\n").into_response(),
    })
}
