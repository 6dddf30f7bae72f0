//! Search, filters and order. They live in the address, so that it can be copied and gone back to.

use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use shared::api::EpisodeQuery;

use crate::pages::parts::choices::{self, Collections};
use crate::pages::parts::{Select, words};
use crate::ui::{Button, Icon};

/// A label, the name in the address, and the options.
type Filter = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

#[rustfmt::skip]
const FILTERS: [Filter; 4] = [
    ("State", "state", &[("", "Any state"), ("ready", "Ready"), ("processing", "Processing"), ("queued", "Queued"), ("failed", "Failed")]),
    ("Review", "decision", &[("", "Any review"), ("unreviewed", "Unreviewed"), ("approved", "Approved"), ("rejected", "Rejected")]),
    ("Verdict", "keep", &[("", "Any verdict"), ("true", "Keep"), ("false", "Record again")]),
    ("Order", "order", &[
        ("", "Newest first"), ("oldest", "Oldest first"), ("name", "By name"), ("longest", "Longest first"),
        ("shortest", "Shortest first"), ("best", "Best first"), ("worst", "Worst first"),
    ]),
];

#[derive(Clone, Copy)]
pub struct Filters {
    text: Memo<String>,
    go: Callback<String>,
}

impl Filters {
    pub fn in_address() -> Self {
        let navigate = StoredValue::new_local(use_navigate());
        let options = || NavigateOptions { replace: true, scroll: false, ..Default::default() };
        Self {
            text: use_location().search,
            go: Callback::new(move |address: String| navigate.read_value()(&address, options())),
        }
    }

    pub fn query(self) -> EpisodeQuery {
        serde_urlencoded::from_str(self.text.read().trim_start_matches('?')).unwrap_or_default()
    }

    /// Whether they may hide any episode.
    pub fn narrow(self) -> bool {
        EpisodeQuery { order: None, ..self.query() } != EpisodeQuery::default()
    }

    fn address(query: &EpisodeQuery) -> String {
        format!("/?{}", serde_urlencoded::to_string(query).unwrap_or_default()).trim_end_matches('?').into()
    }

    pub fn address_from(self, offset: u32) -> String {
        Self::address(&EpisodeQuery { offset: Some(offset).filter(|&offset| offset > 0), ..self.query() })
    }

    /// Goes back to the first page.
    pub fn change(self, change: impl FnOnce(&mut EpisodeQuery)) {
        let mut query = EpisodeQuery { offset: None, ..self.query() };
        change(&mut query);
        self.go.run(Self::address(&query));
    }

    fn pairs(self) -> Vec<(String, String)> {
        serde_urlencoded::from_str(self.text.read().trim_start_matches('?')).unwrap_or_default()
    }

    fn get(self, name: &str) -> String {
        self.pairs().into_iter().find(|(each, _)| each == name).unwrap_or_default().1
    }

    pub fn set(self, name: &str, value: String) {
        let mut pairs = self.pairs();
        pairs.retain(|(each, _)| each != name && each != "offset");
        pairs.extend(words::given(value).map(|value| (name.into(), value)));
        let text = serde_urlencoded::to_string(pairs).unwrap_or_default();
        self.change(|query| *query = serde_urlencoded::from_str(&text).unwrap_or_default());
    }

    fn select(self, label: &'static str, name: &'static str, options: Signal<Vec<(String, String)>>) -> AnyView {
        let value = Signal::derive(move || self.get(name));
        view! { <Select bare=true label options value choose=move |value| self.set(name, value) /> }.into_any()
    }

    pub fn bar(self, collections: Option<Collections>) -> AnyView {
        let collection = collections.map(choices::collection_options).map(|options| {
            let options = Signal::derive(move || [words::options(&[("", "All collections")]), options.get()].concat());
            self.select("Collection", "collection", options)
        });
        let others = FILTERS.map(|(label, name, options)| self.select(label, name, words::options(options).into()));
        let tag = move || {
            let label = format!("Tag: {}", self.query().tag?);
            Some(view! { <Button label icon="close" on:click=move |_| self.set("tag", String::new()) /> })
        };
        let unfolded = RwSignal::new(false);
        view! {
            <div class="filters" role="search" class:unfolded=unfolded>
                <label class="search">
                    <Icon name="search" />
                    <input
                        type="search"
                        aria-label="Search"
                        placeholder="Search"
                        maxlength="200"
                        prop:value=move || self.get("search")
                        on:input=move |event| self.set("search", event_target_value(&event))
                    />
                </label>
                <Button label="Filters" icon="filter" look="unfold" attr:aria-expanded=move || unfolded.get().to_string() on:click=move |_| unfolded.set(!unfolded.get()) />
                {collection}
                {others}
                {tag}
            </div>
        }
        .into_any()
    }
}
