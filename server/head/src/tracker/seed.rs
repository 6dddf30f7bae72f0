//! New landmarks where a keyframe has none, matched across the cameras of that one instant.

use nalgebra::{Matrix2, Vector2, Vector3};
use rayon::prelude::*;
use shared::lens::Pixel;
use shared::rig::Camera;
use vision::image::RigFrame;

use crate::map::{Landmark, Map, Observation, PatchTemplate, Place, SCALES, Shape};
use crate::patch::{Aligner, Descriptor, Footprint, NODES, detect, finest_level};
use crate::search::View;
use crate::settings::{FITTING, KEYFRAMES};

/// Counts of landmarks over a picture.
pub struct Cells {
    side_px: usize,
    columns: usize,
    counts: Vec<u8>,
}

impl Cells {
    /// With `split` cells along each side of one that should hold a landmark.
    pub fn new(camera: &Camera, split: usize) -> Self {
        let [width, height] = camera.size_px.map(|side| side as usize);
        let side_px = cell_px(camera) / split;
        let columns = width / side_px + 3;
        Self { side_px, columns, counts: vec![0; columns * (height / side_px + 3)] }
    }

    fn index(&self, pixel: &Pixel) -> usize {
        (pixel.y as usize / self.side_px + 1) * self.columns + pixel.x as usize / self.side_px + 1
    }

    /// Counts a landmark in, unless its cell is full.
    pub fn admit(&mut self, pixel: &Pixel) -> bool {
        let index = self.index(pixel);
        let has_room = self.counts[index] < KEYFRAMES.landmarks_a_cell;
        self.counts[index] += u8::from(has_room);
        has_room
    }

    /// Counts a landmark in, unless its cell or one around it has any.
    fn admit_alone(&mut self, pixel: &Pixel) -> bool {
        let middle = self.index(pixel);
        let rows = [middle - self.columns, middle, middle + self.columns];
        rows.iter().all(|&row| self.counts[row - 1..=row + 1] == [0; 3]) && self.admit(pixel)
    }
}

fn cell_px(camera: &Camera) -> usize {
    (camera.size_px[0] as usize * camera.size_px[1] as usize / KEYFRAMES.cells).isqrt().max(KEYFRAMES.min_cell_px)
}

/// Tries up to `max` corners of each camera as landmarks of the newest keyframe.
pub fn seed(map: &mut Map, frame: &RigFrame, max: usize) {
    let rig = map.rig.clone();
    let anchor = map.keyframes.len() - 1;
    let views: Vec<View> =
        View::all(&rig, frame, &map.keyframes[anchor].world_from_head).into_iter().flatten().collect();
    let corners = views.par_iter().map(|view| detect(view.image, finest_level(view.camera) + 1, cell_px(view.camera)));
    let mut turns: Vec<_> = views.iter().zip(corners.collect::<Vec<_>>()).collect();
    turns.rotate_left(anchor % views.len().max(1));
    for (view, mut corners) in turns {
        let mut cells = Cells::new(view.camera, 2);
        let known = map.keyframes[anchor]
            .observations
            .iter()
            .filter(|observation| usize::from(observation.camera) == view.index);
        for pixel in known.filter_map(|observation| view.pixel(&map.landmark(observation.landmark).shape.place)) {
            cells.admit(&pixel);
        }
        corners.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        corners.retain(|corner| cells.admit_alone(&corner.pixel));
        corners.truncate(max);
        let sprouted = corners.par_iter().filter_map(|corner| sprout(view, &views, &corner.pixel, anchor as u32));
        for (landmark, observations) in sprouted.collect::<Vec<_>>() {
            let id = map.landmarks.len() as u32;
            map.landmarks.push(landmark);
            observations.into_iter().for_each(|observation| map.record(Observation { landmark: id, ..observation }));
        }
    }
}

/// The landmark at a corner. If no other camera finds it, later keyframes will give it its range.
fn sprout(view: &View, views: &[View], pixel: &Pixel, anchor: u32) -> Option<(Landmark, Vec<Observation>)> {
    let lens = &view.camera.lens;
    let step_px = (1 << finest_level(view.camera)) as f32;
    let footprint = Footprint::affine(pixel, Matrix2::identity() * step_px);
    let mut bearings = [Vector3::zeros(); 6];
    for (bearing, node) in bearings.iter_mut().zip(NODES) {
        *bearing = lens.unproject(&(pixel + (Vector2::from(node) * step_px).cast()))?;
    }
    let directions = bearings.map(|bearing| view.viewpoint.camera_from_world.tr_mul(&bearing));
    let template = PatchTemplate {
        patches: (0..SCALES).map_while(|scale| footprint.enlarged((1 << scale) as f32).cut(view.image)).collect(),
        spread: directions.map(|direction| (direction - directions[0]).cast()),
        descriptor: Descriptor::at(view.camera, view.image, pixel, &bearings[0]),
    };
    let mut observations = vec![view.observation(0, &Aligner::new(template.patches.first()?)?.unmoved(footprint))?];
    let [inverse_depth, inverse_depth_sigma] = FITTING.inverse_depth_prior;
    let tilt_sigma = FITTING.tilt_prior * step_px / lens.px_per_rad() as f32;
    let mut shape = Shape {
        place: Place { origin: view.viewpoint.centre, direction: directions[0], inverse_depth },
        inverse_depth_sigma,
        tilt: Vector2::zeros(),
        tilt_information: Matrix2::identity() / (tilt_sigma * tilt_sigma),
    };
    // The shortest baseline has the least to scan, and narrows the search in the others.
    let mut others: Vec<&View> = views.iter().filter(|other| other.index != view.index).collect();
    let baseline_m = |other: &View| (other.viewpoint.centre - view.viewpoint.centre).norm();
    others.sort_by(|a, b| baseline_m(a).total_cmp(&baseline_m(b)));
    observations
        .extend(others.iter().filter_map(|other| other.observation(0, &other.survey(&mut shape, &template, 1)?)));
    let rgb = view.image.rgb_at(pixel.x as f32, pixel.y as f32).map(|value| (value * 255.0).round() as u8);
    Some((Landmark::new(shape, Some(Box::new(template)), rgb, anchor, view.index as u8), observations))
}
