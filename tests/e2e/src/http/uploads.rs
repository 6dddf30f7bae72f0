//! Getting recordings in: tus, the check, duplicates, stored rigs and limits.

use std::fs;
use std::io::Write;

use shared::api::{self, Grant, Job, NewFile, NewSubmission, Status, Submission, tus};

use super::fixtures::{add_collection, all_episodes, assert_whole, files_in, short_recording, variant_of, zipped};
use crate::server::{Client, Server, eventually, key_of, scratch};
use crate::{in_checkout, readers_python, refuse, succeed};

fn upload_link(owner: &Client, rig: Option<String>) -> String {
    owner.link(Grant::Upload { collection: owner.call(api::COLLECTIONS, &[], &()).remove(0).id, rig }).url
}

fn checked(client: &Client, id: &str) -> Submission {
    client.submission_when(id, |submission| matches!(submission.status, Status::Processing(_)))
}

fn sized(files: &[(&str, u64)]) -> NewSubmission {
    let files = files.iter().map(|&(path, size)| NewFile { path: path.into(), size, mark: 0 }).collect();
    NewSubmission { name: "take".into(), files, ..Default::default() }
}

fn stored(client: &Client, upload: &str) -> u64 {
    client
        .send("HEAD", &api::TUS_OFFSET.path(&[upload]), &[(tus::RESUMABLE, tus::VERSION)], &[])
        .header(tus::OFFSET)
        .parse()
        .unwrap()
}

#[test]
fn tuspy_uploads_and_resumes_after_a_restart() {
    let mut server = Server::start();
    let folder = scratch();
    let recording = short_recording(folder.path(), "kitchen");
    let zip = zipped(&recording);
    let link = upload_link(&server.owner(), None);
    let address = server.url(api::TUS_CREATE.pattern);
    let memory = folder.path().join("uploads.json");
    let tuspy = |stop_at: u64| {
        let mut python = readers_python();
        python.arg(in_checkout("tests/e2e/src/http/tuspy_upload.py")).args([&address, key_of(&link)]);
        succeed(python.arg(&zip).arg(&memory).arg(stop_at.to_string()))
    };
    assert_eq!(tuspy(100_000).trim(), "0 100000");
    server.kill();
    server.resume();
    let size = zip.metadata().unwrap().len();
    assert_eq!(tuspy(size).trim(), format!("100000 {size}"));

    let owner = server.owner();
    let [sent] = &owner.bearing(&link).call(api::SUBMISSIONS, &[], &Default::default())[..] else {
        panic!("not one submission")
    };
    assert_eq!((&*sent.name, &*sent.collector, &sent.episode), ("kitchen", "Zoë", &None));
    let done = owner.outcome(&sent.id);
    assert!(matches!(done.status, Status::Done(_)), "{:?}", done.status);
    assert_whole(&owner, &done.episode.unwrap(), &recording);
}

#[test]
fn tus_keeps_what_arrived_and_refuses_what_is_out_of_step() {
    let server = Server::with(&["--jobs", "0"]);
    let owner = server.anyone().bearing(&server.link);
    let upload = owner.call(api::SUBMIT, &[], &sized(&[("take.zip", 1000)])).uploads.remove(0).id;
    let path = api::TUS_APPEND.path(&[&upload]);
    let mut broken = std::net::TcpStream::connect(server.address).unwrap();
    let head = format!(
        "Host: localhost\r\nAuthorization: Bearer {}\r\nTus-Resumable: 1.0.0\r\nUpload-Offset: 0",
        key_of(&server.link)
    );
    write!(
        broken,
        "PATCH {path} HTTP/1.1\r\n{head}\r\nContent-Type: {}\r\nContent-Length: 1000\r\n\r\n{:300}",
        tus::CONTENT_TYPE,
        ""
    )
    .unwrap();
    // The first request is still open, as when a phone has lost its network without a word.
    eventually("the first bytes", || (stored(&owner, &upload) == 300).then_some(()));
    assert_eq!(owner.append(&upload, 300, &[1; 100]).unwrap().header(tus::OFFSET), "400");
    drop(broken);

    let statuses = [(0, 10), (500, 10), (400, 601)]
        .map(|(offset, length)| owner.append(&upload, offset, &vec![2; length]).unwrap().status());
    assert_eq!(statuses, [409, 409, 413]);
    let unversioned = owner.send("PATCH", &path, &[(tus::OFFSET, "400")], b"x");
    assert_eq!((unversioned.status(), unversioned.header("tus-version")), (412, "1.0.0"));
    assert_eq!(owner.send("PATCH", &path, &[(tus::RESUMABLE, tus::VERSION), (tus::OFFSET, "400")], b"x").status(), 415);
    assert_eq!(stored(&owner, &upload), 400);
    assert_eq!(
        owner.call(api::SUBMIT, &[], &sized(&[("take.zip", 1000)])).uploads[0],
        api::Upload { id: upload, offset: 400 }
    );

    let terminate = [(tus::RESUMABLE, tus::VERSION), ("x-http-method-override", "DELETE")];
    assert_eq!([(); 2].map(|()| owner.send("POST", &path, &terminate, b" ").status()), [204, 404]);
    assert_eq!(files_in(&server.data().join("files")), [""; 0]);
}

