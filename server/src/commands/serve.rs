use include_dir::{Dir, include_dir};
use service::{Assets, Listening, Location, Working};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../dist");
static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../static/sample");

/// Serve the pages and the API, process what is uploaded, and print the link that signs you in
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  megovista serve\n  megovista serve --data /srv/megovista --listen 0.0.0.0:8420\n  \
    megovista serve --public-url https://hands.example.org"
)]
pub struct Serve {
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    worker: Worker,
}

/// Take jobs from the queue of a server, on this machine or another
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  megovista worker --database postgres://megovista@db/megovista --store s3://recordings"
)]
pub struct Worker {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    working: Working,
    /// With `debug`, every request is logged
    #[arg(long, env = "MEGOVISTA_LOG", value_name = "LEVEL", default_value = "info")]
    log: Level,
    /// Log one JSON object a line
    #[arg(long, env = "MEGOVISTA_LOG_JSON")]
    log_json: bool,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        self.worker.start_log();
        let Worker { location, working, .. } = self.worker;
        let assets = Assets { page: &PAGE, sample: &SAMPLE };
        service::block_on(service::serve(location, self.listening, working, rayon::current_num_threads(), assets))
    }
}

impl Worker {
    pub fn run(self) -> anyhow::Result<()> {
        self.start_log();
        service::block_on(service::work(self.location, self.working, rayon::current_num_threads()))
    }

    /// Libraries only get to report errors: their other messages may quote addresses and queries.
    fn start_log(&self) {
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        let lines = if self.log_json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
        let wanted = Targets::new().with_default(Level::ERROR).with_target("service", self.log);
        tracing_subscriber::registry().with(lines).with(wanted).init();
    }
}
