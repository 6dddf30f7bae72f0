//! One table with a row for every frame.

use std::path::Path;

use episode::tables::Table;
use shared::episode::State;
use shared::finding::Finding;
use shared::hand::{JOINT_NAMES, JOINTS, Side};

use crate::fields::POSE_NAMES;
use crate::take::{Sample, Take};

/// Views, sigma, two poses and the joints.
const HAND_CELLS: usize = 2 + 2 * POSE_NAMES.len() + 3 * JOINTS;

pub fn write(take: &Take, path: &Path) -> Result<(), Finding> {
    let mut table = Table::create(path, b',')?;
    table.word(&header().join(",")).end_row()?;
    let name = text_cell(&take.part.name);
    let task = text_cell(&take.part.task);
    // A comment line would trip most readers, so the first row carries these in a column of their own.
    let mut conventions = Some(text_cell(&take.conventions().join(" ")));
    for sample in take.samples() {
        let sample = sample?;
        table.integer(sample.index).seconds(sample.frame.stamp_ns).word(&name).word(&task);
        table.word(State::name(sample.head_state()));
        match &sample.frame.head {
            Some(head) => table.number(head.sigma_mm.into(), 2).pose(&head.world_from_head),
            None => table.blanks(1 + POSE_NAMES.len()),
        };
        for side in Side::BOTH {
            if write_hand(table.word(State::name(sample.hand_state(side))), &sample, side).is_none() {
                table.blanks(HAND_CELLS);
            }
        }
        table.word(&conventions.take().unwrap_or_default());
        Side::BOTH.into_iter().fold(&mut table, |table, side| table.seen(sample.seen(side))).end_row()?;
        take.advance(sample.index)?;
    }
    table.finish()
}

fn header() -> Vec<String> {
    let columns = |prefix: String, names: &[&str]| -> Vec<String> {
        names.iter().map(|name| format!("{prefix}_{name}{}", if name.len() == 1 { "_m" } else { "" })).collect()
    };
    let mut header = vec!["frame,time_s,episode,task,head_state,head_sigma_mm".into()];
    header.extend(columns("head_world".into(), &POSE_NAMES));
    for side in Side::BOTH.map(Side::name) {
        header.extend(columns(format!("hand_{side}"), &["state", "views", "sigma_mm"]));
        header.extend(["world", "head"].iter().flat_map(|frame| columns(format!("wrist_{side}_{frame}"), &POSE_NAMES)));
        header.extend(JOINT_NAMES.iter().flat_map(|joint| columns(format!("hand_{side}_{joint}"), &POSE_NAMES[..3])));
    }
    header.push("conventions".into());
    // Last, so that the columns of the first release keep their places.
    for side in Side::BOTH.map(Side::name) {
        header.extend(JOINT_NAMES.map(|joint| format!("hand_{side}_{joint}_seen")));
    }
    header
}

fn write_hand(table: &mut Table, sample: &Sample, side: Side) -> Option<()> {
    let hand = sample.hand(side)?;
    let head_from_wrist = sample.head_from_wrist(side)?;
    let joints = sample.joints(side)?;
    table.integer(hand.views).number(hand.sigma_mm.into(), 2).pose(&hand.pose.world_from_wrist).pose(&head_from_wrist);
    table.metres(joints.iter().flat_map(|joint| &joint.coords));
    Some(())
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. One that splits rows
/// at semicolons or tabs starts a cell after each of those too.
fn text_cell(text: &str) -> String {
    let defused = text.split_inclusive([';', '\t', '\n', '\r']).map(|cell| {
        let is_formula =
            cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(['=', '+', '-', '@']);
        format!("{}{}", if is_formula { "'" } else { "" }, cell.replace('"', "\"\""))
    });
    format!("\"{}\"", defused.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_never_a_formula() {
        assert_eq!(text_cell("pour, then \"stir\""), r#""pour, then ""stir""""#);
        assert_eq!(text_cell(" =1+1;@SUM(A1); x-1"), r#""' =1+1;'@SUM(A1); x-1""#);
    }
}
