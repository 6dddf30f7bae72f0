//! The catalogue, which must behave the same on either database.

use shared::api::{self, Clip, Decision, EpisodeChange, EpisodeEvent, EpisodeQuery, EpisodeState, Grant, Order};
use shared::episode::files;

use super::fixtures::{FRAMES, add_collection, add_episode, add_member, comment, file_of};
use crate::refuse;
use crate::server::{Client, Server, scratch};

#[test]
fn on_sqlite_and_a_folder() {
    exercise(&Server::with(&["--jobs", "0"]));
}

/// The server must be new, and run no jobs.
pub fn exercise(server: &Server) {
    let ids = ["Küche 100%", "bench", "Attic"].map(|name| add_episode(server, name));
    let member = add_member(server, "Mel");
    review(&member, &ids);
    search(&member, &ids);
    comments(server, &member, &ids[0]);
    byte_ranges(&member, &ids[0]);
}

fn review(member: &Client, [kitchen, bench, attic]: &[String; 3]) {
    let change = |id: &str, change| member.ask(api::CHANGE_EPISODE, &[id], &change);
    let clips = vec![
        Clip { frames: 10..20, label: "Pour".into() },
        Clip { frames: 0..10, label: "'; DROP TABLE episodes; --".into() },
    ];
    let tags = Some(["Ünë", " wet ", "WET", ""].map(String::from).into());
    let first = EpisodeChange {
        task: Some("Make tea".into()),
        tags,
        trim: Some(2..25),
        clips: Some(clips.clone()),
        ..Default::default()
    };
    let changed: api::Episode = change(kitchen, first).json();
    assert_eq!((changed.tags, changed.trim), (vec!["wet".into(), "ünë".into()], Some(2..25)));
    assert_eq!(changed.clips, [clips[1].clone(), clips[0].clone()]);
    let untrimmed: api::Episode = change(kitchen, EpisodeChange { trim: Some(0..FRAMES), ..Default::default() }).json();
    assert_eq!((untrimmed.trim, &*untrimmed.task), (None, "Make tea"));
    for (name, trim) in [(" ", 0..1), ("fine", 5..5), ("fine", 0..FRAMES + 1), (&"long".repeat(60), 0..1)] {
        assert_eq!(
            change(kitchen, EpisodeChange { name: Some(name.into()), trim: Some(trim), ..Default::default() }).status(),
            400
        );
    }

    let next = |id: &str| member.call(api::NEXT_UNREVIEWED, &[id], &());
    assert_eq!([next(kitchen), next(attic)], [Some(bench.clone()), Some(kitchen.clone())]);
    let decide = |id, decision| {
        change(id, EpisodeChange { decision: Some(decision), reason: Some("Blurred".into()), ..Default::default() })
    };
    let rejected: api::Episode = decide(bench, Decision::Rejected).json();
    assert_eq!((&*rejected.reviewer, &*rejected.reason), ("Mel", "Blurred"));
    decide(attic, Decision::Approved);
    assert_eq!([next(kitchen), next(bench)], [None, Some(kitchen.clone())]);
}

fn search(member: &Client, [_, bench, attic]: &[String; 3]) {
    let other = add_collection(member, "Other");
    member.call(
        api::CHANGE_EPISODE,
        &[attic],
        &EpisodeChange { collection: Some(other.clone()), ..Default::default() },
    );
    assert_eq!(member.ask(api::DELETE_COLLECTION, &[&other], &()).refusal(), (409, "not-empty".into()));
    assert_eq!(member.call(api::PROCESS_AGAIN, &[bench], &()).state, EpisodeState::Queued);
    let initials = |query: &str| {
        let page = member.call(api::EPISODES, &[], &serde_urlencoded::from_str::<EpisodeQuery>(query).unwrap());
        page.episodes.iter().map(|episode| &episode.name[..1]).collect::<String>()
    };
    let expected = [
        ("", "AbK"),
        ("order=oldest&offset=1&limit=1", "b"),
        ("order=name", "AbK"),
        ("search=KÜCHE+tea+pour+ÜNË", "K"),
        ("search=tea+attic", ""),
        ("search=%25", "K"),
        ("search=_", ""),
        ("search=%00", ""),
        ("tag=WET", "K"),
        ("tag=we", ""),
        ("decision=rejected", "b"),
        ("state=queued", "b"),
        ("state=ready&keep=true", "AK"),
        ("keep=false", ""),
        (&format!("collection={other}"), "A"),
    ];
    for (query, found) in expected {
        assert_eq!(initials(query), found, "{query}");
    }
    for order in [Order::Longest, Order::Shortest, Order::Best, Order::Worst] {
        let page =
            member.call(api::EPISODES, &[], &EpisodeQuery { order: Some(order), limit: Some(2), ..Default::default() });
        assert_eq!((page.episodes.len(), page.total), (2, 3));
    }
    let counts: Vec<_> = member
        .call(api::COLLECTIONS, &[], &())
        .iter()
        .map(|each| (each.episodes, each.approved, each.duration_s))
        .collect();
    assert_eq!(counts, [(2, 0, 1.0), (1, 1, 0.5)]);
    assert_eq!(member.call(api::CANCEL_JOB, &[bench], &()).state, EpisodeState::Ready);
}

