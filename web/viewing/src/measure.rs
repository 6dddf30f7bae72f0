//! The distance between two clicked points.

use nalgebra::Point2;
use shared::hand::JOINT_NAMES;

use crate::Point;
use crate::optics::Optics;
use crate::posed::Posed;
use crate::scenery::Cloud;
use crate::strokes::{OUTLINE, Strokes};
use crate::words;

/// How near a click must be to a point.
const REACH_PX: f64 = 10.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub point: Point,
    pub name: String,
}

/// What lies under `at_px`. Joints and the head win over the clouds, since they are what people aim at.
pub fn pick(optics: &Optics, at_px: [f64; 2], posed: &Posed, clouds: &[(&Cloud, &str)]) -> Option<Mark> {
    let miss_px = |point: &Point| {
        optics.pane_px(point).map(|px| (px - Point2::from(at_px)).norm()).filter(|&miss| miss < REACH_PX)
    };
    let joints = posed.hands.iter().flat_map(|hand| {
        let name = |joint: &str| format!("{} {}", hand.side.name(), joint.replace('_', " "));
        hand.joints.into_iter().zip(JOINT_NAMES).map(move |(point, joint)| Mark { point, name: name(joint) })
    });
    let head = posed
        .head
        .map(|head| Mark { point: head.world_from_head.translation.vector.cast().into(), name: "head".into() });
    let aimed_at = joints.chain(head).filter_map(|mark| Some((miss_px(&mark.point)?, mark)));
    aimed_at.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mark)| mark).or_else(|| {
        let points =
            clouds.iter().flat_map(|(cloud, name)| cloud.points.iter().map(move |&point| (Point::from(point), *name)));
        // Among points that are all but under the click, the one in front.
        let cost = |point: &Point| Some((miss_px(point)?.max(3.0), (point - optics.eye).norm()));
        let found = points.filter_map(|(point, name)| Some((cost(&point)?, point, name)));
        let (_, point, name) = found.min_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)))?;
        Some(Mark { point, name: name.into() })
    })
}

pub fn draw(strokes: &mut Strokes, marks: &[Mark]) {
    for (grown_px, colour) in [(2.0, OUTLINE), (0.0, [1.0; 4])] {
        marks.windows(2).for_each(|pair| strokes.line(pair[0].point, pair[1].point, 1.5 + grown_px, colour));
        marks.iter().for_each(|mark| strokes.line(mark.point, mark.point, 7.0 + grown_px, colour));
    }
}

/// The result, or what to do next.
pub fn describe(marks: &[Mark]) -> String {
    match marks {
        [] => "Click a joint, the head or a point".into(),
        [first] => format!("From {}: click a second point", first.name),
        [first, second, ..] => {
            format!(
                "{} from {} to {}",
                words::length((first.point - second.point).norm().into()),
                first.name,
                second.name
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use shared::pose::Pose;

    use super::*;

    #[test]
    fn a_click_takes_the_point_in_front_and_nothing_from_empty_space() {
        let optics = Optics::pinhole(&Pose::identity(), 100.0, [200.0, 200.0]);
        let cloud = Cloud { points: vec![[0.0, 0.0, 5.0], [0.01, 0.0, 1.0], [0.31, 0.4, 1.0]], ..Cloud::default() };
        let at = |px| pick(&optics, px, &Posed::default(), &[(&cloud, "the map")]);
        assert_eq!(at([20.0, 20.0]), None);
        let marks = [at([100.0, 100.0]).unwrap(), at([135.0, 143.0]).unwrap()];
        assert_eq!(describe(&marks), "50.0 cm from the map to the map");
    }
}
