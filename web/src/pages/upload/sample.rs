//! Sending the recording that the server carries.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use shared::api::{SUBMISSION, SUBMIT_SAMPLE, pages};

use crate::api::call;
use crate::ui::{Button, attempt};

/// Opens the sample's episode as soon as there is one, which shows its progress.
pub fn try_the_sample(look: &'static str) -> AnyView {
    let navigate = use_navigate();
    let busy = RwSignal::new(false);
    let start = move |_| {
        let navigate = navigate.clone();
        let open = async move {
            let mut sent = call(SUBMIT_SAMPLE, &[], &()).await?;
            while sent.episode.is_none() && !sent.status.is_final() {
                TimeoutFuture::new(200).await;
                sent = call(SUBMISSION, &[&sent.id], &()).await?;
            }
            navigate(&sent.episode.map_or(pages::UPLOAD.into(), |id| pages::episode(&id)), Default::default());
            Ok(())
        };
        busy.set(true);
        attempt(async move { (open.await, busy.try_set(false)).0 });
    };
    view! { <Button label="Try the sample" icon="play" look attr:disabled=busy on:click=start /> }.into_any()
}