fn comments(server: &Server, member: &Client, episode: &str) {
    let link = member.link(Grant::Episode { episode: episode.into(), comment: true });
    assert_eq!(member.call(api::LINKS, &[], &api::LinkQuery { subject: Some(episode.into()) }), [link.link]);
    let guest = server.holder_of(&link.url);
    let mut heard = member
        .events(episode)
        .filter_map(|event| if let EpisodeEvent::Comments(all) = event { Some(all) } else { None });
    assert_eq!(heard.next(), Some(Vec::new()));
    let theirs = guest.call(api::ADD_COMMENT, &[episode], &comment("<b>Look</b>\nhere"));
    assert_eq!(
        (&*theirs.text, &*theirs.author, theirs.guest, theirs.may_delete),
        ("<b>Look</b>\nhere", "A guest", true, false)
    );
    assert_eq!(heard.next(), Some(vec![api::Comment { may_delete: true, ..theirs.clone() }]));
    assert_eq!(
        guest
            .ask(api::ADD_COMMENT, &[episode], &api::NewComment { frames: FRAMES..FRAMES + 1, ..comment("Late") })
            .status(),
        400
    );

    let owners = server.owner().call(api::ADD_COMMENT, &[episode], &comment("Mine"));
    assert_eq!(
        [&owners.id, &theirs.id].map(|id| member.ask(api::DELETE_COMMENT, &[episode, id], &()).status()),
        [403, 200]
    );
    // A stream that is opened again has missed nothing.
    assert!(
        matches!(guest.events(episode).nth(1), Some(EpisodeEvent::Comments(all)) if all.len() == 1 && all[0].author == "Owner")
    );
}

fn byte_ranges(member: &Client, episode: &str) {
    let path = api::EPISODE_FILE.path(&[episode, "latest", files::REVIEW_VIDEO]);
    let whole = file_of(member, episode, files::REVIEW_VIDEO);
    let size = whole.len();
    for (asked, range) in [
        ("bytes=10-19", 10..20),
        ("bytes=100-", 100..size),
        ("bytes=-5", size - 5..size),
        ("bytes=0-99999999", 0..size),
    ] {
        let reply = member.send("GET", &path, &[("range", asked)], &[]);
        assert_eq!(
            (reply.status(), reply.header("content-range")),
            (206, &*format!("bytes {}-{}/{size}", range.start, range.end - 1))
        );
        assert!(reply.bytes() == &whole[range]);
    }
    assert_eq!(member.send("GET", &path, &[("range", &format!("bytes={size}-"))], &[]).status(), 416);
    assert!(member.send("GET", &path, &[("range", "bytes=0-9"), ("if-range", "\"another\"")], &[]).bytes() == whole);
}

#[test]
fn an_episode_that_is_not_whole_is_not_imported() {
    let server = Server::start();
    let folder = scratch();
    let episode = folder.path().join("episode");
    synthetic::Synthetic::new(5).write(&episode).unwrap();
    std::fs::remove_file(episode.join(files::track_piece(0))).unwrap();
    assert!(refuse(server.command("import").arg(&episode)).contains("tracks/00000.bin"));
    assert!(refuse(server.command("import").arg(folder.path())).contains(files::MANIFEST));
    assert_eq!(server.owner().call(api::EPISODES, &[], &Default::default()).total, 0);
}
