//! The episode and its comments as the server has them now.

use leptos::prelude::*;
use leptos::task::spawn_local;
use shared::api::{
    CHANGE_EPISODE, Clip, Comment, EPISODE, EPISODE_EVENTS, Episode, EpisodeChange, EpisodeEvent, Id, Right,
};

use crate::api::{self, Heard};
use crate::ui::attempt;

#[derive(Clone, Copy)]
pub struct Live {
    pub episode: RwSignal<Episode>,
    pub comments: RwSignal<Vec<Comment>>,
    pub offline: RwSignal<bool>,
}

impl Live {
    /// Sets `closed` if the episode is deleted or the caller loses the right to it.
    pub fn follow(episode: Episode, closed: RwSignal<Option<api::Error>>) -> Self {
        let live =
            Self { episode: RwSignal::new(episode), comments: RwSignal::default(), offline: RwSignal::new(false) };
        api::listen(EPISODE_EVENTS.path(&[&live.id()]), move |heard| match heard {
            Heard::Event(EpisodeEvent::Episode(episode)) => {
                live.episode.set(*episode);
                live.offline.set(false);
            }
            Heard::Event(EpisodeEvent::Comments(comments)) => live.comments.set(comments),
            Heard::Event(EpisodeEvent::Closed(finding)) => closed.set(Some(api::Error { status: Some(403), finding })),
            Heard::Dropped => {
                let id = live.id();
                spawn_local(async move {
                    match api::call(EPISODE, &[&id], &()).await {
                        Err(error) if matches!(error.status, Some(401 | 403 | 404)) => _ = closed.try_set(Some(error)),
                        answer => _ = live.offline.try_set(answer.is_err()),
                    }
                });
            }
        });
        live
    }

    pub fn id(self) -> Id {
        self.episode.read_untracked().id.clone()
    }

    /// One part of the episode, which does not stir whenever a job reports progress.
    pub fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        of: impl Fn(&Episode) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| of(&self.episode.read()))
    }

    /// A right does not change while an episode is open; it can only be lost whole.
    pub fn may(self, right: Right) -> bool {
        self.episode.read_untracked().right >= right
    }

    pub async fn save(self, id: Id, change: EpisodeChange) -> api::Result<()> {
        self.episode.try_set(api::call(CHANGE_EPISODE, &[&id], &change).await?);
        Ok(())
    }

    pub fn change(self, change: EpisodeChange) {
        attempt(self.save(self.id(), change));
    }

    /// Shows at once, so that a quick second edit builds on the first.
    pub fn set_clips(self, clips: Vec<Clip>) {
        let before = std::mem::replace(&mut self.episode.write().clips, clips.clone());
        let saved = self.save(self.id(), EpisodeChange { clips: Some(clips), ..EpisodeChange::default() });
        attempt(
            async move { saved.await.inspect_err(|_| _ = self.episode.try_update(|episode| episode.clips = before)) },
        );
    }
}
