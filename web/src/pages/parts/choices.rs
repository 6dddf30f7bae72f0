//! The collections and stored rigs, from which several pages let the visitor choose.

use leptos::prelude::*;
use shared::api::{COLLECTIONS, Collection, RIGS, StoredRig};

use super::Fetched;
use crate::api::call;

pub type Collections = Fetched<Vec<Collection>>;

pub fn collections() -> Collections {
    Fetched::new(|| call(COLLECTIONS, &[], &()))
}

/// The options of a `Select`.
pub fn collection_options(collections: Collections) -> Signal<Vec<(String, String)>> {
    Signal::derive(move || collections.items().into_iter().map(|each| (each.id, each.name)).collect())
}

pub type Rigs = Fetched<Vec<StoredRig>>;

pub fn rigs() -> Rigs {
    Fetched::new(|| call(RIGS, &[], &()))
}

/// The options of a `Select`.
pub fn rig_options(rigs: Rigs) -> Signal<Vec<(String, String)>> {
    let own = || (String::new(), "Each recording brings its own".into());
    Signal::derive(move || [own()].into_iter().chain(rigs.items().into_iter().map(|rig| (rig.id, rig.name))).collect())
}
