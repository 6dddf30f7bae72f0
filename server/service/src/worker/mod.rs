//! Taking jobs from apalis's queues, and doing them.

mod attempt;
mod check;
mod delivery;
mod export;
mod process;

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use anyhow::Result;
use apalis::prelude::{BackendExt, BoxDynError, WorkerBuilder, WorkerBuilderExt};
use futures::stream::{BoxStream, Stream, StreamExt, TryStreamExt};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::app::App;
use crate::child::Launcher;
use crate::db::{Db, new_id, word};
use crate::jobs::{Blame, Kind, Ticket, hand_back};
use crate::settings::Working;

/// A collector is waiting on each check.
const LOOK_FOR_JOBS: Duration = Duration::from_millis(250);
const CHECKS_AT_ONCE: usize = 2;
const MISSED_HEARTBEATS: u32 = 6;
const RESTART_AFTER: Duration = Duration::from_secs(2);

/// Never ends. Dropping it kills the children of the jobs under way.
pub async fn work(app: &Arc<App>, working: &Working, launcher: Launcher) {
    if working.jobs == 0 {
        return;
    }
    let heartbeat = Duration::from_secs(working.worker_timeout_s) / MISSED_HEARTBEATS;
    let queues = [
        (Kind::Check, CHECKS_AT_ONCE, launcher.urgent()),
        (Kind::Process, working.jobs, launcher.clone()),
        (Kind::Export, 1, launcher),
    ];
    // A worker looks for a job whenever its task wakes, so in one task they would keep each other busy.
    let mut tasks = JoinSet::new();
    for (kind, at_once, launcher) in queues {
        tasks.spawn(supervise(app.clone(), kind, at_once, heartbeat, launcher));
    }
    tasks.join_all().await;
}

/// apalis ends a worker at any error of the database, and wants a new name for the next.
async fn supervise(app: Arc<App>, kind: Kind, at_once: usize, heartbeat: Duration, launcher: Launcher) {
    loop {
        let name = format!("{}-{}", app.scratch.name, new_id());
        let ended = take_jobs(&app, &name, kind, at_once, heartbeat, launcher.clone()).try_collect::<()>().await;
        let error = ended.err().map(|error| format!("{error:#}"));
        tracing::warn!(queue = word(&kind), error, "a worker ended; starting another");
        tokio::time::sleep(RESTART_AFTER).await;
        while hand_back(&app.db, &name, Blame::None).await.is_err() {
            tokio::time::sleep(RESTART_AFTER).await;
        }
    }
}

fn take_jobs(
    app: &Arc<App>,
    name: &str,
    kind: Kind,
    at_once: usize,
    heartbeat: Duration,
    launcher: Launcher,
) -> BoxStream<'static, Result<()>> {
    let shared = Arc::new((app.clone(), launcher, name.to_owned()));
    let handle = move |ticket: Ticket| {
        let shared = shared.clone();
        // In a task of its own, so that nothing it does can hold up the heartbeat.
        let task = tokio::spawn(async move { delivery::take(&shared.0, &shared.1, &shared.2, &ticket).await });
        let task = AbortOnDropHandle::new(task);
        async move { Ok::<(), BoxDynError>(task.await??) }
    };
    macro_rules! run {
        ($backend:ident :: $storage:ident, $pool:expr) => {{
            // One at a time, so that a busy worker holds no job that an idle one could do.
            let config = $backend::Config::default().queue(word(&kind)).batch_size(1);
            let config = config.heartbeat_interval(heartbeat).missed_heartbeats(MISSED_HEARTBEATS as usize);
            let backend = $backend::$storage::<Ticket>::new($pool).with_config(config).poll_with_stream(alarm());
            let worker = WorkerBuilder::new(name).backend(backend).concurrency(at_once).build(handle);
            worker.stream().map(|event| Ok(event.map(drop)?)).boxed()
        }};
    }
    match &app.db {
        Db::Sqlite(pool) => run!(apalis_sqlite::SqliteStorage, pool),
        Db::Postgres(pool) => run!(apalis_postgres::PostgresStorage, pool),
    }
}

/// Wakes a worker to look for jobs. apalis's own interval is not armed again by the poll in which it fires, and the
/// worker can then sleep until its next heartbeat.
fn alarm() -> impl Stream<Item = ()> + Unpin {
    let mut ticks = tokio::time::interval(LOOK_FOR_JOBS);
    futures::stream::poll_fn(move |context| {
        while ticks.poll_tick(context).is_ready() {}
        Poll::Pending
    })
}
