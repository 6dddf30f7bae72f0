//! Every endpoint. The server routes by these values, and clients call by them.

use std::marker::PhantomData;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Head,
    Options,
    Post,
    Patch,
    Delete,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Head => "HEAD",
            Self::Options => "OPTIONS",
            Self::Post => "POST",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
        }
    }
}

/// An endpoint that takes `In` and gives `Out`. For `()` nothing is sent, and the answer is JSON's `null`.
pub struct Endpoint<In, Out> {
    pub method: Method,
    /// With a `{name}` for each parameter; `{*name}` may span several segments.
    pub pattern: &'static str,
    types: PhantomData<fn(In) -> Out>,
}

/// An answer that is not JSON.
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Raw {}

impl<In, Out> Endpoint<In, Out> {
    /// The path with `values` in the place of its parameters, in order.
    pub fn path(&self, values: &[&str]) -> String {
        let mut values = values.iter();
        let mut fill = |part: &'static str| if part.starts_with('{') { *values.next().unwrap_or(&part) } else { part };
        self.pattern.split('/').map(&mut fill).collect::<Vec<_>>().join("/")
    }
}

const fn at<In, Out>(method: Method, pattern: &'static str) -> Endpoint<In, Out> {
    Endpoint { method, pattern, types: PhantomData }
}

use Method::{Delete, Get, Head, Options, Patch, Post};

pub const SESSION: Endpoint<(), Session> = at(Get, "/api/session");
pub const PRESENT_KEY: Endpoint<PresentedKey, Session> = at(Post, "/api/session/key");
pub const SIGN_IN: Endpoint<NameAndPassword, Session> = at(Post, "/api/session");
pub const SIGN_OUT: Endpoint<(), ()> = at(Delete, "/api/session");
pub const JOIN: Endpoint<NameAndPassword, Session> = at(Post, "/api/session/join");
pub const CHANGE_ACCOUNT: Endpoint<AccountChange, Session> = at(Patch, "/api/account");

pub const MEMBERS: Endpoint<(), Vec<Member>> = at(Get, "/api/members");
pub const REMOVE_MEMBER: Endpoint<(), ()> = at(Delete, "/api/members/{id}");
pub const LINKS: Endpoint<LinkQuery, Vec<Link>> = at(Get, "/api/links");
pub const CREATE_LINK: Endpoint<NewLink, CreatedLink> = at(Post, "/api/links");
pub const REVOKE_LINK: Endpoint<(), ()> = at(Delete, "/api/links/{id}");
pub const TOKENS: Endpoint<(), Vec<Token>> = at(Get, "/api/tokens");
pub const CREATE_TOKEN: Endpoint<NewToken, CreatedToken> = at(Post, "/api/tokens");
pub const REVOKE_TOKEN: Endpoint<(), ()> = at(Delete, "/api/tokens/{id}");

pub const COLLECTIONS: Endpoint<(), Vec<Collection>> = at(Get, "/api/collections");
pub const CREATE_COLLECTION: Endpoint<Naming, Collection> = at(Post, "/api/collections");
pub const RENAME_COLLECTION: Endpoint<Naming, ()> = at(Patch, "/api/collections/{id}");
pub const DELETE_COLLECTION: Endpoint<(), ()> = at(Delete, "/api/collections/{id}");
pub const RIGS: Endpoint<(), Vec<StoredRig>> = at(Get, "/api/rigs");
pub const STORE_RIG: Endpoint<NewRig, StoredRig> = at(Post, "/api/rigs");
pub const DELETE_RIG: Endpoint<(), ()> = at(Delete, "/api/rigs/{id}");

pub const SUBMISSIONS: Endpoint<SubmissionQuery, Vec<Submission>> = at(Get, "/api/submissions");
pub const SUBMIT: Endpoint<NewSubmission, OpenSubmission> = at(Post, "/api/submissions");
pub const SUBMIT_SAMPLE: Endpoint<(), Submission> = at(Post, "/api/sample");
pub const SUBMISSION: Endpoint<(), Submission> = at(Get, "/api/submissions/{id}");
pub const WITHDRAW: Endpoint<(), ()> = at(Delete, "/api/submissions/{id}");
pub const TUS_OPTIONS: Endpoint<(), Raw> = at(Options, "/api/uploads");
pub const TUS_CREATE: Endpoint<(), Raw> = at(Post, "/api/uploads");
pub const TUS_OFFSET: Endpoint<(), Raw> = at(Head, "/api/uploads/{id}");
pub const TUS_APPEND: Endpoint<(), Raw> = at(Patch, "/api/uploads/{id}");
pub const TUS_TERMINATE: Endpoint<(), Raw> = at(Delete, "/api/uploads/{id}");

pub const EPISODES: Endpoint<EpisodeQuery, EpisodePage> = at(Get, "/api/episodes");
pub const EPISODE: Endpoint<(), Episode> = at(Get, "/api/episodes/{id}");
pub const CHANGE_EPISODE: Endpoint<EpisodeChange, Episode> = at(Patch, "/api/episodes/{id}");
pub const DELETE_EPISODE: Endpoint<(), ()> = at(Delete, "/api/episodes/{id}");
pub const PROCESS_AGAIN: Endpoint<(), Episode> = at(Post, "/api/episodes/{id}/job");
pub const CANCEL_JOB: Endpoint<(), Episode> = at(Delete, "/api/episodes/{id}/job");
/// Among the episodes of the same collection first.
pub const NEXT_UNREVIEWED: Endpoint<(), Option<Id>> = at(Get, "/api/episodes/{id}/next-unreviewed");
/// Server-sent events, each an [`EpisodeEvent`] as JSON.
pub const EPISODE_EVENTS: Endpoint<(), Raw> = at(Get, "/api/episodes/{id}/events");
/// `revision` is an [`Outcome`]'s or a [`Preview`]'s, and `name` one of [`crate::episode::files`].
pub const EPISODE_FILE: Endpoint<(), Raw> = at(Get, "/api/episodes/{id}/files/{revision}/{*name}");
/// A JPEG at the source's full size.
pub const FRAME_PICTURE: Endpoint<(), Raw> = at(Get, "/api/episodes/{id}/frames/{revision}/{frame}/cameras/{camera}");
/// A 16-bit PNG on the middle camera's grid: millimetres along each ray, and 0 for unknown.
pub const FRAME_DEPTH: Endpoint<DepthQuery, Raw> = at(Get, "/api/episodes/{id}/frames/{revision}/{frame}/depth");
pub const COMMENTS: Endpoint<(), Vec<Comment>> = at(Get, "/api/episodes/{id}/comments");
pub const ADD_COMMENT: Endpoint<NewComment, Comment> = at(Post, "/api/episodes/{id}/comments");
pub const DELETE_COMMENT: Endpoint<(), ()> = at(Delete, "/api/episodes/{id}/comments/{comment}");

pub const START_EXPORT: Endpoint<NewExport, Export> = at(Post, "/api/exports");
pub const EXPORTS: Endpoint<(), Vec<Export>> = at(Get, "/api/exports");
pub const EXPORT: Endpoint<(), Export> = at(Get, "/api/exports/{id}");
pub const EXPORT_FILE: Endpoint<(), Raw> = at(Get, "/api/exports/{id}/file");
pub const DELETE_EXPORT: Endpoint<(), ()> = at(Delete, "/api/exports/{id}");

pub const OPENAPI: Endpoint<(), Raw> = at(Get, "/api/openapi.json");
pub const HEALTH: Endpoint<(), Raw> = at(Get, "/healthz");
pub const METRICS: Endpoint<(), Raw> = at(Get, "/metrics");
