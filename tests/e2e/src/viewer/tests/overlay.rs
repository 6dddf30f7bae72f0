//! What is drawn on a picture, read back from the canvas and compared with the native projection.

use nalgebra::{Point2, Vector2};
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::json;
use shared::episode::State;
use shared::palette;
use synthetic::{NUMBER_BITS, number_cell, read_number};

use super::*;

const FRAMES: usize = 600;
/// A joint's dot, with its outline, is narrower than this.
const DOT_PX: f64 = 8.0;

#[derive(Deserialize)]
struct Sighting {
    claimed: usize,
    brightness: Vec<f32>,
    /// Left and right.
    joints: [Vec<Point2<f64>>; 2],
}

/// How the first camera's picture lies in the part of the canvas that is watched.
struct Watch {
    scene: Synthetic,
    scale: f64,
    corner_px: Vector2<f64>,
}

impl Watch {
    fn start(browser: &Browser, scene: Synthetic) -> Self {
        let (stage, pane) = (browser.bounds_px(".stage"), browser.bounds_px(".pane.enlarged"));
        let size = Vector2::from(scene.rig.cameras[0].size_px).cast::<f64>();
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
        Self { scene, scale, corner_px: corner - corner.map(f64::round) }
    }

    /// Where each hand's joints belong in a frame, and whether they were measured.
    fn projected(&self, index: usize) -> [Option<(Vec<Point2<f64>>, State)>; 2] {
        let (frame, meshes) = (self.scene.frame(index), [self.scene.hand.clone().mirrored(), self.scene.hand.clone()]);
        [0, 1].map(|side| {
            let (head, hand) = (frame.head?.world_from_head, frame.hands[side]?);
            let pixel = |joint| self.scene.rig.cameras[0].project(&head.inverse_transform_point(&joint)).unwrap();
            let on_canvas = meshes[side]
                .posed_joints(&hand.pose)
                .map(|joint| (pixel(joint) + Vector2::repeat(0.5)) * self.scale + self.corner_px);
            Some((on_canvas.into(), hand.state))
        })
    }

    /// How far each joint that no other covers was drawn from where it is in frame `index`.
    fn misses_px(&self, sighting: &Sighting, index: usize) -> Vec<f64> {
        let (hands, mut misses) = (self.projected(index), Vec::new());
        let is_alone = |joint: &&Point2<f64>| {
            hands.iter().flatten().flat_map(|hand| &hand.0).filter(|other| (*other - *joint).norm() < DOT_PX).count()
                == 1
        };
        for (hand, drawn) in hands.iter().zip(&sighting.joints) {
            match hand {
                None => misses.extend(drawn.first().map(|_| f64::INFINITY)),
                Some((joints, State::Measured)) => misses.extend(joints.iter().filter(is_alone).map(|joint| {
                    let near: Vec<_> =
                        drawn.iter().map(|pixel| pixel - joint).filter(|off| off.norm() < DOT_PX / 2.0 + 0.5).collect();
                    if near.is_empty() {
                        f64::INFINITY
                    } else {
                        near.iter().sum::<Vector2<f64>>().norm() / near.len() as f64
                    }
                })),
                // A bridged hand is drawn paler.
                Some(_) => {}
            }
        }
        misses
    }

    /// Checks all that has been drawn since the last call, and gives how many frames that was.
    fn check(&self, browser: &Browser) -> usize {
        let sightings: Vec<Sighting> = serde_json::from_value(browser.run("return sightings.splice(0)")).unwrap();
        let (mut joints, mut worst_px, mut told_apart) = (0, 0.0, 0);
        for sighting in &sightings {
            let burnt = read_number(|cell| sighting.brightness[(cell[0] * NUMBER_BITS as f32) as usize]);
            let misses = self.misses_px(sighting, burnt);
            assert_eq!(sighting.claimed, burnt);
            assert!(misses.iter().all(|&miss| miss <= 1.0), "frame {burnt}: {misses:?}");
            (joints, worst_px) = (joints + misses.len(), misses.into_iter().fold(worst_px, f64::max));
            told_apart += usize::from(self.misses_px(sighting, burnt + 1).iter().any(|&miss| miss > 1.0));
        }
        println!("{} frames, {joints} joints, at worst {worst_px:.2} px off", sightings.len());
        assert!(joints >= 8 * sightings.len(), "only {joints} joints could be checked");
        assert!(
            2 * told_apart > sightings.len(),
            "an overlay one frame off would pass: {told_apart} of {}",
            sightings.len()
        );
        sightings.len()
    }
}

#[test]
fn every_overlay_lies_within_a_pixel_on_the_frame_on_screen_after_seeks_and_in_play() {
    let scene = Synthetic { with_source: false, frame_rate_hz: 30, ..Synthetic::new(FRAMES) };
    let visit = Visit::new(&scene, Options::default(), "camera=0&hands=skeleton&layers=");
    let (browser, mut random) = (&visit.browser, rand::rngs::StdRng::seed_from_u64(8));
    let watch = Watch::start(browser, scene);
    for _ in 0..50 {
        let frame = random.random_range(0..FRAMES);
        browser.drag(&[timeline_px(browser, frame, FRAMES)]);
        wait_for_frame(browser, &format!("== {frame}"));
    }
    assert!(watch.check(browser) >= 49);
    // At twice the speed there is a new picture for each of the display's frames, which is where clocks slip.
    keys(browser, ">l ");
    browser.wait_until("sightings.length >= 60");
    keys(browser, " ");
    assert!(watch.check(browser) >= 60);
    assert_eq!(browser.console_errors(), [""; 0]);
}
