//! An evaluation for people to read: as text here, and as a page in `html`.

mod html;
mod plot;

use shared::finding::listed;
use shared::hand::Side;

use crate::align::{Aligned, Origin};
use crate::audit::{Fault, LeftOut};
use crate::figures::{Figures, HAND_ROWS, HEAD_ROWS, Row, Scores};
use crate::settings::SCORING;
use crate::track::angle_rad;
use crate::{Evaluation, Scored};

pub use html::html;

pub fn text(evaluation: &Evaluation) -> String {
    let mut lines = Vec::new();
    for (title, scores, episode) in sections(evaluation) {
        lines.push(title.replace(char::is_control, " "));
        lines.extend(episode.into_iter().flat_map(remarks).map(|remark| format!("  {remark}")));
        for table in tables(scores) {
            lines.push(String::new());
            lines.extend(table.iter().map(|[label, first, second]| format!("  {label:<32} {first:>10} {second:>10}")));
        }
        lines.push(String::new());
    }
    lines.extend(definitions(evaluation));
    lines.join("\n")
}

/// Each episode, and then their mean if there are several.
fn sections(evaluation: &Evaluation) -> impl Iterator<Item = (String, &Scores, Option<&Scored>)> {
    let count = evaluation.episodes.len();
    let episodes =
        evaluation.episodes.iter().map(|one| (format!("{} ({})", one.name, one.folder), &one.scores, Some(one)));
    episodes.chain((count > 1).then(|| (format!("Mean of {count} episodes"), &evaluation.mean, None)))
}

/// Each starts with its header.
fn tables(scores: &Scores) -> Vec<Vec<[String; 3]>> {
    let table = |header: [&str; 3], rows: &[Row], [first, second]: [&Figures; 2]| {
        let row = |&(name, label, decimals): &Row| {
            let cell =
                |figures: &Figures| figures.get(name).map_or("–".into(), |value| format!("{value:.decimals$}"));
            [label.into(), cell(first), cell(second)]
        };
        (!first.is_empty()).then(|| [header.map(String::from)].into_iter().chain(rows.iter().map(row)).collect())
    };
    let head = table(["Head", "full", "steady"], HEAD_ROWS, [&scores.head, &scores.steady]);
    let hands = table(["Hands", "audited", "unaudited"], HAND_ROWS, [&scores.hands, &scores.hands_unaudited]);
    head.into_iter().chain(hands).collect()
}

/// How the reference was aligned, what was left out of it, and any warning.
fn remarks(episode: &Scored) -> Vec<String> {
    let mut remarks = alignment(&episode.aligned);
    let faults = Side::BOTH.into_iter().flat_map(|side| Fault::ALL.map(|fault| (side, fault)));
    remarks.extend(faults.filter_map(|(side, fault)| left_out(&episode.left_out, side, fault)));
    if episode.left_out.is_empty() && !episode.scores.hands.is_empty() {
        remarks.push("Audit: nothing left out.".into());
    }
    remarks.extend(episode.findings.iter().map(|finding| format!("Warning: {finding}")));
    remarks
}

fn alignment(Aligned { clock, clock_origin, hand_eye, hand_eye_origin, hand_eye_check }: &Aligned) -> Vec<String> {
    let line = |what: &str, origin: &Origin, shared: &str, value: String| match origin {
        Origin::Shared => format!("{what}: {shared}."),
        Origin::Given => format!("{what}: {value}, as given."),
        Origin::Fitted => format!("{what}: {value}, fitted to this recording."),
    };
    let drift = if clock.drift == 0.0 { String::new() } else { format!(" and {:+.0} ppm", clock.drift * 1e6) };
    let shift_mm = 1e3 * hand_eye.marker_from_head.translation.vector.norm();
    let turn_deg = angle_rad(&hand_eye.marker_from_head).to_degrees();
    let mut lines = vec![
        line("Reference clock", clock_origin, "the episode's", format!("{:+.4} s{drift}", clock.offset_s)),
        line(
            "Marker frame",
            hand_eye_origin,
            "the head's",
            format!("{shift_mm:.1} mm and {turn_deg:.2}° from the head's"),
        ),
    ];
    let checks = [
        ("held_out_px", "Points carried by held-out motions"),
        ("board_still_px", "Board points, head still"),
        ("board_moving_px", "Board points, head moving"),
    ];
    lines.extend(
        checks.iter().filter_map(|(name, label)| Some(format!("{label}: {:.2} px.", hand_eye_check.get(name)?))),
    );
    lines
}

fn left_out(all: &[LeftOut], side: Side, fault: Fault) -> Option<String> {
    let spans: Vec<&LeftOut> = all.iter().filter(|span| (span.side, span.fault) == (side, fault)).collect();
    let rows: usize = spans.iter().map(|span| span.rows).sum();
    let times = spans.iter().map(|span| match span.rows {
        1 => format!("{:.2}", span.first_s),
        _ => format!("{:.2}–{:.2}", span.first_s, span.last_s),
    });
    let plural = if rows == 1 { "" } else { "s" };
    let times = listed(times);
    (rows > 0).then(|| {
        format!("Left out: {rows} row{plural} of the {} hand, for {}; seconds {times}.", side.name(), fault.reason())
    })
}

fn definitions(Evaluation { placeholder, mean, .. }: &Evaluation) -> Vec<String> {
    let head = format!("Scale is fixed at 1. Steady leaves out the first {} s.", SCORING.steady_from_s);
    let hands = format!("In the -p figures, a missed hand is charged {} mm and {} px.", placeholder.mm, placeholder.px);
    [head].into_iter().chain((!mean.hands.is_empty()).then_some(hands)).collect()
}
