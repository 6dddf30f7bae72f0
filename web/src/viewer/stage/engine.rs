//! The loop that takes pictures from the video and draws the stage. It sleeps whenever nothing changes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::oneshot;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use shared::episode::files::PIECE_FRAMES;
use web_sys::{HtmlCanvasElement, HtmlVideoElement};

use super::player::Player;
use super::screen::Screen;
use super::{Graphics, Studio};
use crate::viewer::Desk;
use crate::viewer::watch::Bell;

struct Engine {
    studio: Studio,
    canvas: HtmlCanvasElement,
    player: Player,
    /// `None` without WebGL; the video then shows as it is.
    screen: Option<Screen>,
    /// The number of a picture that is ready, and waits for its tracks.
    arrived: Option<usize>,
    stale: Rc<Cell<bool>>,
}

pub fn run(studio: Studio, canvas: HtmlCanvasElement, video: HtmlVideoElement) {
    let Some(player) = Player::start(studio.desk, video) else { return studio.graphics.set(Graphics::NoVideo) };
    let stale = Rc::new(Cell::new(true));
    let (bell, mut rings) = Bell::new();
    wake_on_changes(studio, bell, stale.clone());
    let engine =
        Rc::new(RefCell::new(Engine { studio, canvas: canvas.clone(), player, screen: None, arrived: None, stale }));
    let listeners =
        [("webglcontextlost", Graphics::Lost), ("webglcontextrestored", Graphics::Working)].map(|(kind, graphics)| {
            let engine = engine.clone();
            EventListener::new_with_options(
                &canvas,
                kind,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    // Without this the browser would never give the context back.
                    event.prevent_default();
                    engine.borrow_mut().switch_to(graphics);
                },
            )
        });
    spawn_local_scoped_with_cancellation(async move {
        let _listeners = listeners;
        engine.borrow_mut().switch_to(Graphics::Working);
        while rings.next().await.is_some() {
            animation_frame().await;
            while untrack(|| engine.borrow_mut().tick()) {
                animation_frame().await;
            }
        }
    });
}

fn wake_on_changes(studio: Studio, bell: Bell, stale: Rc<Cell<bool>>) {
    let Desk { controls, footage, .. } = studio.desk;
    let redraw = bell.clone();
    Effect::new(move || {
        _ = (controls.frame.get(), controls.playing.get());
        bell.ring();
    });
    Effect::new(move || {
        _ = (
            controls.view.read(),
            controls.marks.read(),
            footage.tracks.read(),
            studio.size_px.read(),
            studio.room.read(),
        );
        _ = (studio.graphics.read(), studio.stills.sharp.read(), studio.stills.depth.read());
        stale.set(true);
        redraw.ring();
    });
}

async fn animation_frame() {
    let (sender, receiver) = oneshot::channel();
    request_animation_frame(move || _ = sender.send(()));
    _ = receiver.await;
}

impl Engine {
    /// Returns whether there is more to do.
    fn tick(&mut self) -> bool {
        self.player.notice_playhead();
        self.take_picture();
        self.show_arrived();
        if let Some(screen) = &mut self.screen {
            if self.stale.take() {
                screen.draw(self.studio);
            }
            // After the drawing, so that a slow graphics card holds back the next picture and not the page.
            if self.arrived.is_none() && self.player.has_picture() {
                screen.pictures.grab(&self.player.video);
            }
        }
        self.player.steer(self.arrived.is_some());
        let waiting = self.arrived.is_some() || self.player.is_waiting();
        if self.studio.waiting.get() != waiting {
            self.studio.waiting.set(waiting);
        }
        waiting || self.studio.desk.controls.playing.get()
    }

    fn switch_to(&mut self, graphics: Graphics) {
        let wanted = graphics == Graphics::Working;
        self.screen = wanted.then(|| Screen::new(&self.canvas, self.studio.desk.footage)).flatten();
        self.studio.graphics.set(if wanted && self.screen.is_none() { Graphics::Absent } else { graphics });
        self.arrived = None;
        self.studio.desk.footage.shown.set(None);
        self.player.seek_again();
    }

    fn take_picture(&mut self) {
        let number = match &mut self.screen {
            Some(screen) => screen.pictures.grabbed_number(),
            None => self.player.has_picture().then(|| self.player.frame_by_clock()),
        };
        self.arrived = number.filter(|&number| self.player.accepts(number)).or(self.arrived);
    }

    /// A picture and its overlay appear together or not at all.
    fn show_arrived(&mut self) {
        let Some(number) = self.arrived.take() else { return };
        let Desk { controls, footage, .. } = self.studio.desk;
        if !footage.tracks.read().has_piece(number / PIECE_FRAMES) {
            self.arrived = Some(number).filter(|&number| number == controls.frame.get());
        } else if footage.shown.get() != Some(number) {
            self.screen.iter_mut().for_each(|screen| screen.pictures.bring_forward());
            footage.shown.set(Some(number));
            self.stale.set(true);
        }
    }
}
