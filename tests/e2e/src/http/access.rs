//! What links show and when they stop, passwords, and what guards a browser.

use std::io::Read;

use shared::api::{self, AccountChange, EpisodeChange, EpisodeEvent, EpisodeQuery, Grant, NameAndPassword, Right};
use shared::episode::files;

use super::fixtures::{PASSWORD, add_episode, add_member, all_episodes, comment, file_of, files_holding};
use crate::server::{Client, Server, eventually, key_of, scratch};
use crate::{refuse, succeed};

fn sign_in(client: &Client, name: &str, password: &str) -> crate::server::Reply {
    client.ask(api::SIGN_IN, &[], &NameAndPassword { name: name.into(), password: password.into() })
}

#[test]
fn a_share_link_shows_what_the_viewer_needs_and_no_more() {
    let server = Server::start();
    let owner = server.owner();
    let episode = add_episode(&server, "shared");
    add_episode(&server, "private");
    let change = EpisodeChange {
        tags: Some(vec!["elm-street".into()]),
        decision: Some(api::Decision::Approved),
        ..Default::default()
    };
    owner.call(api::CHANGE_EPISODE, &[&episode], &change);
    let guest = server.holder_of(&owner.link(Grant::Episode { episode: episode.clone(), comment: false }).url);

    let [seen] = &all_episodes(&guest)[..] else { panic!("the guest sees another episode") };
    assert_eq!((&*seen.name, seen.right, seen.tags.len(), &*seen.reviewer), ("shared", Right::View, 0, ""));
    for query in [
        EpisodeQuery { search: Some("elm".into()), ..Default::default() },
        EpisodeQuery { tag: Some("elm-street".into()), ..Default::default() },
    ] {
        assert_eq!([&owner, &guest].map(|client| client.call(api::EPISODES, &[], &query).total), [1, 0]);
    }
    let status =
        |client: &Client, name: &str| client.get(&api::EPISODE_FILE.path(&[&episode, "latest", name])).status();
    for name in [files::MANIFEST, files::OVERVIEW, files::REVIEW_VIDEO, &files::track_piece(0)] {
        assert_eq!(status(&guest, name), 200, "{name}");
    }
    let tells_name = |client| String::from_utf8(file_of(client, &episode, files::MANIFEST)).unwrap().contains("shared");
    assert_eq!([&owner, &guest].map(tells_name), [true, false]);
    for name in ["source/cam0.mp4", "source%2Fcam0.mp4", files::HANDS_CSV] {
        assert_eq!([status(&owner, name), status(&guest, name)], [200, 403], "{name}");
    }
    for name in ["tracks/../source/cam0.mp4", "tracks/%2E%2E/source/cam0.mp4", "../../../../catalogue.sqlite", "tracks"]
    {
        assert!(status(&owner, name) == 404 && [403, 404].contains(&status(&guest, name)), "{name}");
    }
}

#[test]
fn revoking_a_link_ends_its_open_stream_and_its_download() {
    let server = Server::start();
    let folder = scratch();
    // Longer than any socket's buffers.
    const VIDEO_BYTES: u64 = 64 << 20;
    let made = folder.path().join("episode");
    synthetic::Synthetic::new(5).write(&made).unwrap();
    std::fs::File::options().write(true).open(made.join(files::REVIEW_VIDEO)).unwrap().set_len(VIDEO_BYTES).unwrap();
    let owner = server.owner();
    let episode = server.import(&made);
    let link = owner.link(Grant::Episode { episode: episode.clone(), comment: true });
    let guest = server.holder_of(&link.url);
    let mut events = guest.events(&episode).skip(2);
    let video = api::EPISODE_FILE.path(&[&episode, "latest", files::REVIEW_VIDEO]);
    let mut video = guest.start("GET", &video, &[], ()).unwrap().into_body().into_reader();
    video.read_exact(&mut [0; 100]).unwrap();
    owner.call(api::ADD_COMMENT, &[&episode], &comment("Before"));
    assert!(matches!(events.next(), Some(EpisodeEvent::Comments(all)) if all[0].text == "Before"));

    owner.call(api::REVOKE_LINK, &[&link.link.id], &());
    owner.call(api::ADD_COMMENT, &[&episode], &comment("After"));
    assert!(
        matches!(&events.collect::<Vec<_>>()[..], [EpisodeEvent::Closed(finding)] if finding.code.as_str() == "unauthorised")
    );
    assert!(std::io::copy(&mut video, &mut std::io::sink()).is_err());
    assert_eq!(
        guest.ask(api::PRESENT_KEY, &[], &api::PresentedKey { key: key_of(&link.url).into() }).refusal(),
        (401, "dead-link".into())
    );
}

