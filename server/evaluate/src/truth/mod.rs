//! The reference's files.

mod rows;

use std::path::Path;

use nalgebra::{Point2, Point3, Quaternion, Vector3};
use shared::episode::files;
use shared::finding::{Finding, OfReference, Unreadable};
use shared::hand::{JOINTS, joint};
use shared::pose::{Pose, Rotation};

use crate::settings::READING;
use crate::track::Track;
use rows::{Cells, Rows};

const MARKERS_CSV: &str = "markers.csv";
const BOARD_CSV: &str = "board.csv";
const TIME: &str = "time_s time t t_s t_seconds timestamp timestamp_s";
const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little pinky"];

#[derive(Clone)]
pub struct TrueHand {
    /// `None` for a joint that the reference lacks; never the wrist.
    pub joints: [Option<Point3<f64>>; JOINTS],
    /// How many cameras see it, if the reference says.
    pub views: Option<u8>,
}

/// Thumb to little finger.
pub type Markers = [Track<Point3<f64>>; 5];

/// A point that motion capture placed and a camera saw.
pub struct BoardPoint {
    pub frame: usize,
    pub camera: usize,
    pub pixel: Point2<f64>,
    pub in_world: Point3<f64>,
}

/// Its times are its own clock's, less an origin.
pub struct Truth {
    pub name: String,
    /// World from the markers on the head.
    pub head: Track<Pose>,
    pub hands: Option<[Track<TrueHand>; 2]>,
    pub markers: [Markers; 2],
    pub board: Vec<BoardPoint>,
}

impl Truth {
    pub fn read(folder: &Path, origin_s: f64) -> Result<Self, Finding> {
        let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let open = |name: &str| {
            let path = entries.iter().find(|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
            path.map(|path| Rows::open(path, origin_s)).transpose()
        };
        let head = open(files::HEAD_TUM)?.ok_or(OfReference::Missing { folder })?;
        Ok(Self {
            name: folder.display().to_string(),
            head: read_head(head)?,
            hands: open(files::HANDS_CSV)?.map(read_hands).transpose()?,
            markers: open(MARKERS_CSV)?.map(read_markers).transpose()?.unwrap_or_default(),
            board: open(BOARD_CSV)?.map(read_board).transpose()?.unwrap_or_default(),
        })
    }
}

fn read_head(rows: Rows) -> Result<Track<Pose>, Finding> {
    let titles = [TIME, "tx x px", "ty y py", "tz z pz", "qx", "qy", "qz", "qw"];
    let columns = match rows.columns(&titles[4..]) {
        // A header that names the quaternion says in which order its parts come.
        Ok(_) => rows.columns(&titles)?,
        Err(_) => rows.in_order(&titles)?,
    };
    let [track] = rows.tracks(columns[0], |cells| {
        let position = cells.numbers::<3>(&columns[1..4])?;
        let turn = cells.numbers::<4>(&columns[4..])?;
        // Some systems write zeros while they have lost the markers.
        let pose = position.zip(turn.filter(|turn| *turn != [0.0; 4])).map(|(position, turn)| {
            let turn = Quaternion::from(turn);
            cells.ensure((turn.norm() - 1.0).abs() < READING.quaternion_tolerance, Unreadable::Quaternion)?;
            Ok::<_, Finding>(Pose::from_parts(Vector3::from(position).into(), Rotation::new_normalize(turn)))
        });
        Ok((0, pose.transpose()?))
    })?;
    Ok(track)
}

fn read_hands(rows: Rows) -> Result<[Track<TrueHand>; 2], Finding> {
    let titles = episode::tables::joint_columns();
    let first = rows.columns(&[TIME, "side"])?;
    let views = rows.columns(&["views"]).ok();
    let columns = rows.columns(&titles.split(',').collect::<Vec<_>>())?;
    let mut lengths_m = Vec::new();
    let name = rows.name().to_owned();
    let hands = rows.tracks(first[0], |cells| {
        let mut joints = [None; JOINTS];
        for (joint, columns) in joints.iter_mut().zip(columns.chunks(3)) {
            *joint = cells.numbers::<3>(columns)?.map(Point3::from);
        }
        lengths_m.extend(joints[joint::WRIST].zip(joints[joint::INDEX_TIP]).map(|(wrist, tip)| (tip - wrist).norm()));
        let views = views.as_ref().map(|column| cells.numbers::<1>(column)).transpose()?.flatten();
        let is_whole = joints[joint::WRIST].is_some() && joints.iter().flatten().count() > JOINTS / 2;
        Ok((side(cells, first[1])?, is_whole.then_some(TrueHand { joints, views: views.map(|[views]| views as u8) })))
    })?;
    match vision::statistics::median(lengths_m) {
        Some(length) if length > READING.max_hand_m => Err(OfReference::HandNotMetres { file: &name, length }.into()),
        _ => Ok(hands),
    }
}

fn read_markers(rows: Rows) -> Result<[Markers; 2], Finding> {
    let columns = rows.columns(&[TIME, "side", "finger", "x", "y", "z"])?;
    let mut tracks: [Track<Point3<f64>>; 10] = rows.tracks(columns[0], |cells| {
        let track = side(cells, columns[1])? * FINGERS.len() + cells.choice(columns[2], &FINGERS)?;
        Ok((track, cells.numbers::<3>(&columns[3..])?.map(Point3::from)))
    })?;
    Ok([0, FINGERS.len()].map(|first| std::array::from_fn(|finger| std::mem::take(&mut tracks[first + finger]))))
}

fn read_board(rows: Rows) -> Result<Vec<BoardPoint>, Finding> {
    let columns = rows.columns(&["frame", "camera", "u", "v", "x", "y", "z"])?;
    let mut points = Vec::new();
    rows.each(|cells| {
        let Some([frame, camera, u, v, x, y, z]) = cells.numbers(&columns)? else { return Ok(()) };
        let counts = [frame, camera].iter().all(|count| *count >= 0.0 && count.fract() == 0.0);
        cells.ensure(counts, Unreadable::NotCounts)?;
        let pixel = [u, v].into();
        let in_world = [x, y, z].into();
        points.push(BoardPoint { frame: frame as usize, camera: camera as usize, pixel, in_world });
        Ok(())
    })?;
    Ok(points)
}

fn side(cells: &Cells, column: usize) -> Result<usize, Finding> {
    cells.choice(column, &["left l", "right r"])
}
