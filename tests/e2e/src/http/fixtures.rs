//! Small recordings and episodes, and ways to look into a server from outside.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal};
use shared::api::{self, Episode, ExportFormat, ExportStatus, Grant, Id, NameAndPassword, Selection};
use shared::episode::files;
use synthetic::Synthetic;

use crate::server::{Client, Reply, Server, eventually, scratch};
use crate::take::Take;
use crate::{children, succeed};

pub const PASSWORD: &str = "four plain long words";
/// Of the episodes that [`add_episode`] makes.
pub const FRAMES: usize = 30;

/// The sample's first frames: enough for a result, and quick to process.
pub fn short_recording(parent: &Path, name: &str) -> PathBuf {
    Take::first(10).keep_as(parent.join(name))
}

/// A copy that is another recording, by lacking the IMU's last `number` samples.
pub fn variant_of(recording: &Path, number: usize) -> PathBuf {
    let folder = recording.with_file_name(format!("take {number}"));
    succeed(Command::new("cp").arg("-r").arg(recording).arg(&folder));
    let table = fs::read_to_string(folder.join("imu.csv")).unwrap();
    let lines: Vec<&str> = table.split_inclusive('\n').collect();
    fs::write(folder.join("imu.csv"), lines[..lines.len() - number].concat()).unwrap();
    folder
}

/// With the files one folder down, beside what a Mac adds.
pub fn zipped(folder: &Path) -> PathBuf {
    let path = folder.with_extension("zip");
    let mut zip = zip::ZipWriter::new(fs::File::create(&path).unwrap());
    let entries =
        files_in(folder).into_iter().map(|name| (format!("inner/{name}"), fs::read(folder.join(name)).unwrap()));
    for (name, bytes) in entries.chain([("__MACOSX/inner/._imu.csv".into(), vec![0; 40])]) {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
    path
}

pub fn add_episode(server: &Server, name: &str) -> Id {
    let folder = scratch();
    let synthetic = Synthetic { name: name.into(), rig: scene::example_rig([144, 96]), ..Synthetic::new(FRAMES) };
    synthetic.write(&folder.path().join("episode")).unwrap();
    server.import(&folder.path().join("episode"))
}

pub fn add_collection(owner: &Client, name: &str) -> Id {
    owner.call(api::CREATE_COLLECTION, &[], &api::Naming { name: name.into() }).id
}

/// A browser that has accepted an invitation.
pub fn add_member(server: &Server, name: &str) -> Client {
    let mut member = server.holder_of(&server.owner().link(Grant::Invitation { member: None }).url);
    member.keep_cookie(&member.ask(api::JOIN, &[], &NameAndPassword { name: name.into(), password: PASSWORD.into() }));
    member
}

pub fn comment(text: &str) -> api::NewComment {
    api::NewComment { frames: 3..4, text: text.into(), author: "A guest".into() }
}

pub fn episode_when(client: &Client, id: &str, reached: impl Fn(&Episode) -> bool) -> Episode {
    eventually("an episode", || Some(client.call(api::EPISODE, &[id], &())).filter(&reached))
}

pub fn all_episodes(client: &Client) -> Vec<Episode> {
    client.call(api::EPISODES, &[], &Default::default()).episodes
}

pub fn export(client: &Client, format: ExportFormat, selection: Selection) -> Reply {
    let id = client.call(api::START_EXPORT, &[], &api::NewExport { format, selection }).id;
    let ended = |status: &ExportStatus| matches!(status, ExportStatus::Ready { .. } | ExportStatus::Failed(_));
    let status = eventually("an export", || Some(client.call(api::EXPORT, &[&id], &()).status).filter(ended));
    let file = client.get(&api::EXPORT_FILE.path(&[&id]));
    assert!(matches!(status, ExportStatus::Ready { size, .. } if size == file.bytes().len() as u64), "{status:?}");
    file
}

#[track_caller]
pub fn file_of(client: &Client, episode: &str, name: &str) -> Vec<u8> {
    let reply = client.get(&api::EPISODE_FILE.path(&[episode, "latest", name]));
    assert_eq!(reply.status(), 200, "{name}: {}", reply.text());
    reply.0.into_body()
}

/// Everything that the viewer needs is there, and the videos are the recording's own, byte for byte.
#[track_caller]
pub fn assert_whole(client: &Client, episode: &str, recording: &Path) {
    let manifest: shared::episode::Manifest =
        serde_json::from_slice(&file_of(client, episode, files::MANIFEST)).unwrap();
    let fixed = [
        files::REPORT,
        files::HAND_MESH,
        files::OVERVIEW,
        files::MAP,
        files::REVIEW_VIDEO,
        files::THUMBNAIL,
        files::HEAD_TUM,
    ];
    for name in fixed.map(String::from).into_iter().chain((0..manifest.piece_count()).map(files::track_piece)) {
        assert!(!file_of(client, episode, &name).is_empty(), "{name}");
    }
    for video in files_in(recording).iter().filter(|name| name.ends_with(".mp4")) {
        assert!(
            file_of(client, episode, &format!("source/{video}")) == fs::read(recording.join(video)).unwrap(),
            "{video}"
        );
    }
}

/// By their paths inside it.
pub fn files_in(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    entries.map(|entry| entry.path().strip_prefix(folder).unwrap().display().to_string()).collect()
}

/// The files in a folder that hold these bytes anywhere.
pub fn files_holding(folder: &Path, wanted: &str) -> Vec<String> {
    let holds = |name: &String| {
        fs::read(folder.join(name)).is_ok_and(|bytes| bytes.windows(wanted.len()).any(|part| part == wanted.as_bytes()))
    };
    files_in(folder).into_iter().filter(holds).collect()
}

/// How many jobs of a kind have ended in each way: done, failed, cancelled.
pub fn jobs_ended(owner: &Client, kind: &str) -> [usize; 3] {
    let metrics = owner.get(api::METRICS.pattern).text();
    ["done", "failed", "cancelled"].map(|outcome| {
        let name = format!("megovista_jobs_ended_total{{kind=\"{kind}\",outcome=\"{outcome}\"}} ");
        metrics.lines().find_map(|line| line.strip_prefix(&name)).map_or(0, |count| count.parse().unwrap())
    })
}

/// A `megovista process` that a server or worker of the test has started.
pub struct JobProcess(u32);

impl JobProcess {
    pub fn of(parent: u32) -> Option<Self> {
        let command = |id: &u32| fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
        children(parent).into_iter().find(|id| command(id).split('\0').nth(1) == Some("process")).map(Self)
    }

    /// Stopped where it is, so that the test decides what happens next.
    pub fn held(parent: u32) -> Self {
        let job = eventually("a job's process", || Self::of(parent));
        job.signal(Signal::STOP);
        job
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_raw(self.0 as i32).unwrap(), signal).unwrap();
    }

    pub fn environment(&self) -> String {
        fs::read_to_string(format!("/proc/{}/environ", self.0)).unwrap()
    }

    pub fn await_death(&self) {
        let alive = || fs::read_to_string(format!("/proc/{}/stat", self.0)).is_ok_and(|stat| !stat.contains(") Z "));
        eventually("a job's process to die", || (!alive()).then_some(()));
    }
}