#[test]
fn a_link_expires_on_an_open_stream_too() {
    let server = Server::start();
    let episode = add_episode(&server, "brief");
    let new = api::NewLink {
        grant: Grant::Episode { episode: episode.clone(), comment: false },
        label: String::new(),
        lifetime_s: Some(4),
    };
    let guest = server.anyone().bearing(&server.owner().call(api::CREATE_LINK, &[], &new).url);
    assert!(matches!(guest.events(&episode).last(), Some(EpisodeEvent::Closed(_))));
    assert_eq!(guest.ask(api::EPISODE, &[&episode], &()).status(), 401);
}

#[test]
fn a_member_joins_once_changes_their_password_and_leaves_with_their_keys() {
    let server = Server::start();
    let owner = server.owner();
    let invitation = owner.link(Grant::Invitation { member: None }).url;
    let mut mel = server.holder_of(&invitation);
    let late = server.holder_of(&invitation);
    let join = |client: &Client, name: &str, password: &str| {
        client.ask(api::JOIN, &[], &NameAndPassword { name: name.into(), password: password.into() })
    };
    assert_eq!(join(&mel, "Mel", "short").status(), 400);
    assert_eq!(join(&mel, "OWNER", PASSWORD).refusal(), (409, "name-taken".into()));
    mel.keep_cookie(&join(&mel, "Mél", PASSWORD));
    assert_eq!(join(&late, "Late", PASSWORD).status(), 401);
    let invite = api::NewLink {
        grant: Grant::Invitation { member: Some("owner".into()) },
        label: String::new(),
        lifetime_s: None,
    };
    assert_eq!(mel.ask(api::CREATE_LINK, &[], &invite).status(), 403);

    let mut phone = server.anyone();
    phone.keep_cookie(&sign_in(&phone, " MÉL ", PASSWORD));
    let change = |old: &str| AccountChange {
        name: "Mél".into(),
        new_password: Some("another long one".into()),
        old_password: Some(old.into()),
    };
    assert_eq!(mel.ask(api::CHANGE_ACCOUNT, &[], &change("a wrong one")).refusal(), (401, "wrong-password".into()));
    let id = mel.call(api::CHANGE_ACCOUNT, &[], &change(PASSWORD)).member.unwrap().id;
    assert_eq!([phone.get("/api/episodes").status(), sign_in(&phone, "Mél", PASSWORD).status()], [401, 401]);

    let token =
        mel.bearing(&mel.call(api::CREATE_TOKEN, &[], &api::NewToken { label: "script".into(), lifetime_s: None }).key);
    let link = mel.bearing(&mel.link(Grant::Episode { episode: add_episode(&server, "one"), comment: false }).url);
    let statuses = || [&mel, &token, &link].map(|client| client.get("/api/episodes").status());
    assert_eq!(statuses(), [200; 3]);
    owner.call(api::REMOVE_MEMBER, &[&id], &());
    assert_eq!(statuses(), [401; 3]);
}

#[test]
fn guessing_a_password_is_stopped_and_locks_out_nobody_else() {
    let server = Server::start();
    add_member(&server, "Mel");
    add_member(&server, "Ida");
    let anyone = server.anyone();
    let statuses: Vec<u16> = (0..12).map(|guess| sign_in(&anyone, "Mel", &format!("guess {guess}")).status()).collect();
    assert_eq!(statuses, [[401; 10].as_slice(), &[429; 2]].concat());
    assert_eq!([sign_in(&anyone, "Mel", PASSWORD).status(), sign_in(&anyone, "Ida", PASSWORD).status()], [429, 200]);
}

