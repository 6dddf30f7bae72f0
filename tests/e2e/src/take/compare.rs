//! How far two episodes of the same motion differ, frame by frame, whatever their clocks and worlds.

use std::collections::BTreeMap;
use std::path::Path;

use nalgebra::{Point3, Quaternion, Vector3};
use shared::pose::{Pose, Rotation};

#[derive(Debug)]
pub struct Difference {
    /// The largest, with both paths starting from the same pose.
    pub head_mm: f64,
    /// Between the two ups, at the first frame.
    pub gravity_deg: f64,
    /// The mean over the joints, in the head's frame.
    pub hands_mm: f64,
    /// The share of the first episode's hands that the second has too.
    pub hands_kept: f64,
}

impl Difference {
    /// Both must have a pose for each of the same frames.
    pub fn between(first: &Path, second: &Path) -> Self {
        let [(heads, hands), (other_heads, other_hands)] = [first, second].map(read_tables);
        assert_eq!(heads.len(), other_heads.len());
        let from_start = |heads: &[Pose], frame: usize| heads[0].inv_mul(&heads[frame]).translation.vector;
        let apart = (0..heads.len()).map(|frame| (from_start(&heads, frame) - from_start(&other_heads, frame)).norm());
        let up = |heads: &[Pose]| heads[0].rotation.inverse() * Vector3::z();
        let both: Vec<_> =
            hands.iter().filter_map(|(key, joints)| Some(joints.iter().zip(other_hands.get(key)?))).collect();
        let distances: Vec<f64> = both.iter().cloned().flatten().map(|(a, b)| (a - b).norm()).collect();
        Self {
            head_mm: 1e3 * apart.fold(0.0, f64::max),
            gravity_deg: up(&heads).angle(&up(&other_heads)).to_degrees(),
            hands_mm: 1e3 * distances.iter().sum::<f64>() / distances.len() as f64,
            hands_kept: both.len() as f64 / hands.len() as f64,
        }
    }
}

/// In the head's frame, by frame and side.
type Hands = BTreeMap<(usize, String), Vec<Point3<f64>>>;

pub fn read_tables(episode: &Path) -> (Vec<Pose>, Hands) {
    let text = |name| std::fs::read_to_string(episode.join(name)).unwrap();
    let numbers = |cells: &[&str]| cells.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let mut times = Vec::new();
    let mut heads = Vec::new();
    let mut hands = Hands::new();
    for line in text("head.tum").lines().filter(|line| !line.starts_with('#')) {
        let [time, x, y, z, i, j, k, w] = numbers(&line.split(' ').collect::<Vec<_>>())[..] else { panic!("{line}") };
        times.push(time);
        heads.push(Pose::from_parts([x, y, z].into(), Rotation::new_normalize(Quaternion::new(w, i, j, k))));
    }
    for line in text("hands.csv").lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let frame = times.partition_point(|&time| time < numbers(&cells[..1])[0] - 1e-3);
        let joints = cells[3..66].chunks(3).map(|joint| heads[frame].inverse() * Point3::from_slice(&numbers(joint)));
        hands.insert((frame, cells[1].into()), joints.collect());
    }
    (heads, hands)
}
