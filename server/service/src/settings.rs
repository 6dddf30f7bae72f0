//! What an operator can set, and the limits that are fixed.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

/// Where the catalogue and the files are.
#[derive(Clone, clap::Args)]
pub struct Location {
    /// The folder for the catalogue and the files; with --database and --store, only for scratch files
    #[arg(long, env = "MEGOVISTA_DATA", value_name = "DIR", default_value = "megovista-data")]
    pub data: PathBuf,
    /// Keep the catalogue in PostgreSQL: postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, env = "MEGOVISTA_DATABASE", hide_env_values = true, value_name = "URL")]
    pub database: Option<String>,
    /// Keep the files in S3: s3://BUCKET/PREFIX, with keys and endpoint in the AWS_* variables
    #[arg(long, env = "MEGOVISTA_STORE", value_name = "URL")]
    pub store: Option<String>,
    /// Refuse uploads and stop jobs rather than leave less than this free on the disk
    #[arg(long, value_name = "MB", default_value_t = 200)]
    pub keep_free_mb: u64,
}

#[derive(Clone, clap::Args)]
pub struct Listening {
    /// 0.0.0.0:8420 serves the local network [default: 127.0.0.1, on the first free port from 8420]
    #[arg(long, env = "MEGOVISTA_LISTEN", value_name = "ADDR")]
    pub listen: Option<SocketAddr>,
    /// The address in links and QR codes, such as https://hands.example.org [default: this computer's]
    #[arg(long, env = "MEGOVISTA_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<url::Url>,
    /// The most that one recording's files may come to
    #[arg(long, value_name = "GB", default_value_t = 250)]
    pub max_upload_gb: u64,
}

#[derive(Clone, clap::Args)]
pub struct Working {
    /// How many recordings to process at once; with 0, `serve` leaves every job to workers
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub jobs: usize,
    /// Stop a job that runs for longer
    #[arg(long, value_name = "SECONDS", default_value_t = 86_400)]
    pub job_time_s: u64,
    /// Stop a job that takes more memory
    #[arg(long, value_name = "MB", default_value_t = 12_000)]
    pub job_memory_mb: u64,
    /// Hand a worker's jobs to another after this long without word from it; give every worker the same
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(3..))]
    pub worker_timeout_s: u64,
}

/// Each is well above what people bring.
pub mod limits {
    use super::Duration;

    const HOUR: Duration = Duration::from_secs(3600);
    const DAY: Duration = HOUR.saturating_mul(24);

    /// An hour of two cameras at 20 Hz, one image a file, is 144,000.
    pub const FILES: usize = 500_000;
    /// Room for that many paths.
    pub const FILE_LIST_BYTES: usize = 64 << 20;
    /// Of any other request but an upload, a stored calibration included.
    pub const REQUEST_BYTES: usize = 2 << 20;
    /// Of one link or member.
    pub const UNFINISHED_SUBMISSIONS: i64 = 1000;
    pub const NAME_CHARACTERS: usize = 200;
    pub const PROSE_CHARACTERS: usize = 4000;
    pub const TAGS: usize = 50;
    pub const CLIPS: usize = 2000;
    /// On one episode.
    pub const COMMENTS: i64 = 2000;
    pub const EXPORTED_EPISODES: usize = 10_000;
    /// Of a job that a kill, a lost machine or a storage fault keeps interrupting.
    pub const ATTEMPTS: i64 = 5;

    pub const SIGN_IN_WINDOW: Duration = Duration::from_secs(600);
    pub const WRONG_PASSWORDS_FOR_A_NAME: i64 = 10;
    /// An office shares one address.
    pub const WRONG_PASSWORDS_FROM_AN_ADDRESS: i64 = 50;

    pub const SESSION: Duration = DAY.saturating_mul(30);
    /// Short, since whatever keeps the server's output keeps this link.
    pub const SIGN_IN_LINK: Duration = DAY;
    pub const INVITATION: Duration = DAY.saturating_mul(7);
    /// Since its last byte.
    pub const UNFINISHED_UPLOAD: Duration = DAY.saturating_mul(14);
    pub const EXPORT: Duration = DAY;
    /// For a child process that a request waits on. The first may have to index a long MCAP.
    pub const REQUEST_CHILD: Duration = Duration::from_secs(300);
}
