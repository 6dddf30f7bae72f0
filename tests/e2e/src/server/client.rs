//! A caller of the API: a browser with its cookie, or a script with its key.

use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shared::api::{self, Endpoint, EpisodeEvent, Grant, Id, Method, NewFile, NewLink, NewSubmission, Submission, tus};
use shared::finding::Finding;
use ureq::http::{Request, Response};

use super::eventually;

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    origin: String,
    /// The name and value of the header that holds its keys.
    pub credentials: Option<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply(pub Response<Vec<u8>>);

impl Reply {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn header(&self, name: &str) -> &str {
        self.0.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.body()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into()
    }

    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self) -> T {
        serde_json::from_slice(self.bytes())
            .unwrap_or_else(|error| panic!("{error} in {} {:.500}", self.status(), self.text()))
    }

    /// The status and the code of an error.
    #[track_caller]
    pub fn refusal(&self) -> (u16, String) {
        (self.status(), self.json::<Finding>().code.into())
    }
}

pub fn key_of(link: &str) -> &str {
    link.split_once(api::KEY_FRAGMENT).map_or(link, |(_, key)| key)
}

impl Client {
    pub fn new(origin: String) -> Self {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(super::PATIENCE));
        Self { agent: config.build().into(), origin, credentials: None }
    }

    /// With a token, or the key of a link.
    pub fn bearing(&self, key: &str) -> Self {
        Self {
            credentials: Some(("authorization", format!("Bearer {}", key_of(key)))),
            ..Self::new(self.origin.clone())
        }
    }

    /// As the page does with a link.
    #[track_caller]
    pub fn open(&mut self, link: &str) {
        let reply = self.ask(api::PRESENT_KEY, &[], &api::PresentedKey { key: key_of(link).into() });
        self.keep_cookie(&reply);
    }

    #[track_caller]
    pub fn keep_cookie(&mut self, reply: &Reply) {
        assert_eq!(reply.status(), 200, "{}", reply.text());
        self.credentials = reply.header("set-cookie").split(';').next().map(|cookie| ("cookie", cookie.into()));
    }

    /// Gives the answer as soon as its head has come.
    pub fn start(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ureq::AsSendBody,
    ) -> Result<Response<ureq::Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let headers =
            self.credentials.iter().map(|(name, value)| (*name, value.as_str())).chain(headers.iter().copied());
        self.agent.run(headers.fold(request, |request, (name, value)| request.header(name, value)).body(body)?)
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Reply, ureq::Error> {
        let response = if body.is_empty() {
            self.start(method, path, headers, ())
        } else {
            self.start(method, path, headers, body)
        };
        let (head, body) = response?.into_parts();
        Ok(Reply(Response::from_parts(head, body.into_with_config().read_to_vec()?)))
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        self.try_send(method, path, headers, body).unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], &[])
    }

    /// Whatever the server answers.
    #[track_caller]
    pub fn ask<In: Serialize, Out>(&self, endpoint: Endpoint<In, Out>, values: &[&str], input: &In) -> Reply {
        let path = endpoint.path(values);
        let method = endpoint.method;
        match method {
            _ if size_of::<In>() == 0 => self.send(method.name(), &path, &[], &[]),
            Method::Get => self.get(&format!("{path}?{}", serde_urlencoded::to_string(input).expect("it is flat"))),
            _ => self.send(method.name(), &path, &[], &serde_json::to_vec(input).expect("it is plain data")),
        }
    }

    /// A call that must succeed.
    #[track_caller]
    pub fn call<In: Serialize, Out: DeserializeOwned>(
        &self,
        endpoint: Endpoint<In, Out>,
        values: &[&str],
        input: &In,
    ) -> Out {
        let pattern = endpoint.pattern;
        let reply = self.ask(endpoint, values, input);
        assert_eq!(reply.status(), 200, "{pattern}: {}", reply.text());
        reply.json()
    }

    #[track_caller]
    pub fn link(&self, grant: Grant) -> api::CreatedLink {
        self.call(api::CREATE_LINK, &[], &NewLink { grant, label: String::new(), lifetime_s: None })
    }

    /// The events of an episode as they come, until the stream ends.
    #[track_caller]
    pub fn events(&self, episode: &str) -> impl Iterator<Item = EpisodeEvent> + use<> {
        let response = self.start("GET", &api::EPISODE_EVENTS.path(&[episode]), &[], ()).expect("the server answers");
        assert_eq!(response.status(), 200);
        let lines = BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok);
        lines.filter_map(|line| Some(serde_json::from_str(line.strip_prefix("data:")?).expect("it is an event")))
    }

    pub fn append(&self, upload: &str, offset: u64, bytes: &[u8]) -> Result<Reply, ureq::Error> {
        let headers =
            [(tus::RESUMABLE, tus::VERSION), ("content-type", tus::CONTENT_TYPE), (tus::OFFSET, &offset.to_string())];
        self.try_send("PATCH", &api::TUS_APPEND.path(&[upload]), &headers, bytes)
    }

    /// Names the files of a folder, or one file, and gives the submission with the bytes of each upload.
    #[track_caller]
    pub fn announce(&self, recording: &Path, about: &NewSubmission) -> (Id, Vec<(api::Upload, Vec<u8>)>) {
        let entries = std::fs::read_dir(recording).map(|entries| entries.flatten().map(|entry| entry.path()).collect());
        let paths: Vec<_> = entries.unwrap_or_else(|_| vec![recording.to_owned()]);
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let contents: Vec<Vec<u8>> = paths.iter().map(|path| std::fs::read(path).expect("the test made it")).collect();
        let files = paths
            .iter()
            .zip(&contents)
            .map(|(path, bytes)| NewFile::new(name(path), bytes.len() as u64, bytes))
            .collect();
        let opened = self.call(api::SUBMIT, &[], &NewSubmission { name: name(recording), files, ..about.clone() });
        (opened.id, opened.uploads.into_iter().zip(contents).collect())
    }

    /// Sends whatever the server still lacks of a recording, and gives the id of its submission.
    #[track_caller]
    pub fn upload(&self, recording: &Path, about: &NewSubmission) -> Id {
        let (id, uploads) = self.announce(recording, about);
        for (upload, bytes) in uploads {
            let reply =
                self.append(&upload.id, upload.offset, &bytes[upload.offset as usize..]).expect("the server answers");
            assert_eq!(reply.status(), 204, "{}", reply.text());
        }
        id
    }

    #[track_caller]
    pub fn submission_when(&self, id: &str, reached: impl Fn(&Submission) -> bool) -> Submission {
        let enough = |submission: &Submission| reached(submission) || submission.status.is_final();
        eventually("a submission", || Some(self.call(api::SUBMISSION, &[id], &())).filter(enough))
    }

    /// Waits until nothing more will happen to a submission.
    #[track_caller]
    pub fn outcome(&self, id: &str) -> Submission {
        self.submission_when(id, |_| false)
    }
}
