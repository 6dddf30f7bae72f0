//! Finding episodes.

use anyhow::{Result, ensure};
use shared::api::{EpisodePage, EpisodeQuery, EpisodeState, Grant, Id, Order};
use shared::finding::OfServer;

use super::episodes::{self, SELECT};
use crate::access::Caller;
use crate::call::Call;
use crate::db::{Query, json, sql, word};
use crate::refusal::refuse;

const USUAL_PAGE: u32 = 50;
const MAX_PAGE: u32 = 500;
const MAX_WORDS: usize = 20;

pub async fn list(call: Call, wanted: EpisodeQuery) -> Result<EpisodePage> {
    let mut query = sql!("");
    let filter = conditions(&mut query, &wanted, &call.caller)?.join(" AND ");
    let count = query.clone().reading(format!("SELECT COUNT(*) FROM episodes e WHERE {filter}"));
    let order = match wanted.order.unwrap_or_default() {
        Order::Newest => "e.created_ms DESC, e.id DESC",
        Order::Oldest => "e.created_ms, e.id",
        Order::Name => "e.shown_words, e.id",
        Order::Longest => "e.duration_s DESC, e.id",
        Order::Shortest => "e.duration_s, e.id",
        Order::Best => "e.quality DESC NULLS LAST, e.id",
        Order::Worst => "e.quality NULLS LAST, e.id",
    };
    let limit = query.place(wanted.limit.unwrap_or(USUAL_PAGE).min(MAX_PAGE));
    let offset = query.place(wanted.offset.unwrap_or(0));
    // Sorting only the ids, and joining only the page, is several times quicker.
    let page = format!("SELECT e.id FROM episodes e WHERE {filter} ORDER BY {order} LIMIT {limit} OFFSET {offset}");
    let rows = query.reading(format!("{SELECT} WHERE e.id IN ({page}) ORDER BY {order}")).all(call.db()).await?;
    let (total,) = count.one(call.db()).await?;
    Ok(EpisodePage { episodes: episodes::describe(call.db(), &call.caller, rows).await?, total })
}

fn conditions(query: &mut Query, wanted: &EpisodeQuery, caller: &Caller) -> Result<Vec<String>> {
    let mut all = vec![if caller.is_member() { "TRUE".into() } else { shared_with(query, caller) }];
    // A search must not tell a guest what the listing hides.
    let (private_words, tags) = if caller.is_member() { ("e.private_words", "e.tags") } else { ("''", "''") };
    let words = wanted.search.as_deref().unwrap_or_default().to_lowercase();
    ensure!(
        words.split_whitespace().count() <= MAX_WORDS && words.len() < 2000,
        refuse(OfServer::TooManyWords { max: MAX_WORDS })
    );
    for word in words.split_whitespace() {
        let contains = contains(query, word);
        all.push(format!("(e.shown_words {contains} OR {private_words} {contains})"));
    }
    if let Some(tag) = &wanted.tag {
        all.push(format!("{tags} {}", contains(query, &json(&crate::text::line(&tag.to_lowercase(), "tag")?))));
    }
    all.extend(wanted.collection.as_ref().map(|id| format!("e.collection_id = {}", query.place(id))));
    all.extend(wanted.decision.map(|decision| format!("e.decision = {}", query.place(word(&decision)))));
    all.extend(
        wanted.keep.map(|keep| {
            if keep { "e.revision IS NOT NULL AND e.advice IS NULL" } else { "e.advice IS NOT NULL" }.into()
        }),
    );
    all.extend(wanted.state.map(|state| in_state(state).into()));
    Ok(all)
}

fn in_state(state: EpisodeState) -> &'static str {
    match state {
        EpisodeState::Queued => "e.id IN (SELECT subject_id FROM open_jobs WHERE run IS NULL)",
        EpisodeState::Processing => "e.id IN (SELECT subject_id FROM open_jobs WHERE run IS NOT NULL)",
        EpisodeState::Ready => "e.revision IS NOT NULL AND e.id NOT IN (SELECT subject_id FROM open_jobs)",
        EpisodeState::Failed => "e.revision IS NULL AND e.id NOT IN (SELECT subject_id FROM open_jobs)",
    }
}

fn shared_with(query: &mut Query, caller: &Caller) -> String {
    let shared = caller.links().map(|(_, grant)| match grant {
        Grant::Episode { episode, .. } => format!("e.id = {}", query.place(episode)),
        Grant::Collection { collection, .. } => format!("e.collection_id = {}", query.place(collection)),
        Grant::Upload { .. } | Grant::Invitation { .. } => "FALSE".into(),
    });
    format!("({})", shared.collect::<Vec<_>>().join(" OR "))
}

fn contains(query: &mut Query, text: &str) -> String {
    let literal = text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    format!("LIKE {} ESCAPE '!'", query.place(format!("%{literal}%")))
}

/// The next in order of arrival, and round to the first after the last.
pub async fn next_unreviewed(call: Call, (): ()) -> Result<Option<Id>> {
    let this = episodes::row(&call).await?.episode;
    let next = "SELECT id FROM episodes WHERE decision = 'unreviewed' AND revision IS NOT NULL AND id <> $1
        ORDER BY collection_id <> $2, (created_ms, id) < ($3, $1), created_ms, id LIMIT 1";
    let next = sql!(next, call.id(), this.collection_id, this.created_ms).first(call.db()).await?;
    Ok(next.map(|(id,)| id))
}
