//! The frame around one view: its name, its buttons, and what gestures do in it.

use leptos::html;
use leptos::prelude::*;
use viewing::address::{Gaze, Layer, View};
use viewing::camera::CameraView;
use viewing::layout::{Pane, Rect};
use viewing::measure;
use viewing::orbit::{Orbit, SceneView, Viewpoint};
use viewing::posed::Posed;
use web_sys::KeyboardEvent;

use super::Studio;
use super::stills::Status;
use super::toolbar::SceneTools;
use crate::ui::IconButton;
use crate::viewer::gestures::{Gesture, on_gestures};

impl Studio {
    fn rect(self, pane: Pane) -> Rect {
        self.panes.read().iter().find(|(placed, _)| *placed == pane).map(|(_, rect)| *rect).unwrap_or_default()
    }

    /// As the style of that name takes it.
    fn inset(self, pane: Pane) -> String {
        let Rect { corner_px: [left, top], size_px } = self.rect(pane);
        let [width, height] = self.size_px.get();
        format!("{top}px {}px {}px {left}px", width - left - size_px[0], height - top - size_px[1])
    }
}

/// What shows through the canvas. It is the page's to colour, so the drawing knows nothing of themes.
pub fn backdrop(studio: Studio, pane: Pane) -> impl IntoView {
    view! { <div class:scene={pane == Pane::Scene} style:inset=move || studio.inset(pane)></div> }
}

#[component]
pub fn PaneFrame(studio: Studio, pane: Pane) -> impl IntoView {
    let controls = studio.desk.controls;
    let element = NodeRef::<html::Div>::new();
    let name = match pane {
        Pane::Camera(camera) => studio.desk.footage.manifest().rig.cameras[camera].name.clone(),
        Pane::Scene => "3D".into(),
    };
    let enlarged = controls.part(move |view| view.enlarged == Some(pane));
    let moved = controls.part(move |view| is_moved(&view, pane));
    let label = format!("Enlarge {name}");
    on_gestures(element, move |gesture| act(studio, pane, gesture));
    let on_key = move |event: KeyboardEvent| {
        if let Some(gesture) =
            key_gesture(&event, studio.rect(pane)).filter(|_| event.target() == event.current_target())
        {
            event.prevent_default();
            act(studio, pane, gesture);
        }
    };
    let reset = move |_| {
        controls.view.update(|view| {
            if pane == Pane::Scene { view.orbit = Orbit::default() } else { view.gaze = Gaze::default() }
        })
    };
    view! {
        <div
            class="pane"
            class:scene={pane == Pane::Scene}
            class:enlarged=enlarged
            class:measuring=move || controls.marks.read().is_some()
            node_ref=element
            role="group"
            aria-label=name.clone()
            tabindex="0"
            on:keydown=on_key
            style:inset=move || studio.inset(pane)
        >
            <span class="chip name">{name.clone()}</span>
            <div class="tools">
                {(pane == Pane::Scene).then(|| view! { <div class="row scene-tools"><SceneTools studio /></div> })}
                <IconButton icon="retry" label="Reset the view" attr:hidden=move || !moved.get() on:click=reset />
                <IconButton
                    icon=Signal::derive(move || if enlarged.get() { "collapse" } else { "expand" })
                    label=Signal::derive(move || if enlarged.get() { "Show all views".into() } else { label.clone() })
                    on:click=move |_| controls.toggle_enlarged(pane)
                />
            </div>
            <p class="chip caption" role="status">{Memo::new(move |_| caption(studio, pane, enlarged.get()))}</p>
        </div>
    }
}

fn is_moved(view: &View, pane: Pane) -> bool {
    match pane {
        Pane::Scene => view.orbit != Orbit::default(),
        Pane::Camera(_) => view.gaze != Gaze::default() && view.steers(pane),
    }
}

