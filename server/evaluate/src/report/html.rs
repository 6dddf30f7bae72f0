//! One page with no script and nothing to fetch.

use shared::hand::Side;
use shared::palette::HANDS;

use super::plot::{Line, Plot};
use super::{definitions, remarks, sections, tables};
use crate::head::FrameError;
use crate::{Evaluation, Scored};

pub fn html(evaluation: &Evaluation) -> String {
    let mut body: String = definitions(evaluation).iter().map(|line| format!("<p class=soft>{line}</p>")).collect();
    for (title, scores, episode) in sections(evaluation) {
        let remarks: String =
            episode.into_iter().flat_map(remarks).map(|it| format!("<li>{}</li>", escaped(&it))).collect();
        let tables: String = tables(scores).iter().map(|rows| table(rows)).collect();
        let plots = episode.map(plots);
        let title = escaped(&title);
        let plots = plots.unwrap_or_default();
        body +=
            &format!("\n<section><h2>{title}</h2><ul>{remarks}</ul><div class=grid>{tables}{plots}</div></section>");
    }
    format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
        <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
        <title>MEgoVista against motion capture</title><style>{}</style>\n\
        <main><h1>MEgoVista against motion capture</h1>{body}</main></html>\n",
        include_str!("report.css")
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn table(rows: &[[String; 3]]) -> String {
    let row = |(index, [label, first, second]): (usize, &[String; 3])| {
        let tag = if index == 0 { "th" } else { "td" };
        format!("<tr><{tag}>{label}</{tag}><{tag}>{first}</{tag}><{tag}>{second}</{tag}></tr>")
    };
    format!("<table>{}</table>", rows.iter().enumerate().map(row).collect::<String>())
}

fn plots(Scored { series, left_out, .. }: &Scored) -> String {
    const OURS: &str = "var(--ours)";
    let end_s = series.times_s.last().copied().unwrap_or(0.0);
    let over_time = |values: Vec<Option<f64>>| series.times_s.iter().zip(values).map(|(&x, y)| Some([x, y?])).collect();
    let head = |title, error: fn(FrameError) -> f64| {
        let points = over_time(series.head.iter().map(|frame| frame.map(error)).collect());
        Plot::over_time(title, end_s, vec![Line { label: "", colour: OURS.into(), points }], Vec::new())
    };
    let path = |label, colour: &str, which: usize| {
        let points = series.head.iter().map(|frame| frame.map(|frame| frame.positions[which].xy().into()));
        Line { label, colour: colour.into(), points: points.collect() }
    };
    let hand = |side: Side| {
        let [red, green, blue] = HANDS[side as usize];
        let points = over_time(series.hands_mm[side as usize].clone());
        let line = Line { label: "", colour: format!("rgb({red},{green},{blue})"), points };
        let spans = left_out.iter().filter(|span| span.side == side).map(|span| [span.first_s, span.last_s]);
        let title = ["Left hand's mean joint error, mm", "Right hand's mean joint error, mm"][side as usize];
        Plot::over_time(title, end_s, vec![line], spans.collect())
    };
    let plots = [
        Plot::map(
            "The head's path in the reference's x and y, m",
            vec![path("reference", "var(--soft)", 1), path("ours", OURS, 0)],
        ),
        head("Head position error, mm", |error| error.position_mm),
        head("Head rotation error, °", |error| error.rotation_deg),
        hand(Side::Left),
        hand(Side::Right),
    ];
    plots.iter().filter_map(Plot::figure).collect()
}
