//! What release 0.1.0 stored, from `released/`: every later program must open, restore, show and export it.

use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use shared::api::{self, Clip, Decision, EpisodeState, ExportFormat, NameAndPassword, Selection, Status};
use shared::episode::{Verdict, files};

use crate::http::fixtures::{PASSWORD, all_episodes, export, file_of, files_in};
use crate::http::services::Services;
use crate::server::{Client, Server, scratch};
use crate::{in_checkout, megovista, read_back, succeed};

pub const EPISODE: &str = "60d8b937569fb8f9";
const REVISION: &str = "4d3a5067e4134e59";
pub const SHARE_KEY: &str = "71da60567453c411f0513daf053e4bcc";
const UPLOAD_LINK: &str = "4b036a589387f92e";
/// What the trim keeps of the one clip. It spans both pieces of the tracks.
const EXPORTED: Range<usize> = 100..124;

fn fixture() -> PathBuf {
    in_checkout("tests/e2e/released/0.1.0")
}

/// The episode's folder as it was written. Only for reading: programs get a copy.
pub fn stored() -> PathBuf {
    fixture().join("data/files/episodes").join(EPISODE).join(REVISION)
}

fn copy(from: &Path, to: &Path) {
    succeed(Command::new("cp").arg("-rL").arg(from).arg(to));
}

pub fn opened() -> Server {
    let mut server = Server::stopped(&[], Vec::new());
    copy(&fixture().join("data"), &server.data());
    server.resume();
    server
}

fn mel(server: &Server) -> Client {
    let mut mel = server.anyone();
    mel.keep_cookie(&mel.ask(api::SIGN_IN, &[], &NameAndPassword { name: "Mel".into(), password: PASSWORD.into() }));
    mel
}

fn assert_all_is_there(server: &Server) {
    let mel = mel(server);
    let [episode] = &all_episodes(&mel)[..] else { panic!("there is not one episode") };
    let words = [&episode.name, &episode.collector, &episode.task, &episode.reason, &episode.reviewer];
    assert_eq!(words, ["grips", "Ida", "Try some grips", "Both hands are clear", "Mel"]);
    assert_eq!((episode.state, episode.decision), (EpisodeState::Ready, Decision::Approved));
    assert_eq!(episode.tags, ["bench"]);
    assert_eq!(episode.trim, Some(10..124));
    assert_eq!(episode.clips, [Clip { frames: 100..126, label: "pinch".into() }]);
    assert_eq!(episode.outcome.as_ref().unwrap().frame_count, 126);
    assert_eq!(mel.call(api::MEMBERS, &[], &()).len(), 2);
    assert_eq!(mel.call(api::LINKS, &[], &Default::default()).len(), 2);
    assert_eq!(mel.call(api::RIGS, &[], &())[0].check.calibration.as_ref().unwrap().rig.cameras.len(), 3);
    let sent =
        mel.call(api::SUBMISSIONS, &[], &api::SubmissionQuery { link: Some(UPLOAD_LINK.into()), collector: None });
    assert_eq!(sent[0].status, Status::Done(Verdict::Keep));
    assert!(sent[0].check.as_ref().unwrap().findings.iter().any(|finding| finding.code.as_str() == "size-scaled"));
    for name in [files::HEAD_TUM, files::HANDS_CSV, files::REVIEW_VIDEO, "source/cam1.mp4", "sent/grips/imu.csv"] {
        assert!(file_of(&mel, EPISODE, name) == fs::read(stored().join(name)).unwrap(), "{name}");
    }

    let guest = server.holder_of(SHARE_KEY);
    let [comment] = &guest.call(api::COMMENTS, &[EPISODE], &())[..] else { panic!("there is not one comment") };
    assert_eq!((&comment.frames, &*comment.author, &*comment.text), (&(110..112), "Mel", "The thumb closes here"));
    let manifest: serde_json::Value = serde_json::from_slice(&file_of(&guest, EPISODE, files::MANIFEST)).unwrap();
    assert_eq!(manifest["frame_count"], 126);
    let picture = guest.get(&api::FRAME_PICTURE.path(&[EPISODE, "latest", "123", "1"]));
    assert_eq!(image::load_from_memory(picture.bytes()).unwrap().width(), 400);
}

#[test]
fn its_data_folder_opens_and_still_knows_the_recording() {
    let server = opened();
    assert_all_is_there(&server);

    let folder = scratch();
    let recording = folder.path().join("again");
    copy(&stored().join("sent/grips"), &recording);
    for video in ["cam0.mp4", "cam1.mp4", "cam2.mp4"] {
        copy(&stored().join(files::SOURCE).join(video), &recording);
    }
    let mel = mel(&server);
    let again = mel.outcome(&mel.upload(&recording, &Default::default()));
    assert_eq!((again.duplicate, again.episode.as_deref()), (true, Some(EPISODE)));
}

#[test]
fn its_backup_is_restored_on_either_kind_of_storage() {
    let services = Services::start();
    let folder = scratch();
    let backup = folder.path().join("backup");
    copy(&fixture().join("backup"), &backup);
    for mut server in [Server::stopped(&[], Vec::new()), services.machine(&[])] {
        succeed(server.command("restore").arg(&backup));
        server.resume();
        assert_all_is_there(&server);
    }
}

#[test]
fn its_exports_hold_the_stored_head_and_hands() {
    let server = opened();
    let mel = mel(&server);
    let download = |format| export(&mel, format, Selection::Episodes(vec![EPISODE.into()])).0.into_body();
    let folder = scratch();
    let out = folder.path().join("out");
    use ExportFormat::*;
    for (format, name) in [(Csv, "csv"), (Npz, "npz"), (Gltf, "gltf"), (Mcap, "mcap")] {
        fs::write(&out, download(format)).unwrap();
        read_back(name, &stored(), &out, EXPORTED, "pinch");
    }
    // Of these, only that they can be made: they also need the map, the mesh and the videos.
    for (format, sign) in [(Colmap, "points3D.txt"), (Lerobot, "info.json")] {
        let unpacked = scratch();
        zip::ZipArchive::new(Cursor::new(download(format))).unwrap().extract(&unpacked).unwrap();
        assert!(files_in(unpacked.path()).iter().any(|name| name.ends_with(sign)), "{format:?}");
    }
    assert_eq!(&download(Mp4)[4..8], b"ftyp");
}

#[test]
fn its_episode_folder_is_exported_and_imported_on_the_command_line() {
    let folder = scratch();
    let episode = folder.path().join("episode");
    copy(&stored(), &episode);
    succeed(megovista().current_dir(&folder).args("export episode --format tum --out head.tum".split(' ')));
    let numbers = |folder: &Path| -> Vec<f64> {
        let text = fs::read_to_string(folder.join(files::HEAD_TUM)).unwrap();
        let rows = text.lines().filter(|line| !line.starts_with('#'));
        rows.flat_map(str::split_whitespace).map(|number| number.parse().unwrap()).collect()
    };
    let [found, wanted] = [folder.path(), &stored()].map(numbers);
    assert_eq!(found.len(), 126 * 8);
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-5));

    let server = Server::start();
    let id = server.import(&episode);
    assert_eq!(server.owner().call(api::EPISODE, &[&id], &()).outcome.unwrap().frame_count, 126);
}
