//! The report in plain words.

use leptos::prelude::*;
use shared::episode::{Doubt, Report, Verdict};
use shared::finding::Severity;
use viewing::words;

use super::Moment;
use crate::ui::{Empty, FindingNotice, Icon, Loading};
use crate::viewer::Desk;

/// The rest are on the timeline and under the key for the next.
const LISTED_DOUBTS: usize = 50;

#[component]
pub fn ReportSheet(desk: Desk) -> impl IntoView {
    move || match desk.footage.report.get() {
        Some(report) => view! { <Written desk report /> }.into_any(),
        None if desk.footage.is_provisional() => view! {
            <Empty icon="clock" title="No report yet"><p>"It comes with the final result."</p></Empty>
        }
        .into_any(),
        None => view! { <Loading what="the report" /> }.into_any(),
    }
}

#[component]
fn Written(desk: Desk, report: Report) -> impl IntoView {
    let manifest = desk.footage.manifest();
    let count = desk.footage.frame_count();
    let [left, right] = &report.hands;
    let usable = words::percent((report.quality * count as f32).round() as usize, count);
    let (tone, icon, title, text) = match &report.verdict {
        Verdict::Keep => (
            "good",
            "done",
            "Good to keep",
            format!("The head and at least one hand were measured in {usable} of the frames."),
        ),
        Verdict::RecordAgain { reason } => ("bad", "error", "Record it again", reason.clone()),
    };
    let parts = [
        ("Head", "head", report.head.measured_frames, report.head.bridged_frames, report.head.median_sigma_mm),
        ("Left hand", "left", left.measured_frames, left.bridged_frames, left.median_sigma_mm),
        ("Right hand", "right", right.measured_frames, right.bridged_frames, right.median_sigma_mm),
    ];
    let meter = |(name, class, measured, bridged, sigma_mm): (&'static str, &'static str, usize, usize, f32)| {
        view! {
            <div class=format!("meter {class}")>
                <h3>{name}</h3>
                <span class="figures">{words::percent(measured, count)}" measured"</span>
                <progress aria-hidden="true" value=measured max=count></progress>
                <p class="soft small">{words::coverage(measured, bridged, sigma_mm, count)}</p>
            </div>
        }
    };
    let (notes, warnings): (Vec<_>, Vec<_>) =
        report.findings.iter().cloned().partition(|finding| finding.severity == Severity::Note);
    let details = notes
        .into_iter()
        .map(|note| format!("{} {}", note.message, note.advice))
        .chain(words::details(&manifest, &report));
    let others = (report.frames_with_other_hands > 0).then(|| {
        format!(
            "Someone else's hand was seen in {}, and ignored.",
            words::count(report.frames_with_other_hands, "frame")
        )
    });
    view! {
        <div class="scrolling stack" tabindex="0" role="group" aria-label="Report">
            <div class=format!("notice {tone}")><Icon name=icon /><div><h2>{title}</h2><p>{text}</p></div></div>
            {warnings.into_iter().map(|finding| view! { <FindingNotice finding /> }).collect_view()}
            {parts.map(meter).collect_view()}
            {others.map(|text| view! { <p class="soft small">{text}</p> })}
            <Doubts desk doubts=report.doubts.clone() />
            <details>
                <summary>"Details"</summary>
                <ul class="soft small">{details.map(|line| view! { <li>{line}</li> }).collect_view()}</ul>
            </details>
        </div>
    }
}

#[component]
fn Doubts(desk: Desk, doubts: Vec<Doubt>) -> impl IntoView {
    let title = match doubts.len() {
        0 => "Nothing doubtful".into(),
        1 => "1 doubtful stretch".into(),
        many => format!("{many} doubtful stretches"),
    };
    let more = (doubts.len() > LISTED_DOUBTS)
        .then(|| format!("And {} more: press N to go through them.", doubts.len() - LISTED_DOUBTS));
    let row =
        |doubt: Doubt| view! { <li class="small"><Moment desk frames=doubt.frames /><span>{doubt.reason}</span></li> };
    view! {
        <section class="doubts stack tight">
            <h3>{title}</h3>
            <ul class="plain-list">{doubts.into_iter().take(LISTED_DOUBTS).map(row).collect_view()}</ul>
            {more.map(|text| view! { <p class="soft small">{text}</p> })}
        </section>
    }
}
