//! A rig and a recording as the check understood them.

use leptos::prelude::*;
use nalgebra::{Vector2, Vector3};
use shared::check::{Check, StreamSummary};
use shared::rig::{Camera, Rig};

use super::parts::words;
use crate::ui::FindingNotice;

/// In the drawing's own units, with the rig's centre at the origin.
const VIEW_BOX: &str = "-180 -115 360 200";
const HALF_SPAN: f64 = 95.0;
/// Cameras that look all round also stand in front of each other.
const HALF_DEPTH: f64 = 35.0;
const FIELD_RADIUS: f64 = 70.0;

pub fn understood(check: &Check) -> AnyView {
    let findings = check.findings.iter().cloned().map(|finding| view! { <FindingNotice finding /> }).collect_view();
    view! { <div class="stack">{rig_and_streams(check)}{findings}</div> }.into_any()
}

pub fn rig_and_streams(check: &Check) -> Option<AnyView> {
    let calibration = check.calibration.as_ref()?;
    let recording = check.recording.as_ref();
    let camera = |(index, camera): (usize, &Camera)| {
        let [width, height] = camera.size_px;
        let stream = recording.and_then(|recording| recording.cameras.get(index)).map(stream).unwrap_or_default();
        (
            camera.name.clone(),
            words::joined(&[&format!("{width}×{height}"), camera.lens.intrinsics().model.name(), &stream]),
        )
    };
    let mut facts: Vec<(String, String)> = calibration.rig.cameras.iter().enumerate().map(camera).collect();
    if let Some(recording) = recording {
        facts.push(("IMU".into(), recording.imu.as_ref().map_or("None".into(), stream)));
        facts.push(("Length".into(), words::length(recording.duration_s)));
    }
    facts.push(("Calibration".into(), format!("{} ({})", calibration.file, calibration.format)));
    let facts = facts.into_iter().map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view();
    Some(view! { {drawing(&calibration.rig)} <dl class="facts small">{facts}</dl> }.into_any())
}

fn stream(StreamSummary { source, rate_hz, gaps, .. }: &StreamSummary) -> String {
    let gaps = match gaps.len() {
        0 => "no gaps".into(),
        count => {
            format!("{}, {:.1} s in all", words::count(count, "gap"), gaps.iter().map(|gap| gap.length_s).sum::<f64>())
        }
    };
    format!("{source} · {rate_hz:.0} Hz · {gaps}")
}

/// In the plane of the widest baseline and the way that the rig faces: from above, for a rig worn level.
fn drawing(rig: &Rig) -> Option<AnyView> {
    let pairs = rig.cameras.iter().flat_map(|a| rig.cameras.iter().map(move |b| b.centre() - a.centre()));
    let widest = pairs.max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
    let forward = rig.forward();
    let own_right = rig.cameras[rig.middle()].head_from_camera.rotation * Vector3::x();
    let right = (widest - forward * widest.dot(&forward)).try_normalize(1e-9).unwrap_or(own_right);
    let right = right * 1f64.copysign(right.dot(&own_right));
    let flat = |vector: Vector3<f64>| Vector2::new(vector.dot(&right), -vector.dot(&forward));
    let places: Vec<Vector2<f64>> = rig.cameras.iter().map(|camera| flat(camera.centre() - rig.centre())).collect();
    let reach = |axis: usize| places.iter().map(|place| place[axis].abs()).fold(1e-9, f64::max);
    let scale = (HALF_SPAN / reach(0)).min(HALF_DEPTH / reach(1));

    let mut fields = Vec::new();
    let mut bodies = Vec::new();
    for (camera, place) in rig.cameras.iter().zip(&places) {
        let place = place * scale;
        let axis = flat(camera.axis());
        let at = format!("translate({:.1} {:.1})", place.x, place.y);
        let turned = format!("{at} rotate({:.1})", axis.x.atan2(-axis.y).to_degrees());
        fields.push(view! { <path class="field-of-view" d=wedge(camera) transform=turned.clone() /> });
        bodies.push(view! {
            <path class="body" d="M-9-2h5l-3-7h14l-3 7h5v13h-18z" transform=turned />
            <text transform=at y="30">{camera.name.clone()}</text>
        });
    }
    let caption = format!("{}, {:.0} mm across", words::count(rig.cameras.len(), "camera"), widest.norm() * 1e3);
    let label = format!("A drawing of the rig: {caption}");
    let drawn = view! { <svg class="rig" viewBox=VIEW_BOX role="img" aria-label=label>{fields}{bodies}<text y="76">{caption}</text></svg> };
    Some(drawn.into_any())
}

/// What a camera that faces up the page sees.
fn wedge(camera: &Camera) -> String {
    let [width, height] = camera.size_px.map(f64::from);
    let at_edge = camera.lens.unproject(&[width - 1.0, height / 2.0].into()).map(|ray| ray.z.acos());
    let half_rad = at_edge.unwrap_or(camera.lens.half_field_rad());
    let (x, y) = (FIELD_RADIUS * half_rad.sin(), -FIELD_RADIUS * half_rad.cos());
    format!("M0 0L{:.1} {y:.1}A{FIELD_RADIUS} {FIELD_RADIUS} 0 {} 1 {x:.1} {y:.1}z", -x, u8::from(y > 0.0))
}
