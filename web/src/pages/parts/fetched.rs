//! Something from the server that a page shows, and keeps up to date.

use futures::future::{FutureExt, LocalBoxFuture};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shared::api::SESSION;

use crate::api::{self, call, session};
use crate::ui::{Loading, Problem};

/// After a call that failed for a passing reason.
const RETRY_MS: u32 = 3000;

pub struct Fetched<T> {
    pub value: RwSignal<Option<T>>,
    error: RwSignal<Option<api::Error>>,
    again: Trigger,
}

impl<T> Clone for Fetched<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Fetched<T> {}

impl<T: Clone + Send + Sync + 'static> Fetched<T> {
    /// Fetches again whenever a signal changes that `fetch` reads before its future starts.
    pub fn new<F: Future<Output = api::Result<T>> + 'static>(fetch: impl Fn() -> F + 'static) -> Self {
        Self::polled(fetch, |_| None)
    }

    /// Also fetches again after as many milliseconds as `pause` says of the latest value.
    pub fn polled<F: Future<Output = api::Result<T>> + 'static>(
        fetch: impl Fn() -> F + 'static,
        pause: fn(&T) -> Option<u32>,
    ) -> Self {
        Self::start(Box::new(move || fetch().boxed_local()), pause)
    }

    fn start(fetch: Box<dyn Fn() -> LocalBoxFuture<'static, api::Result<T>>>, pause: fn(&T) -> Option<u32>) -> Self {
        let fetched = Self { value: RwSignal::new(None), error: RwSignal::new(None), again: Trigger::new() };
        let session = session();
        Effect::new(move || {
            fetched.again.track();
            let answer = fetch();
            let (round, stop) = futures::future::abortable(async move {
                let answer = answer.await;
                let pause_ms = answer.as_ref().map_or_else(|error| error.is_passing().then_some(RETRY_MS), pause);
                let lapsed = answer.as_ref().is_err_and(|error| error.status == Some(401));
                fetched.error.set(answer.map(|value| fetched.value.set(Some(value))).err());
                if lapsed && let Ok(now) = call(SESSION, &[], &()).await {
                    session.set(now);
                }
                if let Some(pause_ms) = pause_ms {
                    // At least once, and for as long as nobody is looking.
                    while TimeoutFuture::new(pause_ms).map(|()| document().hidden()).await {}
                    fetched.refresh();
                }
            });
            on_cleanup(move || stop.abort());
            spawn_local(round.map(drop));
        });
        fetched
    }

    pub fn refresh(self) {
        self.again.notify();
    }

    /// `content` is made once, and stays through a lost connection.
    pub fn once_there(self, what: &'static str, content: impl Fn() -> AnyView + Send + 'static) -> AnyView {
        let state = Memo::new(move |_| {
            let there = self.value.with(Option::is_some);
            self.error.get().filter(|error| !(there && error.is_passing())).map_or(Ok(there), Err)
        });
        let show = move || match state.get() {
            Ok(true) => untrack(&content),
            Ok(false) => view! { <Loading what /> }.into_any(),
            Err(error) => view! { <Problem error retry=move || self.refresh() /> }.into_any(),
        };
        show.into_any()
    }

    /// `content` is made anew for each value.
    pub fn show(self, what: &'static str, content: impl Fn(T) -> AnyView + Copy + Send + 'static) -> AnyView {
        self.once_there(what, move || (move || self.value.get().map(content)).into_any())
    }
}

impl<T: Clone + Send + Sync + 'static> Fetched<Vec<T>> {
    pub fn items(self) -> Vec<T> {
        self.value.get().unwrap_or_default()
    }

    /// A card with an [`super::Entry`] for each item, or the words for none.
    pub fn list(
        self,
        what: &'static str,
        none: &'static str,
        entry: impl Fn(T) -> AnyView + Copy + Send + 'static,
    ) -> AnyView {
        self.show(what, move |items| entries(items.into_iter().map(entry).collect(), none))
    }
}

fn entries(entries: Vec<AnyView>, none: &'static str) -> AnyView {
    match entries.is_empty() {
        true => view! { <p class="nothing">{none}</p> }.into_any(),
        false => view! { <ul class="entries plain-list">{entries}</ul> }.into_any(),
    }
}
