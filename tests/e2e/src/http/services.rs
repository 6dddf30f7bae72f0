//! A real PostgreSQL and a real S3 server, on loopback, for as long as a test holds them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

use crate::server::{Client, Server, eventually, free_address, scratch};
use crate::{in_checkout, succeed};

pub const S3_SECRET: &str = "not-a-real-secret";
const NOBODY: u32 = 65534;

pub struct Services {
    environment: Vec<(String, String)>,
    _processes: [Process; 2],
    home: tempfile::TempDir,
}

/// Ends with the signal when dropped.
pub struct Process(pub Child, pub Signal);

impl Drop for Process {
    fn drop(&mut self) {
        _ = rustix::process::kill_process(Pid::from_child(&self.0), self.1);
        _ = self.0.wait();
    }
}

impl Services {
    pub fn start() -> Self {
        let home = scratch();
        let installed = in_checkout(".pixi/envs/services");
        assert!(installed.join("bin/minio").exists(), "`./run test` installs PostgreSQL and MinIO");
        let s3_address = free_address();
        let postgres_port = free_address().port();
        let mut minio = Command::new(installed.join("bin/minio"));
        minio.arg("server").arg(home.path().join("s3")).arg("--address").arg(s3_address.to_string());
        minio.env_clear().env("HOME", home.path()).envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")]);
        minio.envs([("MINIO_ROOT_USER", "tests"), ("MINIO_ROOT_PASSWORD", S3_SECRET)]);
        let minio = Process(minio.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(), Signal::KILL);
        let postgres = start_postgres(&installed, home.path(), postgres_port);
        let s3 = Client::new(format!("http://{s3_address}"));
        eventually("S3", || {
            s3.try_send("GET", "/minio/health/cluster", &[], &[]).ok().filter(|reply| reply.status() == 200)
        });
        fs::create_dir(home.path().join("s3/bucket")).unwrap();
        let environment = [
            ("MEGOVISTA_DATABASE", format!("postgres://tests@127.0.0.1:{postgres_port}/postgres")),
            ("MEGOVISTA_STORE", "s3://bucket/team".into()),
            ("AWS_ENDPOINT", format!("http://{s3_address}")),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", "tests".into()),
            ("AWS_SECRET_ACCESS_KEY", S3_SECRET.into()),
        ];
        Self {
            environment: environment.map(|(name, value)| (name.into(), value)).into(),
            _processes: [minio, postgres],
            home,
        }
    }

    /// A machine that shares nothing with others but these services. It is not serving yet.
    pub fn machine(&self, options: &[&str]) -> Server {
        Server::stopped(options, self.environment.clone())
    }

    /// Where the S3 server keeps our objects.
    pub fn bucket(&self) -> PathBuf {
        self.home.path().join("s3/bucket/team")
    }
}

fn start_postgres(installed: &Path, home: &Path, port: u16) -> Process {
    let data = home.join("postgres");
    let is_root = rustix::process::geteuid().is_root();
    fs::create_dir(&data).unwrap();
    if is_root {
        // It will not run as root, and nobody else may be able to see into the checkout.
        fs::set_permissions(home, fs::Permissions::from_mode(0o755)).unwrap();
        std::os::unix::fs::chown(&data, Some(NOBODY), Some(NOBODY)).unwrap();
        let copy = |how| {
            Command::new("cp")
                .args([how, "--parents", "bin/initdb", "bin/postgres", "lib", "share"])
                .arg(home)
                .current_dir(installed)
                .output()
        };
        assert!(["-al", "-af"].into_iter().any(|how| copy(how).unwrap().status.success()));
    }
    let program = |name: &str| {
        let mut command = Command::new(if is_root { home } else { installed }.join("bin").join(name));
        command.env_clear().current_dir(&data).arg("-D").arg(&data);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    succeed(program("initdb").args(["--username=tests", "--auth=trust", "--encoding=UTF8", "--no-sync"]));
    let settings =
        [&format!("--port={port}"), "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"];
    let postgres = Process(program("postgres").args(settings).stderr(Stdio::null()).spawn().unwrap(), Signal::QUIT);
    let mut ready = Command::new(installed.join("bin/pg_isready"));
    ready.args(["--host=127.0.0.1", "--username=tests", &format!("--port={port}")]);
    eventually("PostgreSQL", || ready.output().unwrap().status.success().then_some(()));
    postgres
}