#[test]
fn no_secret_reaches_the_disk_or_the_log() {
    let mut server = Server::with(&["--log-json"]);
    let owner = server.owner();
    let member = add_member(&server, "Mel");
    let link = owner.link(Grant::Episode { episode: add_episode(&server, "one"), comment: false }).url;
    let token = succeed(server.command("token").arg("script"));
    assert_eq!([&link, token.trim()].map(|key| owner.bearing(key).get("/api/episodes").status()), [200; 2]);
    assert_eq!(sign_in(&owner, "a password in the wrong box", PASSWORD).status(), 401);
    server.kill();
    let cookie = member.credentials.unwrap().1;
    let session = cookie.split_once('=').unwrap().1;
    for secret in [key_of(&server.link), key_of(&link), token.trim(), session, PASSWORD, "in the wrong box"] {
        assert_eq!(files_holding(&server.data(), secret), [""; 0]);
        assert!(!server.log().contains(secret));
    }
    assert_ne!(files_holding(&server.data(), "$argon2id$"), [""; 0]);
    let lines: Vec<serde_json::Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/api/episodes" && line["status"] == 200));
    let mode = |path| std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(path).unwrap());
    assert_eq!([mode(server.data()), mode(server.data().join("catalogue.sqlite"))].map(|mode| mode & 0o077), [0, 0]);
}

#[test]
fn a_new_sign_in_link_replaces_the_old_and_sessions_outlive_a_restart() {
    let mut server = Server::start();
    let owner = server.owner();
    let first = server.link.clone();
    let second = succeed(&mut server.command("sign-in-link"));
    assert!(second.starts_with(&server.url("/#key=")));
    assert_eq!([&first, second.trim()].map(|link| owner.bearing(link).get("/api/members").status()), [401, 200]);
    assert!(server.stop().unwrap().success());
    server.resume();
    eventually("the server", || owner.try_send("GET", "/healthz", &[], &[]).ok());
    assert_eq!(owner.get("/api/members").status(), 200);
    assert!(refuse(server.command("sign-in-link").args(["--data", "no-such-folder"])).contains("no-such-folder"));
}

#[test]
fn other_names_and_other_origins_are_turned_away() {
    let server = Server::start();
    let owner = server.owner();
    let with = |method, path, header| {
        owner.send(method, path, &[header], if method == "GET" { b"" } else { br#"{"name": "New"}"# }).status()
    };
    assert_eq!(
        ["localhost:1", "[::1]", "rebound.test"].map(|host| with("GET", "/api/episodes", ("host", host))),
        [200, 200, 421]
    );
    assert_eq!(with("GET", "/healthz", ("host", "probe.test")), 200);
    let origins = ["http://127.0.0.1:1", "null", "https://elsewhere.test", &server.url("")];
    assert_eq!(origins.map(|origin| with("POST", "/api/collections", ("origin", origin))), [403, 403, 403, 200]);
    let page = server.anyone().get("/");
    assert!(
        page.header("content-security-policy").contains("frame-ancestors 'none'")
            && page.header("referrer-policy") == "no-referrer"
    );
    assert!(owner.link(Grant::Invitation { member: None }).this_computer_only);
}

#[test]
fn behind_tls_links_and_cookies_are_for_the_public_address() {
    let server = Server::with(&["--public-url", "https://hands.test"]);
    assert!(server.link.starts_with("https://hands.test/#key="));
    let key = serde_json::to_vec(&api::PresentedKey { key: key_of(&server.link).into() }).unwrap();
    let reply = server.anyone().send(
        "POST",
        api::PRESENT_KEY.pattern,
        &[("host", "hands.test"), ("origin", "https://hands.test")],
        &key,
    );
    let cookie = reply.header("set-cookie");
    assert!(
        cookie.starts_with("__Host-")
            && ["; HttpOnly", "; Secure", "; SameSite=Strict"].iter().all(|part| cookie.contains(part)),
        "{cookie}"
    );
    let link = server.owner().link(Grant::Invitation { member: None });
    assert!(link.url.starts_with("https://hands.test/join#key=") && !link.this_computer_only);
    assert!(
        refuse(server.command("serve").args(["--listen", "127.0.0.1:0", "--public-url", "https://hands.test/sub"]))
            .contains("no path")
    );
}