#[test]
fn a_recording_sent_twice_is_one_episode_in_each_collection() {
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), "kitchen");
    let collector = server.holder_of(&upload_link(&owner, None));
    let ids = [&recording, &zipped(&recording)].map(|path| collector.upload(path, &Default::default()));
    let [folder, zip] = ids.map(|id| owner.outcome(&id));
    assert!(
        folder.episode == zip.episode && folder.duplicate != zip.duplicate && matches!(zip.status, Status::Done(_))
    );

    let elsewhere = NewSubmission { collection: Some(add_collection(&owner, "Other")), ..Default::default() };
    for id in [owner.upload(&recording, &elsewhere), owner.upload(&variant_of(&recording, 1), &Default::default())] {
        assert!(!checked(&owner, &id).duplicate);
    }
    assert_eq!(all_episodes(&owner).len(), 3);
    assert_eq!(collector.call(api::SUBMISSIONS, &[], &Default::default()).len(), 2);
}

#[test]
fn a_stored_rig_makes_videos_and_imu_enough_and_a_refusal_says_why() {
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), "kitchen");
    let new_rig = |calibration| api::NewRig { name: "Helmet".into(), file_name: "../helmet.yaml".into(), calibration };
    assert_eq!(owner.ask(api::STORE_RIG, &[], &new_rig(b"nothing: here".into())).status(), 422);
    let rig = owner.call(api::STORE_RIG, &[], &new_rig(fs::read(recording.join("calibration.yaml")).unwrap()));
    let alone = owner.outcome(&owner.upload(&recording.join("calibration.yaml"), &Default::default()));
    assert!(matches!(alone.status, Status::Refused(finding) if finding.code.as_str() == "no-videos"));
    fs::remove_file(recording.join("calibration.yaml")).unwrap();

    let [without, with] = [None, Some(rig.id.clone())].map(|rig| server.holder_of(&upload_link(&owner, rig)));
    let Status::Refused(finding) = without.outcome(&without.upload(&recording, &Default::default())).status else {
        panic!("not refused")
    };
    assert!(
        finding.message.contains("calibration") && !finding.message.contains("scratch") && !finding.advice.is_empty(),
        "{finding}"
    );
    eventually("refused files to go", || files_in(&server.data().join("files")).is_empty().then_some(()));
    let accepted = checked(&with, &with.upload(&recording, &Default::default()));
    assert!(matches!(
        accepted.status,
        Status::Processing(Job::Waiting { ahead: 0, seconds_left: Some(_) } | Job::Running { .. }) | Status::Done(_)
    ));
    assert!(matches!(with.outcome(&accepted.id).status, Status::Done(_)));
    assert_eq!(owner.ask(api::DELETE_RIG, &[&rig.id], &()).refusal(), (409, "rig-in-use".into()));

    fs::write(recording.join("cam1.mp4"), "").unwrap();
    let Status::Refused(finding) = with.outcome(&with.upload(&recording, &Default::default())).status else {
        panic!("not refused")
    };
    assert!(finding.message.contains("cam1.mp4"), "{finding}");
}

#[test]
fn names_that_lead_elsewhere_and_sizes_past_the_limit_are_refused_at_once() {
    let server = Server::with(&["--max-upload-gb", "1"]);
    let submit = |files: &[(&str, u64)]| server.owner().ask(api::SUBMIT, &[], &sized(files)).status();
    for files in [&[][..], &[("../a", 1)], &[("/a", 1)], &[("a", 1), ("a", 2)], &[("a", 1), ("a/b", 1)]] {
        assert_eq!(submit(files), 400, "{files:?}");
    }
    assert_eq!([submit(&[("a", 600_000_000), ("b", 600_000_000)]), submit(&[("a", u64::MAX), ("b", 2)])], [413; 2]);
}

