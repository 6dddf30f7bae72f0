//! Every route, as every kind of caller.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use shared::api::{self, ExportFormat, ExportStatus, Grant, Id, NewFile, NewSubmission, Selection, tus};

use super::fixtures::{PASSWORD, add_collection, add_episode, add_member, comment};
use crate::sample;
use crate::server::{Client, Server, eventually};

/// Hold no key that works.
const STRANGERS: &str = "none made-up expired revoked";
const ANY_KEY: &str = "other-episode view comment collection upload other-upload invitation token member owner";
const ANYONE: &str = "none made-up expired revoked other-episode view comment collection upload other-upload invitation token member owner";
const MEMBERS: &str = "token member owner";
const IN_PERSON: &str = "member owner";
const VIEWERS: &str = "view comment collection token member owner";
const SENDERS: &str = "upload other-upload token member owner";
const ITS_SENDER: &str = "upload token member owner";

/// The route, who gets through, and the status that they get. Those that change a caller's keys come last.
#[rustfmt::skip]
const TABLE: &[(&str, &str, u16)] = &[
    ("GET /healthz", ANYONE, 200),
    ("GET /metrics", MEMBERS, 200),
    ("GET /api/openapi.json", ANY_KEY, 200),
    ("GET /api/session", ANYONE, 200),
    ("PATCH /api/account", IN_PERSON, 200),
    ("GET /api/members", MEMBERS, 200),
    ("DELETE /api/members/{id}", "owner", 200),
    ("GET /api/links", MEMBERS, 200),
    ("POST /api/links", MEMBERS, 200),
    ("DELETE /api/links/{id}", MEMBERS, 200),
    ("GET /api/tokens", IN_PERSON, 200),
    ("POST /api/tokens", IN_PERSON, 200),
    ("DELETE /api/tokens/{id}", IN_PERSON, 200),
    ("GET /api/collections", MEMBERS, 200),
    ("POST /api/collections", MEMBERS, 200),
    ("PATCH /api/collections/{id}", MEMBERS, 200),
    ("DELETE /api/collections/{id}", MEMBERS, 200),
    ("GET /api/rigs", MEMBERS, 200),
    ("POST /api/rigs", MEMBERS, 200),
    ("DELETE /api/rigs/{id}", MEMBERS, 200),
    ("GET /api/submissions", SENDERS, 200),
    ("POST /api/submissions", SENDERS, 200),
    ("GET /api/submissions/{id}", ITS_SENDER, 200),
    ("DELETE /api/submissions/{id}", ITS_SENDER, 200),
    ("OPTIONS /api/uploads", SENDERS, 204),
    ("POST /api/uploads", SENDERS, 201),
    ("HEAD /api/uploads/{id}", ITS_SENDER, 200),
    ("PATCH /api/uploads/{id}", ITS_SENDER, 204),
    ("DELETE /api/uploads/{id}", ITS_SENDER, 204),
    ("GET /api/episodes", "other-episode view comment collection token member owner", 200),
    ("GET /api/episodes/{id}", VIEWERS, 200),
    ("PATCH /api/episodes/{id}", MEMBERS, 200),
    ("GET /api/episodes/{id}/next-unreviewed", MEMBERS, 200),
    ("GET /api/episodes/{id}/events", VIEWERS, 200),
    ("GET /api/episodes/{id}/files/{revision}/{name}", VIEWERS, 200),
    ("GET /api/episodes/{id}/frames/{revision}/{frame}/cameras/{camera}", VIEWERS, 200),
    ("GET /api/episodes/{id}/frames/{revision}/{frame}/depth", VIEWERS, 200),
    ("GET /api/episodes/{id}/comments", VIEWERS, 200),
    ("POST /api/episodes/{id}/comments", "comment token member owner", 200),
    ("DELETE /api/episodes/{id}/comments/{comment}", MEMBERS, 200),
    ("GET /api/exports", MEMBERS, 200),
    ("POST /api/exports", MEMBERS, 200),
    ("GET /api/exports/{id}", MEMBERS, 200),
    ("GET /api/exports/{id}/file", MEMBERS, 200),
    ("DELETE /api/exports/{id}", MEMBERS, 200),
    ("POST /api/episodes/{id}/job", MEMBERS, 200),
    ("DELETE /api/episodes/{id}/job", MEMBERS, 200),
    ("DELETE /api/episodes/{id}", MEMBERS, 200),
    ("POST /api/sample", MEMBERS, 200),
    ("POST /api/session/key", ANYONE, 200),
    ("POST /api/session/join", "invitation", 200),
    ("POST /api/session", ANYONE, 200),
    ("DELETE /api/session", ANYONE, 200),
];

