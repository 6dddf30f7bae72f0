//! PostgreSQL, S3, and machines that share nothing else.

use std::process::Stdio;

use rustix::process::Signal;
use shared::api::{self, EpisodeEvent, ExportFormat, Grant, Selection, Status};

use super::fixtures::*;
use super::library;
use super::services::{Process, S3_SECRET, Services};
use crate::server::{Server, eventually, scratch};

fn serving(services: &Services) -> Server {
    let mut server = services.machine(&["--jobs", "0"]);
    server.resume();
    server
}

#[test]
fn killing_one_of_two_workers_loses_no_job() {
    let services = Services::start();
    let folder = scratch();
    let server = serving(&services);
    let machines = [(); 2].map(|()| services.machine(&[]));
    let start = |machine: &Server| {
        machine.command("worker").args(["--worker-timeout-s", "6"]).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut workers: Vec<Process> = machines.iter().map(|machine| Process(start(machine), Signal::KILL)).collect();
    let owner = server.owner();
    let first = short_recording(folder.path(), "take");
    let recordings = [1, 2, 3].map(|number| variant_of(&first, number));
    // One file in two parts, which the bucket keeps apart.
    let (_, uploads) = owner.announce(&recordings[0], &Default::default());
    uploads.iter().for_each(|(upload, bytes)| drop(owner.append(&upload.id, 0, &bytes[..bytes.len() / 3])));
    let ids = recordings.each_ref().map(|recording| owner.upload(recording, &Default::default()));

    let (busy, job) =
        eventually("a job", || (0..2).find_map(|index| Some((index, JobProcess::of(workers[index].0.id())?))));
    job.signal(Signal::STOP);
    assert!(!job.environment().contains(S3_SECRET) && !job.environment().contains("postgres://"));
    drop(workers.remove(busy));
    job.await_death();
    let mut episodes = Vec::new();
    for (id, recording) in ids.iter().zip(&recordings) {
        let done = owner.outcome(id);
        assert!(matches!(done.status, Status::Done(_)), "{:?}", done.status);
        episodes.extend(done.episode);
        assert_whole(&owner, episodes.last().unwrap(), recording);
    }
    assert_eq!([jobs_ended(&owner, "check"), jobs_ended(&owner, "process")], [[3, 0, 0]; 2]);

    assert!(owner.get(&api::FRAME_PICTURE.path(&[&episodes[0], "latest", "3", "0"])).bytes().starts_with(b"\xff\xd8"));
    assert!(export(&owner, ExportFormat::Npz, Selection::Episodes(episodes.clone())).bytes().starts_with(b"PK"));
    episodes.iter().for_each(|episode| owner.call(api::DELETE_EPISODE, &[episode], &()));
    eventually("the bucket to empty", || files_in(&services.bucket()).is_empty().then_some(()));
    assert_eq!(files_in(&server.data()), [""; 0]);
}

#[test]
fn the_catalogue_is_the_same_and_a_second_server_sees_every_change() {
    let services = Services::start();
    let first = serving(&services);
    library::exercise(&first);
    let owner = first.owner();
    let second = serving(&services);
    let episode = all_episodes(&owner).remove(0).id;
    let link = owner.link(Grant::Episode { episode: episode.clone(), comment: false });
    let mut events = second.holder_of(&link.url).events(&episode);
    owner.call(api::ADD_COMMENT, &[&episode], &comment("From afar"));
    assert!(events.any(|event| matches!(event, EpisodeEvent::Comments(all) if !all.is_empty())));
    owner.call(api::REVOKE_LINK, &[&link.link.id], &());
    assert!(matches!(events.last(), Some(EpisodeEvent::Closed(_))));

    let mut guess = second.anyone();
    let password = |password: &str| api::NameAndPassword { name: "Mel".into(), password: password.into() };
    assert_eq!(guess.ask(api::SIGN_IN, &[], &password("wrong")).status(), 401);
    guess.keep_cookie(&guess.ask(api::SIGN_IN, &[], &password(PASSWORD)));
}