fn caption(studio: Studio, pane: Pane, enlarged: bool) -> Option<String> {
    if pane != Pane::Scene {
        return match studio.stills.sharp_status.get() {
            Status::Coming if enlarged => Some("Loading full resolution…".into()),
            Status::Here if enlarged => Some("Full resolution".into()),
            Status::Failed(why) if enlarged => Some(why),
            _ => None,
        };
    }
    if let Some(marks) = &*studio.desk.controls.marks.read() {
        return Some(measure::describe(marks));
    }
    let manifest = studio.desk.footage.manifest();
    let parts = [
        studio
            .segment
            .get()
            .filter(|_| manifest.segment_count > 1)
            .map(|at| format!("Part {} of {}", at + 1, manifest.segment_count)),
        (!manifest.gravity_aligned).then(|| "Up is a guess".into()),
        studio.desk.controls.view.get().layers.has(Layer::Floor).then(|| "Grid: 1 m and 20 cm".into()),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all} · {part}"))
}

fn key_gesture(event: &KeyboardEvent, pane: Rect) -> Option<Gesture> {
    const STEP_PX: f64 = 40.0;
    let middle_px = pane.size_px.map(|side| side / 2.0);
    let drag = |by_px| Gesture::Drag { by_px, at_px: middle_px, aside: event.shift_key() };
    Some(match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return None,
        "ArrowLeft" => drag([STEP_PX, 0.0]),
        "ArrowRight" => drag([-STEP_PX, 0.0]),
        "ArrowUp" => drag([0.0, STEP_PX]),
        "ArrowDown" => drag([0.0, -STEP_PX]),
        "+" | "=" => Gesture::Zoom { doublings: 0.5, about_px: middle_px },
        "-" => Gesture::Zoom { doublings: -0.5, about_px: middle_px },
        "Enter" => Gesture::Tap { at_px: middle_px },
        _ => return None,
    })
}

fn act(studio: Studio, pane: Pane, gesture: Gesture) {
    let controls = studio.desk.controls;
    let manifest = studio.desk.footage.manifest();
    let mut view = controls.view.get();
    let pane_px = studio.rect(pane).size_px;
    let scene = SceneView { subject: studio.subject.get(), orbit: view.orbit, pane_px };
    let camera_view = |camera: usize| CameraView::new(&manifest, camera, &view, pane_px);
    match (pane, gesture) {
        (Pane::Scene, Gesture::Tap { at_px }) if controls.marks.read().is_some() => return mark(studio, &scene, at_px),
        // A stray click must not throw away a zoom.
        (_, Gesture::Tap { .. }) if view.enlarged == Some(pane) && is_moved(&view, pane) => return,
        (_, Gesture::Tap { .. }) => return controls.toggle_enlarged(pane),
        (Pane::Scene, Gesture::Drag { by_px, aside: false, .. }) => view.orbit = scene.turned(by_px),
        (Pane::Scene, Gesture::Drag { by_px, .. } | Gesture::Slide { by_px }) => view.orbit = scene.panned(by_px),
        (Pane::Scene, Gesture::Zoom { doublings, .. }) => view.orbit = scene.zoomed(doublings),
        (Pane::Camera(camera), Gesture::Drag { by_px, .. } | Gesture::Slide { by_px }) if view.steers(pane) => {
            view.gaze = camera_view(camera).dragged(by_px);
        }
        (Pane::Camera(camera), Gesture::Zoom { doublings, about_px }) if view.steers(pane) => {
            view.gaze = camera_view(camera).zoomed(doublings, about_px);
        }
        _ => return,
    }
    controls.view.set(view);
}

/// Only what is drawn can be picked. A third point starts a new measurement.
fn mark(studio: Studio, scene: &SceneView, at_px: [f64; 2]) {
    let controls = studio.desk.controls;
    let footage = studio.desk.footage;
    let view = controls.view.get();
    let room = studio.room.get();
    let depth = studio.stills.depth.get();
    let mut posed = footage.of_shown(|frame| Some(Posed::of(frame, &footage.meshes()))).unwrap_or_default();
    posed.head.take_if(|_| view.viewpoint == Viewpoint::Eyes);
    let clouds = [
        room.as_ref().filter(|_| view.layers.has(Layer::Map)).map(|room| (&room.map, "a map point")),
        depth
            .as_ref()
            .filter(|_| studio.stills.depth_status.get() == Status::Here)
            .map(|depth| (&depth.cloud, "a surface")),
    ];
    let picked = measure::pick(&scene.optics(), at_px, &posed, &Vec::from_iter(clouds.into_iter().flatten()));
    if let (Some(picked), Some(marks)) = (picked, &mut *controls.marks.write()) {
        marks.truncate(marks.len() % 2);
        marks.push(picked);
    }
}