struct World {
    server: Server,
    owner: Client,
    episode: Id,
    callers: Vec<(&'static str, Client)>,
}

#[test]
fn every_route_admits_exactly_those_in_its_row() {
    let world = World::new();
    let document: Value = world.owner.get(api::OPENAPI.pattern).json();
    let routes_at = |(path, methods): (&String, &Value)| {
        methods
            .as_object()
            .unwrap()
            .keys()
            .map(|method| format!("{} {path}", method.to_uppercase()))
            .collect::<Vec<_>>()
    };
    let served: BTreeSet<String> = document["paths"].as_object().unwrap().iter().flat_map(routes_at).collect();
    assert_eq!(served, TABLE.iter().map(|(route, ..)| route.to_string()).collect(), "each route needs its row");

    for &(route, admitted, success) in TABLE {
        let is_in = |names: &str, name: &str| names.split(' ').any(|each| each == name);
        // One target for all who are turned away: that the first who is admitted still finds it shows that they did no harm.
        let mut target = None;
        let mut callers = world.callers.clone();
        callers.sort_by_key(|(name, _)| is_in(admitted, name));
        for (name, client) in &callers {
            let path = target.get_or_insert_with(|| world.path(route)).clone();
            let status = world.try_route(route, &path, name, client);
            if is_in(admitted, name) {
                assert_eq!(status, success, "{route} as {name}");
                target = target.filter(|_| route.starts_with("GET"));
            } else {
                let refusals: &[u16] = if is_in(STRANGERS, name) { &[401] } else { &[403, 404] };
                assert!(refusals.contains(&status), "{route} as {name} gave {status}");
            }
        }
    }
}

impl World {
    fn new() -> Self {
        let server = Server::start();
        let owner = server.owner();
        let episode = add_episode(&server, "shared");
        let other = add_episode(&server, "other");
        let collection = owner.call(api::EPISODE, &[&episode], &()).collection;
        let share = |episode: &Id, comment| Grant::Episode { episode: episode.clone(), comment };
        let upload = || Grant::Upload { collection: collection.clone(), rig: None };
        let holder = |grant| server.holder_of(&owner.link(grant).url);
        let expired = owner.call(
            api::CREATE_LINK,
            &[],
            &api::NewLink { grant: share(&episode, true), label: String::new(), lifetime_s: Some(0) },
        );
        let revoked = owner.link(share(&episode, true));
        let member = add_member(&server, "Mel");
        let token = member.call(api::CREATE_TOKEN, &[], &api::NewToken { label: "script".into(), lifetime_s: None });
        let callers = vec![
            ("none", server.anyone()),
            ("made-up", owner.bearing("0123456789abcdef0123456789abcdef")),
            ("expired", owner.bearing(&expired.url)),
            ("revoked", server.holder_of(&revoked.url)),
            ("other-episode", holder(share(&other, true))),
            ("view", holder(share(&episode, false))),
            ("comment", holder(share(&episode, true))),
            ("collection", holder(Grant::Collection { collection: collection.clone(), comment: false })),
            ("upload", holder(upload())),
            ("other-upload", holder(upload())),
            ("invitation", holder(Grant::Invitation { member: None })),
            ("token", owner.bearing(&token.key)),
            ("member", member),
            ("owner", server.owner()),
        ];
        owner.call(api::REVOKE_LINK, &[&revoked.link.id], &());
        Self { server, owner, episode, callers }
    }

    fn caller(&self, name: &str) -> &Client {
        &self.callers.iter().find(|(each, _)| *each == name).unwrap().1
    }

