//! Backup and restore, from a folder to PostgreSQL and S3 and back.

use shared::api::{self, EpisodeChange, Grant, Status};
use shared::episode::files;

use super::fixtures::*;
use super::services::Services;
use crate::server::{Server, scratch};
use crate::{refuse, succeed};

#[test]
fn a_running_server_is_restored_whole_on_either_kind_of_storage() {
    let services = Services::start();
    let folder = scratch();
    let first = Server::with(&["--jobs", "0"]);
    let recording = short_recording(folder.path(), "waiting");
    let member = add_member(&first, "Mel");
    let episode = add_episode(&first, "done");
    member.call(
        api::CHANGE_EPISODE,
        &[&episode],
        &EpisodeChange { trim: Some(1..9), task: Some("Thé".into()), ..Default::default() },
    );
    member.call(api::ADD_COMMENT, &[&episode], &comment("Kept"));
    let link = member.link(Grant::Episode { episode: episode.clone(), comment: false }).url;
    let waiting = member.upload(&recording, &Default::default());
    let state = |server: &Server| {
        let owner = server.owner();
        let guest = server.holder_of(&link);
        let catalogue = (
            owner.call(api::EPISODE, &[&episode], &()),
            guest.call(api::COMMENTS, &[&episode], &()),
            owner.call(api::MEMBERS, &[], &()),
        );
        (catalogue, [files::REVIEW_VIDEO, "source/cam1.mp4"].map(|name| file_of(&owner, &episode, name)))
    };

    let mut second = services.machine(&["--jobs", "0"]);
    let mut third = Server::stopped(&[], Vec::new());
    let backups = ["one", "two"].map(|name| folder.path().join(name));
    succeed(first.command("backup").arg(&backups[0]));
    succeed(second.command("restore").arg(&backups[0]));
    second.resume();
    assert!(state(&second) == state(&first));
    succeed(second.command("backup").arg(&backups[1]));
    succeed(third.command("restore").arg(&backups[1]));
    third.resume();
    assert!(state(&third) == state(&first));
    let done = third.owner().outcome(&waiting);
    assert!(matches!(done.status, Status::Done(_)), "{:?}", done.status);
    assert_whole(&third.owner(), &done.episode.unwrap(), &recording);

    assert!(refuse(first.command("restore").arg(&backups[1])).contains("has used this catalogue"));
    assert!(refuse(first.command("backup").arg(&backups[1])).contains("exists already"));
    std::fs::remove_dir_all(first.data().join("files/episodes")).unwrap();
    assert!(refuse(first.command("backup").arg(folder.path().join("torn"))).contains(&episode));
    assert!(!folder.path().join("torn").exists());
}
