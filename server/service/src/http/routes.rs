//! Every route: its endpoint, who gets through, its handler and what it does.

use shared::api::Right::{Comment, Edit, View};
use shared::api::*;

use super::table::Table;
use super::{metrics, openapi};
use crate::access::Gate::{Account, AnyKey, Anyone, Episode, Invited, Member, Owner, Sender, Viewer};
use crate::accounts::{links, members, sessions};
use crate::catalogue::{collections, comments, episodes, events, exports, files, frames, review, rigs, search};
use crate::intake::{status, submissions, tus};

#[rustfmt::skip]
pub fn all() -> Table {
    let mut table = Table::default();
    let t = &mut table;

    t.json(SESSION, Anyone, sessions::current, "What the caller's keys come to");
    t.raw(PRESENT_KEY, Anyone, sessions::present_key, "Put the key of a link into the cookie");
    t.raw(SIGN_IN, Anyone, sessions::sign_in, "Sign in with a password");
    t.raw(SIGN_OUT, Anyone, sessions::sign_out, "Sign out, and forget every link");
    t.raw(JOIN, Invited, sessions::join, "Spend an invitation");
    t.json(CHANGE_ACCOUNT, Account, sessions::change_account, "Change one's own name or password");
    t.json(MEMBERS, Member, members::list, "List the members");
    t.json(REMOVE_MEMBER, Owner, members::remove, "Remove a member, with their tokens and links");
    t.json(LINKS, Member, links::list, "List the links that work");
    t.json(CREATE_LINK, Member, links::create, "Make a link; only the owner may invite");
    t.json(REVOKE_LINK, Member, links::revoke, "Revoke a link");
    t.json(TOKENS, Account, members::tokens, "List one's own tokens");
    t.json(CREATE_TOKEN, Account, members::create_token, "Make a token");
    t.json(REVOKE_TOKEN, Account, members::revoke_token, "Revoke a token");

    t.json(COLLECTIONS, Member, collections::list, "List the collections");
    t.json(CREATE_COLLECTION, Member, collections::create, "Make a collection");
    t.json(RENAME_COLLECTION, Member, collections::rename, "Rename a collection");
    t.json(DELETE_COLLECTION, Member, collections::delete, "Delete an empty collection, with its links");
    t.json(RIGS, Member, rigs::list, "List the stored rigs");
    t.json(STORE_RIG, Member, rigs::store, "Check and store a calibration");
    t.json(DELETE_RIG, Member, rigs::delete, "Delete a stored rig that no link names");

    t.json(SUBMISSIONS, Sender, status::list, "List what was sent");
    t.json(SUBMIT, Sender, submissions::submit, "Name the files of a recording, or resume its upload");
    t.json(SUBMIT_SAMPLE, Member, submissions::submit_sample, "Submit the built-in sample");
    t.json(SUBMISSION, Sender, status::get, "What became of a recording");
    t.json(WITHDRAW, Sender, submissions::withdraw, "Withdraw a recording that is not an episode yet");
    t.raw(TUS_OPTIONS, Sender, tus::options, "tus 1.0: version, extensions and largest size");
    t.raw(TUS_CREATE, Sender, tus::create, "tus 1.0: start the upload of a zip or MCAP");
    t.raw(TUS_OFFSET, Sender, tus::offset, "tus 1.0: how much is stored");
    t.raw(TUS_APPEND, Sender, tus::append, "tus 1.0: send bytes");
    t.raw(TUS_TERMINATE, Sender, tus::terminate, "tus 1.0: withdraw the recording that the file belongs to");

    t.json(EPISODES, Viewer, search::list, "List and search the episodes");
    t.json(EPISODE, Episode(View), episodes::get, "One episode");
    t.json(CHANGE_EPISODE, Episode(Edit), review::change, "Rename, move, tag, trim, split, approve or reject");
    t.json(DELETE_EPISODE, Episode(Edit), episodes::delete, "Delete an episode and every byte of it");
    t.json(PROCESS_AGAIN, Episode(Edit), episodes::process_again, "Process an episode again");
    t.json(CANCEL_JOB, Episode(Edit), episodes::cancel_job, "Cancel an episode's job");
    t.json(NEXT_UNREVIEWED, Episode(Edit), search::next_unreviewed, "The next episode to review");
    t.raw(EPISODE_EVENTS, Episode(View), events::stream, "Server-sent events, each an EpisodeEvent");
    t.raw(EPISODE_FILE, Episode(View), files::get, "A file of an episode, with byte ranges; `latest` is a revision");
    t.raw(FRAME_PICTURE, Episode(View), frames::picture, "A frame at full size, as JPEG");
    t.raw(FRAME_DEPTH, Episode(View), frames::depth, "A frame's depth in millimetres, as 16-bit PNG");
    t.json(COMMENTS, Episode(View), comments::list, "List the comments");
    t.json(ADD_COMMENT, Episode(Comment), comments::add, "Comment on a frame or range");
    t.json(DELETE_COMMENT, Episode(Edit), comments::delete, "Delete one's own or a guest's comment; the owner, any");

    t.json(START_EXPORT, Member, exports::start, "Start an export");
    t.json(EXPORTS, Member, exports::list, "List one's own exports");
    t.json(EXPORT, Member, exports::get, "An export's progress");
    t.raw(EXPORT_FILE, Member, exports::download, "Download an export, with byte ranges");
    t.json(DELETE_EXPORT, Member, exports::delete, "Cancel or delete an export");

    t.raw(OPENAPI, AnyKey, |call, ()| openapi::document(call, all()), "This document");
    t.raw(HEALTH, Anyone, metrics::health, "Whether the server can reach its catalogue");
    t.raw(METRICS, Member, metrics::scrape, "Metrics for Prometheus");
    table
}
