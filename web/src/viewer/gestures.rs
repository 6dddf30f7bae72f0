//! Mouse, wheel, pen and fingers as one set of gestures.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use leptos::html::Div;
use leptos::prelude::*;
use nalgebra::Vector2;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, MouseEvent, PointerEvent, WheelEvent};

/// A hand wobbles this much in a click.
const TAP_PX: f64 = 5.0;

/// Positions are from the element's corner. `aside` is the second kind of drag: with Shift or another button.
#[derive(Clone, Copy)]
pub enum Gesture {
    Press {
        at_px: [f64; 2],
    },
    Drag {
        by_px: [f64; 2],
        at_px: [f64; 2],
        aside: bool,
    },
    /// Two fingers moving together, or a wheel turned sideways.
    Slide {
        by_px: [f64; 2],
    },
    Zoom {
        doublings: f64,
        about_px: [f64; 2],
    },
    Tap {
        at_px: [f64; 2],
    },
}

#[derive(Default)]
struct Pointers {
    down: Vec<(i32, Vector2<f64>)>,
    /// Since the first went down; endless once there have been two.
    travel_px: f64,
    aside: bool,
}

/// Controls inside the element keep their own events.
pub fn on_gestures(element: NodeRef<Div>, act: impl Fn(Gesture) + Clone + 'static) {
    Effect::new(move |_| {
        let element = Element::from(element.get()?);
        let pointers = Rc::new(RefCell::new(Pointers::default()));
        let kinds = ["pointerdown", "pointermove", "pointerup", "pointercancel", "wheel", "mousedown", "contextmenu"];
        Some(kinds.map(|kind| {
            let target = element.clone();
            let pointers = pointers.clone();
            let act = act.clone();
            EventListener::new_with_options(
                &element,
                kind,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    if matches!(event_target::<Element>(event).closest("button, .menu"), Ok(None)) {
                        pointers.borrow_mut().hear(kind, event, &target).into_iter().for_each(&act);
                    }
                },
            )
        }))
    });
}

impl Pointers {
    fn hear(&mut self, kind: &str, event: &Event, element: &Element) -> Vec<Gesture> {
        let pointer = event.unchecked_ref::<PointerEvent>();
        let bounds = element.get_bounding_client_rect();
        let mouse: &MouseEvent = pointer;
        let at = Vector2::new(f64::from(mouse.client_x()) - bounds.left(), f64::from(mouse.client_y()) - bounds.top());
        match kind {
            "pointerdown" => {
                _ = element.set_pointer_capture(pointer.pointer_id());
                // Keys should now go to the viewer, and not to the last field or button.
                document().active_element().map(|focused| focused.unchecked_ref::<HtmlElement>().blur());
                self.press(pointer.pointer_id(), at, mouse.shift_key() || mouse.button() != 0)
            }
            "pointermove" => self.moved(pointer.pointer_id(), at),
            "pointerup" | "pointercancel" => {
                let was_down = self.down.extract_if(.., |(id, _)| *id == pointer.pointer_id()).count() > 0;
                let tapped = was_down && kind == "pointerup" && self.travel_px < TAP_PX && !self.aside;
                Vec::from_iter(tapped.then_some(Gesture::Tap { at_px: at.into() }))
            }
            _ => {
                event.prevent_default();
                Vec::from_iter(event.dyn_ref().map(|wheel| turned(wheel, at)))
            }
        }
    }

    fn press(&mut self, id: i32, at: Vector2<f64>, aside: bool) -> Vec<Gesture> {
        self.down.retain(|(other, _)| *other != id);
        self.down.push((id, at));
        self.travel_px = if self.down.len() == 1 { 0.0 } else { f64::INFINITY };
        self.aside = aside;
        Vec::from_iter((self.down.len() == 1).then_some(Gesture::Press { at_px: at.into() }))
    }

    fn moved(&mut self, id: i32, at: Vector2<f64>) -> Vec<Gesture> {
        let Some((_, last)) = self.down.iter_mut().find(|(down, _)| *down == id) else { return Vec::new() };
        let before = std::mem::replace(last, at);
        self.travel_px += (at - before).norm();
        match self.down.iter().find(|(down, _)| *down != id) {
            None => vec![Gesture::Drag { by_px: (at - before).into(), at_px: at.into(), aside: self.aside }],
            Some((_, other)) => {
                let doublings = ((at - other).norm().max(1.0) / (before - other).norm().max(1.0)).log2();
                vec![
                    Gesture::Slide { by_px: ((at - before) / 2.0).into() },
                    Gesture::Zoom { doublings, about_px: ((at + other) / 2.0).into() },
                ]
            }
        }
    }
}

fn turned(wheel: &WheelEvent, at: Vector2<f64>) -> Gesture {
    let (right, down) = (wheel.delta_x(), wheel.delta_y());
    let px_per_unit = if wheel.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
    // A pinch on a touchpad comes as a wheel with Control held, in much smaller steps.
    let px_per_doubling = if wheel.ctrl_key() { 80.0 } else { 300.0 };
    match right.abs() > down.abs() {
        true => Gesture::Slide { by_px: [-right * px_per_unit, 0.0] },
        false => Gesture::Zoom { doublings: -down * px_per_unit / px_per_doubling, about_px: at.into() },
    }
}
