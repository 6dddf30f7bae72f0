//! The two programs that run until they are stopped: the server, and a worker.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::accounts::links::sign_in_link;
use crate::app::App;
use crate::call::{Address, Assets, Frames, Server};
use crate::child::Launcher;
use crate::db::sql;
use crate::settings::{Listening, Location, Working};
use crate::{http, janitor, jobs, worker};

const USUAL_PORTS: std::ops::Range<u16> = 8420..8440;
/// For requests under way when the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

/// `threads` is for each child process.
pub async fn serve(
    location: Location,
    listening: Listening,
    working: Working,
    threads: usize,
    assets: Assets,
) -> Result<()> {
    let stopping = when_told_to_stop()?;
    let listener = listen(listening.listen).await?;
    let listening_on = listener.local_addr()?;
    let address = Address::new(listening.public_url, listening_on)?;
    let app = Arc::new(App::open(&location).await?);
    let launcher = Launcher::for_jobs(&working, threads)?;
    let remember =
        "INSERT INTO settings (name, value) VALUES ('origin', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
    sql!(remember, address.origin()).run(&app.db).await?;
    tracing::info!(address = %listening_on, data = %location.data.display(), "listening");
    let mut greeting =
        format!("Open this link to sign in:\n\n  {}\n\n", sign_in_link(&app.db, &address.origin()).await?);
    if address.is_loopback() {
        let port = listening_on.port();
        greeting +=
            &format!("It opens on this computer only. To serve the local network, add --listen 0.0.0.0:{port}\n");
    }
    // That nobody reads it is no reason not to serve.
    let _ = std::io::stdout().write_all(greeting.as_bytes());

    let frames = Arc::new(Frames::default());
    let router = http::router(Arc::new(Server {
        app: app.clone(),
        address,
        assets,
        launcher: launcher.for_requests(),
        frames: frames.clone(),
        max_upload_bytes: listening.max_upload_gb.saturating_mul(1_000_000_000),
        requests: Default::default(),
        stopping: stopping.clone(),
    }));
    // An answer's head and body go out apart, and the body must not wait for the head's acknowledgement.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let serving = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(stopping.clone().cancelled_owned());
    let serving = async {
        tokio::select! {
            served = serving => Ok(served?),
            () = async { stopping.cancelled().await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    };
    tokio::try_join!(serving, in_the_background(&app, &working, launcher, &frames, &stopping)).map(drop)
}

pub async fn work(location: Location, working: Working, threads: usize) -> Result<()> {
    anyhow::ensure!(working.jobs > 0, "a worker with --jobs 0 would do nothing");
    let stopping = when_told_to_stop()?;
    let app = Arc::new(App::open_existing(&location).await?);
    tracing::info!(worker = app.scratch.name, "waiting for jobs");
    in_the_background(&app, &working, Launcher::for_jobs(&working, threads)?, &Frames::default(), &stopping).await
}

async fn in_the_background(
    app: &Arc<App>,
    working: &Working,
    launcher: Launcher,
    frames: &Frames,
    stopping: &CancellationToken,
) -> Result<()> {
    let both = futures::future::join(worker::work(app, working, launcher), janitor::run(app, frames));
    stopping.run_until_cancelled(both).await;
    tracing::info!("stopping");
    jobs::hand_back(&app.db, &app.scratch.name, jobs::Blame::None).await
}

async fn listen(chosen: Option<SocketAddr>) -> Result<TcpListener> {
    let usual = USUAL_PORTS.chain([0]).map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let candidates = chosen.map_or_else(|| usual.collect(), |address| vec![address]);
    let listener = TcpListener::bind(&*candidates).await;
    listener.with_context(|| format!("cannot listen on {}; choose another address with --listen", candidates[0]))
}

fn when_told_to_stop() -> Result<CancellationToken> {
    let stopping = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let mut signals = signal(kind)?;
        let stopping = stopping.clone();
        tokio::spawn(async move {
            signals.recv().await;
            stopping.cancel();
        });
    }
    Ok(stopping)
}
