//! Following a hand by its own look while the network is in doubt: a patch template from its last sure frame, matched
//! by zero-mean normalised cross-correlation in every camera at once, which also gives its range.

use std::collections::BTreeMap;

use nalgebra::{Point3, Vector2, Vector3};
use shared::episode::Gate;
use shared::hand::{JOINT_PARENTS, Joints};
use shared::lens::Pixel;
use shared::rig::Camera;
use vision::image::{Image, RigFrame};
use vision::plane::to_level;
use vision::tangent::tangent_basis;
use vision::warp::Warp;

use crate::observation::{Landmark, Observation, View};
use crate::{Clip, joints};

/// The template's points lie this far apart, and within this distance of a bone that shows: past the skin's edge.
const SPACING_M: f64 = 0.006;
const FLESH_M: f64 = 0.015;
const MIN_POINTS: usize = 40;
/// Each round of the search tries a grid of shifts around the best so far: its step, and the steps either way across
/// the line of sight and along it.
const ROUNDS: [(f64, [i32; 2]); 3] = [(0.01, [7, 0]), (0.005, [1, 2]), (0.0025, [1, 1])];
/// Parallax changes slowly with range.
const RANGE_STRETCH: f64 = 3.0;

pub struct Appearance {
    source: Observation,
    points: Vec<Point3<f64>>,
    /// For each camera that showed all the points, their colours, centred and of unit length.
    templates: Vec<(usize, Vec<f32>)>,
}

/// The template's points in one picture.
struct Patch<'a> {
    camera: Camera,
    image: &'a Image,
    level: usize,
    pixels: Vec<Pixel>,
}

impl Appearance {
    pub fn learn(clip: Clip, frame: &RigFrame, source: &Observation) -> Self {
        let across = tangent_basis(&source.sight());
        let bones = source.seen().iter().map(|joint| [source.joints[JOINT_PARENTS[joint]], source.joints[joint]]);
        let along = bones.flat_map(|[from, to]| (0..=12).map(move |step| from.lerp(&to, f64::from(step) / 12.0)));
        let reach = (FLESH_M / SPACING_M) as i32;
        let mut cells = BTreeMap::new();
        for point in along {
            let flat = across.tr_mul(&point.coords) / SPACING_M;
            for [x, y] in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| [x, y])) {
                let cell = [flat.x.round() as i32 + x, flat.y.round() as i32 + y];
                let offset = Vector2::from(cell.map(f64::from)) - flat;
                if offset.norm() * SPACING_M < FLESH_M {
                    cells.entry(cell).or_insert(point + across * offset * SPACING_M);
                }
            }
        }
        let mut learned = Self { source: source.clone(), points: cells.into_values().collect(), templates: Vec::new() };
        let template = |camera: usize| {
            Some((camera, learned.patch(clip, frame, camera, &Vector3::zeros())?.colours(Vector2::zeros())?))
        };
        learned.templates = (0..clip.rig.cameras.len()).filter_map(template).collect();
        learned
    }

    fn patch<'a>(&self, clip: Clip, frame: &'a RigFrame, camera: usize, shift: &Vector3<f64>) -> Option<Patch<'a>> {
        let middle = self.source.centre() + shift;
        let head_from_camera = clip.world_from_camera(frame.index, camera, &middle, &Vector3::zeros());
        let placed = Camera { head_from_camera, ..clip.rig.cameras[camera].clone() };
        let pixels: Vec<Pixel> =
            self.points.iter().map(|point| placed.sees(&(point + shift))).collect::<Option<_>>()?;
        let level = Warp::level_for((SPACING_M / (middle - placed.centre()).norm() * placed.lens.px_per_rad()) as f32);
        let image = frame.images[camera].as_ref().filter(|_| pixels.len() >= MIN_POINTS)?;
        Some(Patch { camera: placed, image, level, pixels })
    }

    /// The observation that it was learned from, moved to where the hand is near `expected`; and the correlation there.
    pub fn find(&self, clip: Clip, frame: &RigFrame, expected: &Joints) -> Option<(Observation, f32)> {
        let start = joints::centre(expected);
        let shift = start - self.source.centre();
        let patches = self.templates.iter().filter_map(|(camera, template)| {
            let patch = self.patch(clip, frame, *camera, &shift)?;
            Some((patch.camera.project(&start)?, patch, template))
        });
        let patches: Vec<_> = patches.collect();
        let correlation = |middle: &Point3<f64>| {
            let of_one = |(from, patch, template): &(Pixel, Patch, &Vec<f32>)| {
                let colours = patch.colours((patch.camera.project(middle)? - from).cast())?;
                Some(colours.iter().zip(*template).map(|(a, b)| a * b).sum::<f32>())
            };
            patches.iter().filter_map(of_one).sum::<f32>() / patches.len().max(1) as f32
        };
        let sight = self.source.sight();
        let across = tangent_basis(&sight);
        let mut best = (0.0, start);
        for (step_m, [wide, deep]) in ROUNDS {
            let deep = if patches.len() > 1 { deep } else { 0 };
            let grid = (-wide..=wide).flat_map(|x| {
                (-wide..=wide).flat_map(move |y| (-deep..=deep).map(move |z| Vector3::new(x, y, z).cast::<f64>()))
            });
            let places = grid.map(|steps| best.1 + (across * steps.xy() + sight * steps.z * RANGE_STRETCH) * step_m);
            best = places.map(|place| (correlation(&place), place)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        }
        Some((self.moved(clip, frame.index, &(best.1 - self.source.centre())), best.0))
    }

    /// Its fingers are as they were, and so are less and less sure.
    fn moved(&self, clip: Clip, frame: usize, shift: &Vector3<f64>) -> Observation {
        let joints = self.source.joints.map(|joint| joint + shift);
        let middle = joints::centre(&joints);
        let doubt = 1.5 + clip.seconds_between(self.source.frame, frame) as f32;
        let view = |view: &View| {
            let origin: Point3<f64> =
                clip.world_from_camera(frame, view.camera, &middle, &Vector3::zeros()).translation.vector.into();
            let landmarks = std::array::from_fn(|joint| {
                let was = view.landmarks[joint];
                Landmark {
                    offset: ((joints[joint] - origin) / (middle - origin).norm()).cast(),
                    sigma: was.sigma * doubt,
                    ..was
                }
            });
            View { origin, landmarks, presence: 0.0, outline: Vec::new(), ..*view }
        };
        let views = self.source.views.iter().map(view).collect();
        Observation { frame, views, second_opinions: Vec::new(), joints, surface: None, doubt: Some(Gate::Confidence) }
    }
}

impl Patch<'_> {
    /// Luma and chroma at its pixels, shifted: each less its mean, and all together of unit length.
    fn colours(&self, shift: Vector2<f32>) -> Option<Vec<f32>> {
        let chroma = self.image.chroma().into_iter().flatten().map(|plane| (plane, 1));
        let mut colours = Vec::with_capacity(3 * self.pixels.len());
        for (plane, level) in std::iter::once((self.image.level(self.level), self.level)).chain(chroma) {
            let first = colours.len();
            let at = self.pixels.iter().map(|pixel| pixel.coords.cast() + shift);
            colours.extend(at.map(|at| plane.sample(to_level(at.x, level), to_level(at.y, level))));
            let mean = colours[first..].iter().sum::<f32>() / self.pixels.len() as f32;
            colours[first..].iter_mut().for_each(|colour| *colour -= mean);
        }
        let length = colours.iter().map(|colour| colour * colour).sum::<f32>().sqrt();
        (length > 1.0).then(|| colours.into_iter().map(|colour| colour / length).collect())
    }
}
