//! A real `megovista serve` on a free loopback port, with data of its own.

mod client;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use client::{Client, Reply, key_of};
use rustix::process::{Pid, Signal};
use shared::api::Id;

use crate::{megovista, succeed};

/// Generous, because tests share a few cores with each other and with the jobs that they start.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Server {
    pub address: SocketAddr,
    /// The link that it printed, which signs the owner in.
    pub link: String,
    /// For the next start. `{port}` in one stands for the server's own.
    pub options: Vec<String>,
    environment: Vec<(String, String)>,
    child: Option<Child>,
    home: tempfile::TempDir,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(options: &[&str]) -> Self {
        let mut server = Self::stopped(options, Vec::new());
        server.resume();
        server
    }

    /// Every command of this server's gets `environment`.
    pub fn stopped(options: &[&str], environment: Vec<(String, String)>) -> Self {
        let options = options.iter().map(|&option| option.into()).collect();
        let home = scratch();
        Self { address: free_address(), link: String::new(), options, environment, child: None, home }
    }

    /// Starts it at the same address, on the same data.
    pub fn resume(&mut self) {
        let options = self.options.iter().map(|option| option.replace("{port}", &self.address.port().to_string()));
        let mut command = self.command("serve");
        command.args(["--log", "debug", "--listen"]).arg(self.address.to_string()).args(options);
        let log = File::options().create(true).append(true).open(self.home.path().join("log"));
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.expect("there is room")).spawn().expect("it is built");
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let link = lines.map_while(Result::ok).find(|line| line.trim().starts_with("http"));
        self.child = Some(child);
        self.link = link.unwrap_or_else(|| panic!("the server printed no link:\n{}", self.log())).trim().into();
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.end_with(Signal::KILL);
    }

    /// As a service manager does.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        self.end_with(Signal::TERM)
    }

    fn end_with(&mut self, signal: Signal) -> Option<ExitStatus> {
        let mut child = self.child.take()?;
        rustix::process::kill_process(Pid::from_child(&child), signal).ok()?;
        child.wait().ok()
    }

    pub fn process_id(&self) -> u32 {
        self.child.as_ref().expect("the server runs").id()
    }

    /// Such as `http://127.0.0.1:40123/upload`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn data(&self) -> PathBuf {
        self.home.path().join("data")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.home.path().join("log")).unwrap_or_default()
    }

    /// A subcommand on this server's data, with none of the user's own settings.
    pub fn command(&self, name: &str) -> Command {
        let mut command = megovista();
        let theirs = std::env::vars().filter(|(name, _)| name.starts_with("AWS_") || name.starts_with("MEGOVISTA_"));
        theirs.for_each(|(name, _)| _ = command.env_remove(name));
        command.arg(name).env("MEGOVISTA_DATA", self.data()).envs(self.environment.iter().cloned());
        command
    }

    /// Adds an episode's folder to the library.
    pub fn import(&self, episode: &Path) -> Id {
        succeed(self.command("import").arg(episode)).trim().into()
    }

    pub fn anyone(&self) -> Client {
        Client::new(self.url(""))
    }

    /// A browser that has opened a link.
    pub fn holder_of(&self, link: &str) -> Client {
        let mut client = self.anyone();
        client.open(link);
        client
    }

    pub fn owner(&self) -> Client {
        self.holder_of(&self.link)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let notable: Vec<&str> = log.lines().filter(|line| !line.contains("DEBUG")).collect();
            eprintln!("the server's log ended:\n{}", notable[notable.len().saturating_sub(30)..].join("\n"));
        }
    }
}

pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().expect("there is room for a folder")
}

/// Below the ports that the system hands to clients, so that none takes it while its server is down.
pub fn free_address() -> SocketAddr {
    use std::sync::atomic::{AtomicU32, Ordering};
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 10_000 + (std::process::id().wrapping_mul(97) + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000;
    let mut addresses = std::iter::repeat_with(|| SocketAddr::from(([127, 0, 0, 1], next() as u16)));
    addresses.find(|address| std::net::TcpListener::bind(address).is_ok()).expect("the search has no end")
}

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
