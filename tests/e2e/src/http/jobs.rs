//! Jobs: their progress, their failures, and what they leave.

use std::io::Cursor;

use rustix::process::Signal;
use shared::api::{
    self, Decision, EpisodeChange, EpisodeEvent, EpisodeState, ExportFormat, Job, NewSubmission, Selection, Status,
};
use shared::episode::files;

use super::fixtures::*;
use crate::sample;
use crate::server::{Client, Reply, Server, eventually, scratch};

fn episode_of(owner: &Client, submission: &str) -> String {
    owner.submission_when(submission, |submission| submission.episode.is_some()).episode.unwrap()
}

#[test]
fn the_sample_can_be_watched_while_it_is_processed() {
    // So that it lasts long enough on any machine.
    let server = Server::with(&["--threads", "1"]);
    let owner = server.owner();
    let episode = episode_of(&owner, &owner.call(api::SUBMIT_SAMPLE, &[], &()).id);
    let mut fractions = Vec::new();
    let mut previewed = None;
    for event in owner.events(&episode) {
        let EpisodeEvent::Episode(now) = event else { continue };
        match now.job {
            Some(Job::Running { fraction, preview, .. }) => {
                fractions.push(fraction);
                let Some(preview) = preview.filter(|_| previewed.is_none()) else { continue };
                for name in [
                    files::MANIFEST,
                    files::HAND_MESH,
                    files::PREVIEW_VIDEO_START,
                    &files::preview_video_piece(0),
                    &files::track_piece(0),
                ] {
                    assert_eq!(
                        owner.get(&api::EPISODE_FILE.path(&[&episode, &preview.revision, name])).status(),
                        200,
                        "{name}"
                    );
                }
                previewed = Some(preview.revision);
            }
            Some(Job::Waiting { .. }) => {}
            None => break,
        }
    }
    assert!(fractions.is_sorted() && fractions.iter().any(|fraction| (0.1..0.9).contains(fraction)), "{fractions:?}");
    assert_eq!(owner.get(&api::EPISODE_FILE.path(&[&episode, &previewed.unwrap(), files::MANIFEST])).status(), 404);
    assert_eq!(owner.call(api::EPISODE, &[&episode], &()).outcome.unwrap().verdict, shared::episode::Verdict::Keep);
    assert_whole(&owner, &episode, &sample());
}

#[test]
fn a_crash_fails_one_job_and_processing_again_keeps_the_old_result_and_the_comments() {
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), "first");
    let second = variant_of(&recording, 1);
    std::fs::write(recording.join("notes.txt"), "Not used, and not lost").unwrap();
    let episode = episode_of(&owner, &owner.upload(&recording, &Default::default()));
    let job = JobProcess::held(server.process_id());
    let behind = owner.submission_when(&owner.upload(&second, &Default::default()), |sent| sent.episode.is_some());
    assert!(
        matches!(behind.status, Status::Processing(Job::Waiting { ahead: 1, seconds_left: Some(_) })),
        "{:?}",
        behind.status
    );
    [Signal::ABORT, Signal::CONT].into_iter().for_each(|signal| job.signal(signal));
    let failed = episode_when(&owner, &episode, |episode| episode.job.is_none());
    assert_eq!((failed.state, failed.failure.unwrap().code.as_str()), (EpisodeState::Failed, "crashed"));
    assert!(matches!(owner.outcome(&behind.id).status, Status::Done(_)));

    owner.call(api::PROCESS_AGAIN, &[&episode], &());
    let old = episode_when(&owner, &episode, |episode| episode.job.is_none()).outcome;
    owner.call(api::ADD_COMMENT, &[&episode], &comment("Stays"));
    owner.call(api::PROCESS_AGAIN, &[&episode], &());
    let job = JobProcess::held(server.process_id());
    assert_whole(&owner, &episode, &recording);
    let cancelled = owner.call(api::CANCEL_JOB, &[&episode], &());
    assert_eq!((cancelled.state, &cancelled.outcome), (EpisodeState::Ready, &old));
    job.await_death();

    owner.call(api::PROCESS_AGAIN, &[&episode], &());
    let new = episode_when(&owner, &episode, |episode| episode.job.is_none());
    assert!(new.failure.is_none() && new.outcome.unwrap().revision != old.unwrap().revision);
    assert_whole(&owner, &episode, &recording);
    assert_eq!(file_of(&owner, &episode, "sent/first/notes.txt"), b"Not used, and not lost");
    assert_eq!(owner.get(&api::EPISODE_FILE.path(&[&episode, "latest", "sent/first/cam0.mp4"])).status(), 404);
    assert_eq!(owner.call(api::COMMENTS, &[&episode], &()).len(), 1);
    assert_eq!(jobs_ended(&owner, "process"), [3, 1, 1]);
}