#[test]
fn an_upload_cannot_read_or_write_another_file() {
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), "take");
    let elsewhere = folder.path().join("elsewhere.mp4");
    let planted = folder.path().join("planted");
    fs::rename(recording.join("cam0.mp4"), &elsewhere).unwrap();
    let assert_refused =
        |path| assert!(matches!(owner.outcome(&owner.upload(path, &Default::default())).status, Status::Refused(_)));

    // Either would be a whole recording, if what it points at were read.
    let path = zipped(&recording);
    let mut zip = zip::ZipWriter::new_append(fs::File::options().read(true).write(true).open(&path).unwrap()).unwrap();
    let options = zip::write::SimpleFileOptions::default();
    zip.add_symlink("inner/cam0.mp4", elsewhere.to_str().unwrap(), options).unwrap();
    zip.start_file(format!("{}{}", "../".repeat(12), planted.display()), options).unwrap();
    zip.finish().unwrap();
    assert_refused(&path);
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", elsewhere.display());
    fs::write(recording.join("cam0.mp4"), playlist).unwrap();
    assert_refused(&recording);
    assert!(!planted.exists());
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let mut server = Server::start();
    let folder = scratch();
    let recording = short_recording(folder.path(), "kitchen");
    let (id, uploads) = server.owner().announce(&recording, &Default::default());
    let (upload, bytes) = &uploads[0];
    server.owner().append(&upload.id, 0, &bytes[..10]).unwrap();
    let mut restart_with = |options: &[&str]| {
        server.stop();
        server.options = options.iter().map(|&option| option.into()).collect();
        server.resume();
        server.owner()
    };
    let full = ["--keep-free-mb", "9000000000"];
    let owner = restart_with(&full);
    assert_eq!(owner.append(&upload.id, 10, &bytes[10..]).unwrap().refusal(), (507, "disk-full".into()));
    assert_eq!(owner.ask(api::SUBMIT, &[], &sized(&[("a.zip", 1)])).status(), 507);

    assert_eq!(restart_with(&["--jobs", "0"]).upload(&recording, &Default::default()), id);
    assert!(
        matches!(restart_with(&full).outcome(&id).status, Status::Failed(finding) if finding.code.as_str() == "disk-full")
    );
    let owner = restart_with(&[]);
    let (again, uploads) = owner.announce(&recording, &Default::default());
    assert!(uploads.iter().all(|(upload, bytes)| again != id || upload.offset == bytes.len() as u64));
    assert_whole(&owner, &owner.outcome(&owner.upload(&recording, &Default::default())).episode.unwrap(), &recording);
}

#[test]
fn the_upload_command_sends_a_folder_of_recordings_and_reports_each() {
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let good = short_recording(folder.path(), "good");
    fs::write(folder.path().join("torn.zip"), "PK").unwrap();
    let upload = || {
        let mut command = crate::megovista();
        command.arg("upload").env("NO_PROXY", "*");
        command
    };
    let output = upload()
        .arg(folder.path())
        .args(["--to", &upload_link(&owner, None), "--name", "Ada", "--task", "stir"])
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.code() == Some(1)
            && printed.contains("good: received and readable")
            && printed.contains("torn: "),
        "{printed}"
    );
    let [episode] = &all_episodes(&owner)[..] else { panic!("not one episode") };
    assert_eq!((&*episode.name, &*episode.collector, &*episode.task), ("good", "Ada", "stir"));
    assert_whole(&owner, &episode.id, &good);

    let token = succeed(server.command("token").arg("script"));
    let by_token = |collection| {
        let mut command = upload();
        command
            .arg(&good)
            .args(["--to", &server.url(""), "--collection", collection])
            .env("MEGOVISTA_TOKEN", token.trim());
        command
    };
    assert!(succeed(&mut by_token("Recordings")).contains("had it already"));
    assert!(refuse(&mut by_token("Nowhere")).contains("no collection called Nowhere"));
    assert!(refuse(upload().arg(&good).args(["--to", &server.url("/upload#key=0")])).contains("revoked"));
}
