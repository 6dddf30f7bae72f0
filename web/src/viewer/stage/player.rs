//! Keeps the video element and the playhead together.

use leptos::prelude::*;
use shared::episode::files;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, HtmlMediaElement, HtmlVideoElement};

use super::preview;
use crate::viewer::Desk;
use crate::viewer::footage::RETRY_MS;

/// A seek may finish before the next begins, so that scrubbing shows pictures; unless it takes longer than this.
const SEEK_PATIENCE_MS: f64 = 250.0;
/// A browser may take a few pictures to show the frame that it was sent to; after these it never will.
const MAX_MISSES: u32 = 30;
/// A seek that ends further away than this ran into the end of what had come before the connection dropped.
const NEAR_FRAMES: usize = 2;

pub struct Player {
    pub video: HtmlVideoElement,
    desk: Desk,
    rate_hz: f64,
    /// Where the playhead was last seen; anywhere else, someone has moved it.
    playhead: usize,
    was_playing: bool,
    /// Whether the playhead's picture has yet to come. The video stands still until then.
    seeking: bool,
    /// The frame that the video was last sent to, and when.
    asked: Option<usize>,
    asked_at_ms: f64,
    misses: u32,
}

impl Player {
    /// `None` if the browser cannot play the review video.
    pub fn start(desk: Desk, video: HtmlVideoElement) -> Option<Self> {
        if video.can_play_type(preview::MEDIA_TYPE).is_empty() {
            return None;
        }
        video.set_muted(true);
        match desk.footage.is_provisional() {
            true => preview::feed(desk, &video).ok()?,
            false => video.set_src(&desk.footage.source().url(files::REVIEW_VIDEO)),
        }
        let rate_hz = desk.footage.manifest().review.frame_rate_hz.into();
        let playhead = desk.controls.frame.get();
        Some(Self {
            video,
            desk,
            rate_hz,
            playhead,
            was_playing: false,
            seeking: true,
            asked: None,
            asked_at_ms: 0.0,
            misses: 0,
        })
    }

    pub fn notice_playhead(&mut self) {
        let frame = self.desk.controls.frame.get();
        if frame != self.playhead {
            self.playhead = frame;
            self.seeking = true;
        }
        // The video ran on for a moment after the pause, and those frames must not be skipped.
        let playing = self.desk.controls.playing.get();
        if !std::mem::replace(&mut self.was_playing, playing)
            && playing
            && !self.seeking
            && self.frame_by_clock() != frame
        {
            self.seek_again();
        }
    }

    pub fn seek_again(&mut self) {
        self.seeking = true;
        self.asked = None;
    }

    fn reload(&mut self) {
        self.video.load();
        self.seek_again();
        self.asked_at_ms = js_sys::Date::now();
        self.misses = 0;
    }

    /// Whether the video has a picture that may be worth showing.
    pub fn has_picture(&self) -> bool {
        let moving = if self.seeking { self.asked.is_some() } else { self.desk.controls.playing.get() };
        moving && !self.video.seeking() && self.video.ready_state() >= HtmlMediaElement::HAVE_CURRENT_DATA
    }

    pub fn is_waiting(&self) -> bool {
        self.seeking
            || (self.desk.controls.playing.get() && self.video.ready_state() < HtmlMediaElement::HAVE_FUTURE_DATA)
    }

    /// Near enough where nothing is drawn on the picture.
    pub fn frame_by_clock(&self) -> usize {
        ((self.video.current_time() * self.rate_hz) as usize).min(self.desk.last_frame())
    }

    /// Whether to show the picture with this number; while playing, the playhead moves to it.
    pub fn accepts(&mut self, number: usize) -> bool {
        let controls = self.desk.controls;
        if number > self.desk.last_frame() {
            return false;
        }
        if self.seeking {
            self.misses += u32::from(self.asked == Some(self.playhead));
            let gave_up = self.misses > MAX_MISSES;
            if gave_up && number.abs_diff(self.playhead) > NEAR_FRAMES && !self.desk.footage.is_provisional() {
                self.reload();
            } else if self.asked == Some(self.playhead) && (number == self.playhead || gave_up) {
                self.seeking = false;
                self.asked = None;
                self.move_playhead(number);
            }
            return true;
        }
        if let Some(range) = controls.range.get().filter(|range| controls.looping.get() && !range.contains(&number)) {
            if controls.playing.get() {
                self.jump(range.start);
            }
            return false;
        }
        // The video runs on for a moment after a pause.
        if controls.playing.get() {
            self.move_playhead(number);
        }
        controls.playing.get()
    }

    fn move_playhead(&mut self, frame: usize) {
        if frame != std::mem::replace(&mut self.playhead, frame) {
            self.desk.controls.frame.set(frame);
        }
    }

    fn jump(&mut self, frame: usize) {
        self.move_playhead(frame.min(self.desk.last_frame()));
        self.seek_again();
    }

    /// `holding` stops the video while the tracks catch up.
    pub fn steer(&mut self, holding: bool) {
        let controls = self.desk.controls;
        let waited_ms = js_sys::Date::now() - self.asked_at_ms;
        if self.video.error().is_some() && !self.desk.footage.is_provisional() && waited_ms > RETRY_MS.into() {
            self.reload();
        }
        if self.video.ended() && controls.playing.get() && !self.seeking {
            let start = controls.range.get().map_or(0, |range| range.start);
            self.jump(if controls.looping.get() { start } else { usize::MAX });
            controls.playing.set(controls.looping.get());
        }
        let may_seek = self.video.ready_state() >= HtmlMediaElement::HAVE_METADATA
            && (!self.video.seeking() || waited_ms > SEEK_PATIENCE_MS);
        self.set_running(controls.playing.get() && !self.seeking && !holding);
        if self.seeking && self.asked != Some(self.playhead) && may_seek {
            // The middle of the frame, which no rounding can move into a neighbour.
            self.video.set_current_time((self.playhead as f64 + 0.5) / self.rate_hz);
            self.asked = Some(self.playhead);
            self.asked_at_ms = js_sys::Date::now();
            self.misses = 0;
        }
    }

    fn set_running(&self, running: bool) {
        let controls = self.desk.controls;
        if self.video.playback_rate() != controls.speed.get() {
            self.video.set_playback_rate(controls.speed.get());
        }
        if !running && !self.video.paused() {
            _ = self.video.pause();
        } else if running
            && self.video.paused()
            && let Ok(started) = self.video.play()
        {
            leptos::task::spawn_local(async move {
                // Being interrupted by a pause or a seek is also reported as a failure.
                if JsFuture::from(started)
                    .await
                    .is_err_and(|why| why.unchecked_into::<DomException>().name() == "NotAllowedError")
                {
                    controls.playing.try_set(false);
                }
            });
        }
    }
}

impl Drop for Player {
    /// Frees the decoder and the connection now, and not at some later collection.
    fn drop(&mut self) {
        _ = self.video.remove_attribute("src");
        self.video.load();
    }
}
