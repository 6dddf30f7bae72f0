//! The plain-text forms of the tracks. Each segment has a world of its own, and so files of its own.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use shared::episode::{Frame, State, files};
use shared::finding::{Finding, Writing};
use shared::hand::{HandMesh, JOINTS, JointSet, Side};
use shared::pose::Pose;

pub(crate) const SEGMENT_INFIX: &str = "-segment-";

/// `head.tum` for segment 0, `head-segment-1.tum` for segment 1.
pub fn segment_file(name: &str, segment: u16) -> String {
    if segment == 0 { name.into() } else { name.replacen('.', &format!("{SEGMENT_INFIX}{segment}."), 1) }
}

/// A text file of numbers and words. It quotes nothing: that is up to whoever gives it users' text.
pub struct Table {
    path: PathBuf,
    file: BufWriter<File>,
    row: Vec<u8>,
    separator: u8,
}

impl Table {
    pub fn create(path: &Path, separator: u8) -> Result<Self, Finding> {
        let file = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(path));
        let file = BufWriter::with_capacity(1 << 16, file.writing(path)?);
        Ok(Self { path: path.into(), file, row: Vec::new(), separator })
    }

    pub fn word(&mut self, word: &str) -> &mut Self {
        self.row.extend_from_slice(word.as_bytes());
        self.row.push(self.separator);
        self
    }

    pub fn blanks(&mut self, count: usize) -> &mut Self {
        (0..count).fold(self, |table, _| table.word(""))
    }

    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.word(itoa::Buffer::new().format(value))
    }

    /// Exact, which a stamp since 1970 in a float is not.
    pub fn seconds(&mut self, stamp_ns: i64) -> &mut Self {
        self.fixed_point(stamp_ns, 9)
    }

    /// Several times quicker than `{:.6}`, which matters at the 27 million numbers of an hour.
    pub fn number(&mut self, value: f64, decimals: usize) -> &mut Self {
        let scaled = value * 10f64.powi(decimals as i32);
        if scaled.is_finite() {
            self.fixed_point((scaled + 0.5f64.copysign(scaled)) as i64, decimals)
        } else {
            self.word("")
        }
    }

    /// To the micrometre.
    pub fn metres<'a>(&mut self, values: impl IntoIterator<Item = &'a f64>) -> &mut Self {
        values.into_iter().fold(self, |table, &value| table.number(value, 6))
    }

    /// x, y, z, qx, qy, qz, qw.
    pub fn pose(&mut self, pose: &Pose) -> &mut Self {
        pose.rotation.coords.iter().fold(self.metres(&pose.translation.vector), |table, &value| table.number(value, 9))
    }

    /// A cell for each joint: 1 if it was seen, 0 if not, and empty if that is not known.
    pub fn seen(&mut self, seen: Option<JointSet>) -> &mut Self {
        match seen {
            Some(seen) => (0..JOINTS).fold(self, |table, joint| table.integer(u8::from(seen.contains(joint)))),
            None => self.blanks(JOINTS),
        }
    }

    fn fixed_point(&mut self, units: i64, decimals: usize) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(units.unsigned_abs());
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
        self.row.extend((units < 0).then_some(b'-'));
        self.row.extend_from_slice(if whole.is_empty() { b"0" } else { whole.as_bytes() });
        self.row.push(b'.');
        self.row.extend(std::iter::repeat_n(b'0', decimals - fraction.len()));
        self.word(fraction)
    }

    pub fn end_row(&mut self) -> Result<(), Finding> {
        self.row.pop();
        self.row.push(b'\n');
        self.file.write_all(&self.row).writing(&self.path)?;
        self.row.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Finding> {
        self.file.flush().writing(&self.path)
    }
}

/// `x0,y0,z0,…,z20`.
pub fn joint_columns() -> String {
    (0..JOINTS).map(|joint| format!("x{joint},y{joint},z{joint}")).collect::<Vec<_>>().join(",")
}

/// The head's and the hands' tables.
pub fn write_all(folder: &Path, frames: &[Frame], right: &HandMesh) -> Result<(), Finding> {
    write_head_csv(&folder.join(files::HEAD_CSV), frames)?;
    let meshes = [right.clone().mirrored(), right.clone()];
    let segments: BTreeSet<u16> = frames.iter().filter_map(|frame| Some(frame.head?.segment)).chain([0]).collect();
    for segment in segments {
        let mut tum = Table::create(&folder.join(segment_file(files::HEAD_TUM, segment)), b' ')?;
        let mut hands = Table::create(&folder.join(segment_file(files::HANDS_CSV, segment)), b',')?;
        hands.word("time_s,side,views").word(&joint_columns()).word("state,sigma_mm");
        (0..JOINTS).fold(&mut hands, |table, joint| table.word(&format!("seen{joint}"))).end_row()?;
        for frame in frames {
            let Some(head) = frame.head.filter(|head| head.segment == segment) else { continue };
            tum.seconds(frame.stamp_ns).pose(&head.world_from_head).end_row()?;
            for side in Side::BOTH {
                let Some(hand) = &frame.hands[side as usize] else { continue };
                hands.seconds(frame.stamp_ns).word(side.name()).integer(hand.views);
                hands.metres(meshes[side as usize].posed_joints(&hand.pose).iter().flat_map(|joint| &joint.coords));
                hands.word(State::name(Some(hand.state))).number(hand.sigma_mm.into(), 2).seen(hand.seen).end_row()?;
            }
        }
        tum.finish()?;
        hands.finish()?;
    }
    Ok(())
}

fn write_head_csv(path: &Path, frames: &[Frame]) -> Result<(), Finding> {
    let mut table = Table::create(path, b',')?;
    table.word("frame,time_s,state,segment,x,y,z,qx,qy,qz,qw,sigma_mm").end_row()?;
    for (index, frame) in frames.iter().enumerate() {
        table.integer(index).seconds(frame.stamp_ns).word(State::name(frame.head.map(|head| head.state)));
        match &frame.head {
            Some(head) => table.integer(head.segment).pose(&head.world_from_head).number(head.sigma_mm.into(), 2),
            None => table.blanks(9),
        };
        table.end_row()?;
    }
    table.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_are_exact_and_numbers_are_rounded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut table = Table::create(file.path(), b',').unwrap();
        table.seconds(1_700_000_000_123_456_789).seconds(-5).seconds(0).end_row().unwrap();
        table.metres(&[-0.000_123_6, 12.0, -1e-9, f64::NAN, 0.999_999_9]).end_row().unwrap();
        table.finish().unwrap();
        assert_eq!(
            std::fs::read_to_string(file).unwrap(),
            "1700000000.123456789,-0.000000005,0.000000000\n-0.000124,12.000000,0.000000,,1.000000\n"
        );
    }
}
