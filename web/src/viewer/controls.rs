//! What the user has chosen, and the commands that buttons and keys share.

use std::ops::Range;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use shared::api::{Decision, NEXT_UNREVIEWED, pages};
use viewing::address::{Address, Layer, View};
use viewing::layout::Pane;
use viewing::measure::Mark;
use viewing::timeline::next_doubt;

use super::Desk;
use super::panel::Tab;
use super::watch::work_on;
use crate::api;
use crate::ui::{attempt, toast};

pub const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
/// Each change of address makes the browser redraw its own bar, and Safari refuses over a hundred in half a minute.
const ADDRESS_EVERY_MS: u32 = 320;
/// While playing, the address may trail by this much of the episode.
const ADDRESS_TRAILS_S: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Controls {
    /// The playhead. Setting it seeks, and playing moves it.
    pub frame: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    pub range: RwSignal<Option<Range<usize>>>,
    pub looping: RwSignal<bool>,
    pub view: RwSignal<View>,
    /// `None` unless a distance is being measured.
    pub marks: RwSignal<Option<Vec<Mark>>>,
    pub tab: RwSignal<Tab>,
    pub panel_open: RwSignal<bool>,
    pub keys_open: RwSignal<bool>,
    /// The decision whose dialog is open.
    pub deciding: RwSignal<Option<Decision>>,
    /// The comment being written, and the name that a guest gave.
    pub draft: RwSignal<String>,
    pub guest_name: RwSignal<String>,
    /// An episode to go to.
    pub leaving_for: RwSignal<Option<String>>,
}

impl Controls {
    pub fn new(Address { frame, range, view }: Address) -> Self {
        let controls = Self {
            frame: RwSignal::new(frame),
            playing: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            range: RwSignal::new(range),
            looping: RwSignal::new(false),
            view: RwSignal::new(view),
            marks: RwSignal::new(None),
            tab: RwSignal::new(Tab::Report),
            panel_open: RwSignal::new(true),
            keys_open: RwSignal::new(false),
            deciding: RwSignal::new(None),
            draft: RwSignal::default(),
            guest_name: RwSignal::default(),
            leaving_for: RwSignal::new(None),
        };
        let navigate = leptos_router::hooks::use_navigate();
        Effect::new(move |_| controls.leaving_for.get().map(|id| navigate(&pages::episode(&id), Default::default())));
        controls
    }

    pub fn address(self) -> Address {
        Address { frame: self.frame.get(), range: self.range.get(), view: self.view.get() }
    }

    pub fn go_to(self, Address { frame, range, view }: Address) {
        self.frame.set(frame);
        self.range.set(range);
        self.view.set(view);
    }

    /// One part of the view, which does not stir whenever a pane is dragged.
    pub fn part<T: PartialEq + Send + Sync + 'static>(self, of: impl Fn(View) -> T + Send + Sync + 'static) -> Memo<T> {
        Memo::new(move |_| of(self.view.get()))
    }

    pub fn toggle_layer(self, layer: Layer) {
        self.view.update(|view| view.layers = view.layers.toggled(layer));
    }

    pub fn toggle_enlarged(self, pane: Pane) {
        self.view.update(|view| view.enlarge(Some(pane).filter(|_| view.enlarged != Some(pane))));
    }

    pub fn toggle_undistorted(self) {
        self.view.update(|view| view.undistort(!view.undistorted));
    }

    pub fn toggle_measuring(self) {
        self.marks.update(|marks| *marks = marks.is_none().then(Vec::new));
        self.playing.set(false);
    }

    pub fn change_speed(self, steps: isize) {
        let now = SPEEDS.iter().position(|&speed| speed == self.speed.get()).unwrap_or_default();
        self.speed.set(SPEEDS[now.saturating_add_signed(steps).min(SPEEDS.len() - 1)]);
    }

    pub fn open_tab(self, tab: Tab) {
        self.tab.set(tab);
        self.panel_open.set(true);
    }
}

impl Desk {
    pub fn seek(self, frame: usize) {
        self.controls.frame.set(frame.min(self.last_frame()));
    }

    /// Stops on the first of `frames`, and makes them the range if there are several.
    pub fn show(self, frames: Range<usize>) {
        self.controls.playing.set(false);
        self.seek(frames.start);
        self.controls.range.set(Some(frames).filter(|frames| frames.len() > 1));
    }

    pub fn last_frame(self) -> usize {
        self.footage.playable.get_untracked().saturating_sub(1)
    }

    pub fn step(self, frames: isize) {
        self.controls.playing.set(false);
        self.seek(self.controls.frame.get_untracked().saturating_add_signed(frames));
    }

    pub fn toggle_play(self) {
        let Controls { playing, frame, .. } = self.controls;
        if !playing.get() && frame.get() + 1 == self.footage.frame_count() {
            frame.set(0);
        }
        playing.update(|playing| *playing = !*playing);
    }

    pub fn start_range_here(self) {
        let frame = self.controls.frame.get();
        let count = self.footage.frame_count();
        self.controls.range.update(|range| {
            *range = Some(frame..range.take().map(|old| old.end).filter(|&end| end > frame).unwrap_or(count))
        });
    }

    pub fn end_range_here(self) {
        let frame = self.controls.frame.get();
        self.controls.range.update(|range| {
            *range = Some(range.take().map(|old| old.start).filter(|&start| start <= frame).unwrap_or(0)..frame + 1)
        });
    }

    pub fn go_to_doubt(self, backward: bool) {
        let frame = self.controls.frame.get();
        match self.footage.report.read().as_ref().map(|report| next_doubt(&report.doubts, frame, backward)) {
            Some(Some(start)) => {
                self.controls.playing.set(false);
                self.seek(start);
            }
            Some(None) => toast("Nothing in this episode is doubtful"),
            None => {}
        }
    }

    pub fn go_to_next_unreviewed(self) {
        let id = self.live.id();
        attempt(async move {
            match api::call(NEXT_UNREVIEWED, &[&id], &()).await? {
                None => toast("No other episode is waiting for review"),
                next => _ = self.controls.leaving_for.try_set(next),
            }
            Ok(())
        });
    }

    pub fn keep_in_address(self) {
        let controls = self.controls;
        let path = pages::episode(&self.live.id());
        let written = RwSignal::new(None::<Address>);
        let max_frames = ADDRESS_TRAILS_S * self.footage.frame_rate_hz();
        let is_behind = move || {
            let now = controls.address();
            let slack = if controls.playing.get() { max_frames as usize } else { 0 };
            written
                .get()
                .is_none_or(|old| old.frame.abs_diff(now.frame) > slack || Address { frame: now.frame, ..old } != now)
        };
        work_on(
            move || is_behind().then_some(()),
            async move |()| {
                TimeoutFuture::new(ADDRESS_EVERY_MS).await;
                // The router changes the address and the page at different moments.
                if location().pathname().is_ok_and(|now| now == path) {
                    let address = untrack(|| controls.address());
                    let url = format!("{path}?{address}");
                    _ = window()
                        .history()
                        .and_then(|history| history.replace_state_with_url(&history.state()?, "", Some(&url)));
                    written.set(Some(address));
                }
            },
        );
    }
}
