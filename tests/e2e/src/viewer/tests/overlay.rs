//! What is drawn on a picture, read back from the canvas and compared with the native projection.

use nalgebra::{Point2, Point3, Vector2};
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::json;
use shared::episode::State;
use shared::hand::JointSet;
use shared::palette;
use shared::rig::Camera;
use synthetic::{FINGERS_HIDDEN, NUMBER_BITS, number_cell, read_number};

use super::*;
use crate::released;
use crate::take::read_tables;

const FRAMES: usize = 600;
/// A joint's dot, with its outline, is narrower than this.
const DOT_PX: f64 = 8.0;

#[derive(Deserialize)]
struct Drawn {
    claimed: usize,
    brightness: Vec<f32>,
    /// Left and right.
    joints: [Vec<Point2<f64>>; 2],
}

/// Where each hand's joints belong on the canvas, and whether they were measured.
type Projected = [Option<(Vec<Point2<f64>>, State)>; 2];

/// How the first camera's picture lies in the part of the canvas that is watched.
struct Watch {
    camera: Camera,
    scale: f64,
    corner_px: Vector2<f64>,
}

impl Watch {
    fn start(browser: &Browser, camera: Camera) -> Self {
        let stage = browser.bounds_px(".stage");
        let pane = browser.bounds_px(".pane.enlarged");
        let size = Vector2::from(camera.size_px).cast::<f64>();
        let scale = (pane[2] / size.x).min(pane[3] / size.y);
        let corner = Vector2::from_fn(|axis, _| pane[axis] - stage[axis] + (pane[axis + 2] - size[axis] * scale) / 2.0);
        let watched = [corner.x, corner.y, size.x * scale, size.y * scale].map(f64::round);
        let cells: Vec<_> = (0..NUMBER_BITS).map(number_cell).collect();
        let colours = palette::HANDS.map(|bone| bone.map(|value| value.midpoint(255)));
        browser.run(&format!(
            "{}watchCanvas({}, {}, {})",
            include_str!("watch_canvas.js"),
            json!(watched),
            json!(cells),
            json!(colours)
        ));
        Self { camera, scale, corner_px: corner - corner.map(f64::round) }
    }

    fn on_canvas(&self, in_head: Point3<f64>) -> Point2<f64> {
        (self.camera.project(&in_head).unwrap() + Vector2::repeat(0.5)) * self.scale + self.corner_px
    }

    fn projected(&self, scene: &Synthetic, index: usize) -> Projected {
        let frame = scene.frame(index);
        let meshes = [scene.hand.clone().mirrored(), scene.hand.clone()];
        [0, 1].map(|side| {
            let head = frame.head?.world_from_head;
            let hand = frame.hands[side]?;
            let joints = meshes[side].posed_joints(&hand.pose);
            Some((joints.map(|joint| self.on_canvas(head.inverse_transform_point(&joint))).into(), hand.state))
        })
    }

    /// Checks all that has been drawn since the last call, and gives how many frames that was.
    fn check(&self, browser: &Browser, scene: &Synthetic) -> usize {
        let drawings = Drawn::take(browser);
        let mut joints = 0;
        let mut worst_px = 0.0;
        let mut told_apart = 0;
        for drawing in &drawings {
            let burnt = read_number(|cell| drawing.brightness[(cell[0] * NUMBER_BITS as f32) as usize]);
            let errors_px = |index: usize| {
                let hidden = scene.frame(burnt).hands.map(|hand| hand.map(|hand| hand.hidden()).unwrap_or_default());
                drawing.errors_with_hidden_px(&self.projected(scene, index), hidden)
            };
            let errors = errors_px(burnt);
            assert_eq!(drawing.claimed, burnt);
            assert!(errors.iter().all(|&error| error <= 1.0), "frame {burnt}: {errors:?}");
            joints += errors.len();
            worst_px = errors.into_iter().fold(worst_px, f64::max);
            told_apart += usize::from(errors_px(burnt + 1).iter().any(|&error| error > 1.0));
        }
        println!("{} frames, {joints} joints, at worst {worst_px:.2} px off", drawings.len());
        assert!(joints >= 8 * drawings.len(), "only {joints} joints could be checked");
        assert!(
            2 * told_apart > drawings.len(),
            "an overlay one frame off would pass: {told_apart} of {}",
            drawings.len()
        );
        drawings.len()
    }
}