    /// With the ids of things that exist.
    fn path(&self, route: &str) -> String {
        let owner = &self.owner;
        let pattern = route.split_once(' ').unwrap().1;
        let submit = || self.caller("upload").call(api::SUBMIT, &[], &submission());
        let id = match pattern.split('/').nth(2).filter(|_| pattern.contains("{id}")) {
            Some("members") => add_member(&self.server, &unique()).call(api::SESSION, &[], &()).member.unwrap().id,
            Some("links") => owner.link(Grant::Episode { episode: self.episode.clone(), comment: false }).link.id,
            Some("collections") => add_collection(owner, &unique()),
            Some("rigs") => owner.call(api::STORE_RIG, &[], &rig()).id,
            Some("submissions") => submit().id,
            Some("uploads") => submit().uploads.remove(0).id,
            Some("exports") => self.finished_export(),
            Some("episodes") if route == "DELETE /api/episodes/{id}" => add_episode(&self.server, "doomed"),
            Some("episodes") => self.episode.clone(),
            _ => "{id}".into(),
        };
        let remark = || self.caller("comment").call(api::ADD_COMMENT, &[&self.episode], &comment("Hello")).id;
        let remark = pattern.contains("{comment}").then(remark).unwrap_or_default();
        let values = [
            ("{id}", &*id),
            ("{revision}", "latest"),
            ("{name}", "review.mp4"),
            ("{frame}", "2"),
            ("{camera}", "1"),
            ("{comment}", &remark),
        ];
        values.iter().fold(pattern.into(), |path, (name, value)| path.replace(name, value))
    }

    fn finished_export(&self) -> Id {
        let id = self.owner.call(api::START_EXPORT, &[], &self.export()).id;
        eventually("an export", || {
            matches!(self.owner.call(api::EXPORT, &[&id], &()).status, ExportStatus::Ready { .. }).then_some(())
        });
        id
    }

    fn export(&self) -> api::NewExport {
        api::NewExport { format: ExportFormat::Tum, selection: Selection::Episodes(vec![self.episode.clone()]) }
    }

    fn try_route(&self, route: &str, path: &str, name: &str, client: &Client) -> u16 {
        let view = json!({"kind": "episode", "episode": self.episode, "comment": false});
        let body = match route {
            "PATCH /api/account" | "POST /api/collections" | "PATCH /api/collections/{id}" => {
                json!({"name": if name == "member" && route.ends_with("account") { "Mel".into() } else { unique() }})
            }
            "POST /api/links" => json!({"grant": view}),
            "POST /api/tokens" => json!({"label": "another"}),
            "POST /api/rigs" => json!(rig()),
            "POST /api/submissions" => json!(submission()),
            "PATCH /api/episodes/{id}" => json!({"task": "stir"}),
            "POST /api/episodes/{id}/comments" => json!(comment("Hello")),
            "POST /api/exports" => json!(self.export()),
            "POST /api/session/key" => {
                json!({"key": crate::server::key_of(&self.owner.link(serde_json::from_value(view).unwrap()).url)})
            }
            "POST /api/session/join" => json!({"name": "Ida", "password": PASSWORD}),
            "POST /api/session" => json!({"name": "Mel", "password": PASSWORD}),
            _ => json!(null),
        };
        // A token is its maker's alone, so each caller who can make one tries their own, and the rest the member's.
        let token = || {
            self.caller(if name == "owner" { name } else { "member" }).call(
                api::CREATE_TOKEN,
                &[],
                &api::NewToken { label: unique(), lifetime_s: None },
            )
        };
        let path = if path.contains("{id}") { path.replace("{id}", &token().token.id) } else { path.into() };
        let headers = [
            (tus::RESUMABLE, tus::VERSION),
            (tus::OFFSET, "0"),
            ("content-type", tus::CONTENT_TYPE),
            ("upload-length", "100"),
            ("upload-metadata", "filename YS56aXA="),
        ];
        let method = route.split_once(' ').unwrap().0;
        let answer = match method {
            "POST" | "PATCH" => client.start(method, &path, &headers, body.to_string()),
            _ => client.start(method, &path, &headers, ()),
        };
        answer.unwrap_or_else(|error| panic!("{route} as {name}: {error}")).status().as_u16()
    }
}

fn unique() -> String {
    format!("{:x}", rand::random::<u64>())
}

fn submission() -> NewSubmission {
    NewSubmission {
        name: "take".into(),
        files: vec![NewFile { path: unique(), size: 100, mark: 0 }],
        ..Default::default()
    }
}

fn rig() -> api::NewRig {
    api::NewRig {
        name: "Helmet".into(),
        file_name: "rig.yaml".into(),
        calibration: std::fs::read(sample().join("calibration.yaml")).unwrap(),
    }
}
