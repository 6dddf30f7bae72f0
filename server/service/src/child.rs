//! Runs our own binary on users' files, under caps, so that nothing in a file can harm the server.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Resource, Rlimit, Signal};
use shared::check::Check;
use shared::finding::{Code, OfServer};
use shared::progress::Progress;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::app::App;
use crate::refusal::disk_full;
use crate::settings::{Working, limits};

/// How often a child is held to its caps.
const TICK: Duration = Duration::from_millis(100);
/// Inside a child's folder: what it reads, under the names that users gave.
pub const INPUT: &str = "in";

#[derive(Clone)]
pub struct Launcher {
    program: PathBuf,
    threads: usize,
    time: Duration,
    memory_mb: u64,
    /// Added to the server's, so that requests come before jobs.
    niceness: i32,
}

/// A command line of strings and paths.
macro_rules! arguments {
    ($($argument:expr),*) => { vec![$(std::ffi::OsString::from(&$argument)),*] };
}
pub(crate) use arguments;

impl Launcher {
    pub fn for_jobs(working: &Working, threads: usize) -> Result<Self> {
        let time = Duration::from_secs(working.job_time_s);
        let memory_mb = working.job_memory_mb;
        Ok(Self { program: std::env::current_exe()?, threads, time, memory_mb, niceness: 10 })
    }

    /// For work that someone is waiting on.
    pub fn urgent(&self) -> Self {
        Self { niceness: 0, ..self.clone() }
    }

    pub fn for_requests(&self) -> Self {
        Self { time: limits::REQUEST_CHILD, ..self.urgent() }
    }

    /// Starts a command in `folder`, which also takes its temporary files. Dropping the result kills it.
    pub fn start(&self, folder: &Path, arguments: Vec<OsString>) -> Result<(Running, Output)> {
        let temporary = folder.join("tmp");
        std::fs::create_dir_all(&temporary)?;
        let mut command = Command::new(&self.program);
        command.args(arguments).arg("--threads").arg(self.threads.to_string());
        command.current_dir(folder).env("TMPDIR", temporary).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(std::fs::File::create(folder.join("log"))?);
        // Ctrl-C is for the server, which puts the job back in the queue.
        command.process_group(0);
        let secret = |name: &OsStr| {
            ["AWS_", "PG", "MEGOVISTA_DATABASE"]
                .iter()
                .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| secret(name)) {
            command.env_remove(name);
        }
        let parent = rustix::process::getpid();
        let niceness = self.niceness;
        let confine = move || {
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            if rustix::process::getppid() != Some(parent) {
                return Err(std::io::ErrorKind::Interrupted.into());
            }
            // A core file would hold frames of the recording.
            rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
            Ok(rustix::process::nice(niceness).map(drop)?)
        };
        // SAFETY: the closure makes only system calls, and allocates nothing.
        let mut child = unsafe { command.pre_exec(confine) }.spawn().context("cannot start a child process")?;
        let lines = BufReader::new(child.stdout.take().context("a child has no output")?).lines();
        let folder = folder.to_owned();
        Ok((Running { child, caps: self.clone(), folder: folder.clone() }, Output { lines, folder }))
    }

    /// Runs a command to its end, and gives what it printed. One that writes files needs `--json` to tell of a full disk.
    pub async fn run(&self, app: &App, folder: &Path, arguments: Vec<OsString>) -> Result<String> {
        let (running, output) = self.start(folder, arguments)?;
        let (ended, printed) = tokio::join!(running.wait(app), output.rest());
        let printed = printed?;
        match printed.lines().last().map(serde_json::from_str) {
            Some(Ok(Progress::Failed(finding))) if finding.code == Code::DiskFull => bail!(finding),
            _ => ended.map(|()| printed),
        }
    }

    pub async fn check(&self, app: &App, folder: &Path, recording: Vec<OsString>) -> Result<Check> {
        let (running, output) = self.start(folder, [arguments!["check", "--json"], recording].concat())?;
        let (ended, printed) = tokio::join!(running.wait(app), output.rest());
        // It prints the check even when that fails.
        serde_json::from_str(&printed?).or_else(|error| ended.and(Err(error.into())))
    }
}

pub struct Output {
    lines: Lines<BufReader<ChildStdout>>,
    folder: PathBuf,
}

impl Output {
    pub async fn next_line(&mut self) -> Result<Option<String>> {
        Ok(self.lines.next_line().await?.map(|line| for_users(&line, &self.folder)))
    }

    async fn rest(mut self) -> Result<String> {
        let mut lines = Vec::new();
        while let Some(line) = self.next_line().await? {
            lines.push(line);
        }
        Ok(lines.join("\n"))
    }
}

/// What a child said, without the server's own paths.
fn for_users(said: &str, folder: &Path) -> String {
    let folder = folder.display();
    said.replace(&format!("{folder}/{INPUT}/"), "").replace(&format!("{folder}/"), "")
}

pub struct Running {
    child: Child,
    caps: Launcher,
    folder: PathBuf,
}

impl Running {
    /// A failure that another attempt would only repeat is a [`shared::finding::Finding`].
    pub async fn wait(mut self, app: &App) -> Result<()> {
        let process = PathBuf::from(format!("/proc/{}", self.child.id().context("a child has no id")?));
        // Should the machine run out of memory first, the kernel is to pick the child. Not every container allows it.
        let _ = std::fs::write(process.join("oom_score_adj"), "1000");
        let start = Instant::now();
        loop {
            if let Ok(status) = tokio::time::timeout(TICK, self.child.wait()).await {
                return self.judge(status?);
            }
            if start.elapsed() > self.caps.time {
                bail!(OfServer::TimeCap { seconds: self.caps.time.as_secs() }.finding());
            }
            if resident_kb(&process).is_some_and(|kb| kb / 1000 > self.caps.memory_mb) {
                bail!(OfServer::MemoryCap { mb: self.caps.memory_mb }.finding());
            }
            // Half, so that uploads stop first, and the catalogue still has room to record the failure.
            ensure!(app.scratch.free_bytes()? >= app.keep_free_bytes / 2, disk_full());
        }
    }

    fn judge(&self, status: ExitStatus) -> Result<()> {
        if status.success() {
            return Ok(());
        }
        let log = for_users(&String::from_utf8_lossy(&std::fs::read(self.folder.join("log"))?), &self.folder);
        let stopped = [Signal::KILL, Signal::TERM, Signal::INT].map(|signal| Some(signal.as_raw()));
        ensure!(!stopped.contains(&status.signal()), "a child process was stopped from outside ({status})");
        if let (Some(1), Some(said)) = (status.code(), log.lines().rev().find_map(|line| line.strip_prefix("error: ")))
        {
            bail!(OfServer::Failed { said }.finding());
        }
        tracing::error!(%status, log = log.lines().rev().take(5).collect::<Vec<_>>().join(" / "), "a child process crashed");
        bail!(OfServer::Crashed { status: &status }.finding())
    }
}

/// What the process holds in memory, leaving out files that it has only mapped.
fn resident_kb(process: &Path) -> Option<u64> {
    let status = std::fs::read_to_string(process.join("status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?.split_whitespace().next()?.parse().ok()
}
