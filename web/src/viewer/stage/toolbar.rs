//! The choices of what the cameras and the 3D view show.

use leptos::prelude::*;
use shared::palette;
use viewing::address::{Layer, Overlay};
use viewing::orbit::Viewpoint;

use super::Studio;
use super::stills::Status;
use crate::ui::{Button, Choice, IconButton, Menu};
use crate::viewer::controls::Controls;
use crate::viewer::css_colour;

const UNSEEN: &str = "Hollow joints and a faint mesh: no camera saw that part of the hand, so it is an estimate.";

#[component]
pub fn Toolbar(studio: Studio) -> impl IntoView {
    let controls = studio.desk.controls;
    let footage = studio.desk.footage;
    let pressed = |on: Memo<bool>| move || on.get().to_string();
    let depth = has(controls, Layer::Depth);
    let others = has(controls, Layer::Others);
    let others_here =
        Memo::new(move |_| others.get() && footage.of_shown(|frame| frame.others.first().map(drop)).is_some());
    view! {
        <div class="toolbar">
            <Choice
                label="Hands on the cameras"
                options=[(Overlay::Mesh, "Mesh"), (Overlay::Skeleton, "Skeleton"), (Overlay::Off, "Off")]
                chosen=controls.part(|view| view.overlay)
                choose=move |overlay| controls.view.update(|view| view.overlay = overlay)
            />
            <Button label="Undistort" icon="grid" look="quiet" attr:aria-pressed=pressed(controls.part(|view| view.undistorted)) on:click=move |_| controls.toggle_undistorted() />
            <Button label="Depth" icon="layers" look="quiet" attr:aria-pressed=pressed(depth) on:click=move |_| controls.toggle_layer(Layer::Depth) />
            <Button label="Bystanders" icon="people" look="quiet" attr:aria-pressed=pressed(others) on:click=move |_| controls.toggle_layer(Layer::Others) />
            <div class="legend small soft">
                {move || depth.get().then(|| view! { <DepthLegend studio /> })}
                <span class="swatch other" hidden=move || !others_here.get()>"Ignored"</span>
                <span class="swatch left">"Left"</span>
                <span class="swatch right">"Right"</span>
                <span class="swatch unseen" title=UNSEEN hidden=!footage.manifest().has_seen_joints()>"Hidden"</span>
            </div>
        </div>
    }
}

#[component]
fn DepthLegend(studio: Studio) -> impl IntoView {
    let [near_m, far_m] = palette::RANGE_ENDS_M;
    let ramp = format!("linear-gradient(to right, {})", palette::RANGE_STOPS.map(css_colour).join(","));
    let content = move || {
        match studio.stills.depth_status.get() {
        Status::Here => view! { {format!("{near_m} m")} <span class="ramp" style:background=ramp.clone()></span> {format!("{far_m} m")} }.into_any(),
        Status::Coming => view! { <span class="spinner"></span>"Working out depth" }.into_any(),
        Status::Failed(why) => why.into_any(),
        Status::Unwanted if studio.desk.footage.is_provisional() => "Depth comes with the final result".into_any(),
        Status::Unwanted => "Pause to see depth".into_any(),
    }
    };
    view! { <span class="row" role="status">{content}</span> }
}

/// Inside the 3D view's pane.
#[component]
pub fn SceneTools(studio: Studio) -> impl IntoView {
    let controls = studio.desk.controls;
    let layer = move |(layer, label): (Layer, &'static str)| {
        view! { <label><input type="checkbox" prop:checked=has(controls, layer) on:change=move |_| controls.toggle_layer(layer) />{label}</label> }
    };
    let layers = [
        (Layer::Path, "Head's path"),
        (Layer::Trails, "Wrist trails"),
        (Layer::Map, "Map"),
        (Layer::Floor, "Floor grid"),
    ];
    view! {
        <Choice
            label="3D viewpoint"
            options=[(Viewpoint::Follow, "Follow"), (Viewpoint::Orbit, "Orbit"), (Viewpoint::Eyes, "Eyes")]
            chosen=controls.part(|view| view.viewpoint)
            choose=move |viewpoint| controls.view.update(|view| view.look_from(viewpoint))
        />
        <IconButton icon="ruler" label="Measure" attr:aria-pressed=move || controls.marks.read().is_some().to_string() on:click=move |_| controls.toggle_measuring() />
        <Menu label="Show in 3D" icon="eye" compact=true>{layers.map(layer).collect_view()}</Menu>
    }
}

fn has(controls: Controls, layer: Layer) -> Memo<bool> {
    controls.part(move |view| view.layers.has(layer))
}