impl Drawn {
    /// Since the last call.
    fn take(browser: &Browser) -> Vec<Self> {
        serde_json::from_value(browser.run("return drawings.splice(0)")).unwrap()
    }

    fn errors_px(&self, hands: &Projected) -> Vec<f64> {
        self.errors_with_hidden_px(hands, Default::default())
    }

    /// How far from its place each joint that no other covers was drawn. A hidden one must have no solid dot.
    fn errors_with_hidden_px(&self, hands: &Projected, hidden: [JointSet; 2]) -> Vec<f64> {
        let mut errors = Vec::new();
        let is_alone = |&(_, joint): &(usize, &Point2<f64>)| {
            hands.iter().flatten().flat_map(|hand| &hand.0).filter(|other| (*other - joint).norm() < DOT_PX).count()
                == 1
        };
        for ((hand, drawn), hidden) in hands.iter().zip(&self.joints).zip(hidden) {
            match hand {
                None => errors.extend(drawn.first().map(|_| f64::INFINITY)),
                Some((joints, State::Measured)) => {
                    errors.extend(joints.iter().enumerate().filter(is_alone).map(|(index, joint)| {
                        let near: Vec<_> = drawn
                            .iter()
                            .map(|pixel| pixel - joint)
                            .filter(|off| off.norm() < DOT_PX / 2.0 + 0.5)
                            .collect();
                        if near.is_empty() == hidden.contains(index) {
                            near.iter().sum::<Vector2<f64>>().norm() / near.len().max(1) as f64
                        } else {
                            f64::INFINITY
                        }
                    }))
                }
                // A bridged hand is drawn paler.
                Some(_) => {}
            }
        }
        errors
    }
}

#[test]
fn every_overlay_lies_within_a_pixel_on_the_frame_on_screen_after_seeks_and_in_play() {
    let scene = Synthetic { with_source: false, frame_rate_hz: 30, ..Synthetic::new(FRAMES) };
    let visit = Visit::new(&scene, Options::default(), "camera=0&hands=skeleton&layers=");
    let browser = &visit.browser;
    let mut random = rand::rngs::StdRng::seed_from_u64(8);
    let watch = Watch::start(browser, scene.rig.cameras[0].clone());
    for frame in (0..49).map(|_| random.random_range(0..FRAMES)).chain([FINGERS_HIDDEN.start + 5]) {
        browser.drag(&[timeline_px(browser, frame, FRAMES)]);
        wait_for_frame(browser, &format!("== {frame}"));
    }
    assert!(watch.check(browser, &scene) >= 49);
    // At twice the speed there is a new picture for each of the display's frames, which is where clocks slip.
    keys(browser, ">l ");
    browser.wait_until("drawings.length >= 60");
    keys(browser, " ");
    assert!(watch.check(browser, &scene) >= 60);
    assert_eq!(browser.console_errors(), [""; 0]);
}

#[test]
fn a_released_share_link_shows_the_hands_where_the_stored_tables_put_them() {
    let server = released::opened();
    let browser = Browser::start(Options::default());
    keep_the_canvas(&browser);
    browser.open(&address(server.address, released::EPISODE, "camera=0&hands=skeleton&layers=", released::SHARE_KEY));
    wait_for_frame(&browser, "== 0");
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(released::stored().join("episode.json")).unwrap()).unwrap();
    let watch = Watch::start(&browser, Camera::deserialize(&manifest["rig"]["cameras"][0]).unwrap());
    let (heads, hands) = read_tables(&released::stored());
    // One in each piece of the tracks.
    for frame in [60, 123] {
        browser.drag(&[timeline_px(&browser, frame, heads.len())]);
        wait_for_frame(&browser, &format!("== {frame}"));
        let stored = ["left", "right"].map(|side| {
            Some((hands[&(frame, side.into())].iter().map(|&joint| watch.on_canvas(joint)).collect(), State::Measured))
        });
        let errors = Drawn::take(&browser).pop().unwrap().errors_px(&stored);
        assert!(errors.len() >= 8 && errors.iter().all(|&error| error <= 1.0), "frame {frame}: {errors:?}");
    }
    browser.wait_for_text("Try some grips");
    assert_eq!(browser.console_errors(), [""; 0]);
}