#[test]
fn a_job_is_held_to_its_caps_and_its_attempts_but_not_blamed_for_a_shutdown() {
    let mut server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let episode = episode_of(&owner, &owner.upload(&short_recording(folder.path(), "take"), &Default::default()));
    for _ in 0..6 {
        let job = JobProcess::held(server.process_id());
        assert!(server.stop().unwrap().success());
        job.await_death();
        server.resume();
    }
    for _ in 0..5 {
        let job = JobProcess::held(server.process_id());
        server.kill();
        job.await_death();
        server.resume();
    }
    let failure = |owner: &Client| episode_when(owner, &episode, |episode| episode.job.is_none()).failure.unwrap().code;
    assert_eq!(failure(&server.owner()).as_str(), "interrupted");
    for (option, cap, code) in [("--job-memory-mb", "5", "memory-cap"), ("--job-time-s", "0", "time-cap")] {
        server.stop();
        server.options = vec![option.into(), cap.into()];
        server.resume();
        server.owner().call(api::PROCESS_AGAIN, &[&episode], &());
        assert_eq!(failure(&server.owner()).as_str(), code);
    }
}

#[test]
fn exports_honour_the_review() {
    let server = Server::start();
    let owner = server.owner();
    let ids = ["tea", "soup", "spilt"].map(|name| add_episode(&server, name));
    let change = |id: &str, change| owner.call(api::CHANGE_EPISODE, &[id], &change);
    let decided = |decision| EpisodeChange { decision: Some(decision), ..Default::default() };
    let collection = change(
        &ids[0],
        EpisodeChange { name: Some("Thé \"vert\"/1".into()), trim: Some(2..12), ..decided(Decision::Approved) },
    )
    .collection;
    change(&ids[2], decided(Decision::Rejected));
    let zipped_names = |reply: Reply| {
        zip::ZipArchive::new(Cursor::new(reply.bytes()))
            .unwrap()
            .file_names()
            .map(|name| name.unwrap().into_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };

    let selected = zipped_names(export(&owner, ExportFormat::Npz, Selection::Episodes(ids.to_vec())));
    assert!(selected.contains("vert") && selected.contains("soup") && !selected.contains("spilt"), "{selected}");
    let approved = export(&owner, ExportFormat::Gltf, Selection::ApprovedIn(collection.clone()));
    assert!(approved.bytes().starts_with(b"glTF") && approved.header("content-disposition").contains("vert"));
    let poses = export(&owner, ExportFormat::Tum, Selection::ApprovedIn(collection));
    let mut archive = zip::ZipArchive::new(Cursor::new(poses.bytes())).unwrap();
    let head = archive.file_names().position(|name| name.unwrap().ends_with("head.tum")).unwrap();
    let head = std::io::read_to_string(archive.by_index(head).unwrap()).unwrap();
    assert_eq!(head.lines().filter(|line| !line.starts_with('#')).count(), 10);
    let nothing = api::NewExport { format: ExportFormat::Csv, selection: Selection::Episodes(vec![ids[2].clone()]) };
    assert_eq!(owner.ask(api::START_EXPORT, &[], &nothing).refusal(), (409, "nothing-to-export".into()));
}

#[test]
fn deleting_an_episode_removes_every_byte_of_it() {
    const PRIVATE: &str = "Wilhelmina";
    let server = Server::start();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), PRIVATE);
    let about = NewSubmission { collector: PRIVATE.into(), task: PRIVATE.into(), ..Default::default() };
    let episode = owner.outcome(&owner.upload(&recording, &about)).episode.unwrap();
    owner.call(api::ADD_COMMENT, &[&episode], &comment(PRIVATE));
    export(&owner, ExportFormat::Csv, Selection::Episodes(vec![episode.clone()]));
    let picture = |frame, camera| owner.get(&api::FRAME_PICTURE.path(&[&episode, "latest", frame, camera]));
    assert!(
        picture("3", "2").bytes().starts_with(b"\xff\xd8") && picture("3", "2").bytes() != picture("4", "2").bytes()
    );
    assert_eq!([picture("10", "0").status(), picture("0", "3").status()], [404, 422]);
    let depth = owner.ask(api::FRAME_DEPTH, &[&episode, "latest", "3"], &api::DepthQuery { width: Some(200) });
    // The width and the bit depth in a PNG's header.
    assert_eq!((&depth.bytes()[16..20], depth.bytes()[24]), (&200u32.to_be_bytes()[..], 16));
    owner.call(api::PROCESS_AGAIN, &[&episode], &());
    let job = JobProcess::held(server.process_id());
    let mut events = owner.events(&episode);
    assert_ne!(files_holding(&server.data(), PRIVATE), [""; 0]);

    owner.call(api::DELETE_EPISODE, &[&episode], &());
    job.await_death();
    eventually("the files to go", || {
        files_in(&server.data()).iter().all(|name| name.starts_with("catalogue")).then_some(())
    });
    assert_eq!(files_holding(&server.data(), PRIVATE), [""; 0]);
    assert!(events.any(|event| matches!(event, EpisodeEvent::Closed(_))));
    assert_eq!(owner.call(api::EXPORTS, &[], &()), []);
}
