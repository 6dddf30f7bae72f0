//! One camera's video, upright and at full size, with the hands drawn on.

mod draw;

use std::path::Path;

use nalgebra::{Point2, Point3, Vector3};
use shared::episode::State;
use shared::finding::Finding;
use shared::hand::{JOINT_PARENTS, Side};
use shared::pose::Pose;
use shared::rig::Camera;
use video::{Canvas, Settings, VideoFile};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

use crate::about::hand_rgb;
use crate::take::{Sample, Take, VIDEO};
use draw::Corner;

/// The real hand shows through, so that a viewer can judge the fit; and more so whatever hides a part of it.
const SURFACE_OPACITY: f32 = 0.6;
const HIDDEN_OPACITY: f32 = 0.2;

pub fn write(take: &Take, camera: Option<usize>, path: &Path) -> Result<(), Finding> {
    let manifest = &take.episode.manifest;
    let index = camera.unwrap_or_else(|| manifest.rig.middle());
    let view = View { camera: manifest.rig.camera(index)?, quarter_turns: manifest.quarter_turns(index) };
    let settings = Settings { key_interval: manifest.review.frame_rate_hz as usize, ..VIDEO };
    let mut file = VideoFile::create(path, view.size_px(), manifest.review.frame_rate_hz, settings)?;
    let [width, height] = view.size_px().map(|side| side as usize);
    let mut dropped_stamps = take.dropped_stamps();
    let mut picture = Image::new(PlaneBuffer::new(width, height), Encoding::JPEG);
    take.for_each_picture(&take.source()?, &[index], |sample, pictures| {
        dropped_stamps(sample.frame.stamp_ns).iter().try_for_each(|_| file.push().map(drop))?;
        if let Some(image) = &pictures.images[index] {
            picture = video::turned(image, view.quarter_turns);
        }
        file.canvas.copy(&picture);
        view.draw(&mut file.canvas, sample);
        file.push().map(drop)
    })?;
    let mut about = take.about();
    about["mp4"] = serde_json::json!({
        "camera": index,
        "clockwise_quarter_turns": view.quarter_turns,
        "marks": "In each hand's bottom corner: a disc if measured, a ring if bridged, a cross if missing.",
        "joints": "A joint that no camera saw is a ring, and the surface is fainter there.",
    });
    file.set_comment(&about.to_string());
    file.finish()
}

struct View<'a> {
    camera: &'a Camera,
    quarter_turns: usize,
}

impl View<'_> {
    fn size_px(&self) -> [u32; 2] {
        let [width, height] = self.camera.size_px;
        if self.quarter_turns % 2 == 1 { [height, width] } else { [width, height] }
    }

    /// In the turned picture.
    fn pixel(&self, in_camera: &Point3<f64>) -> Option<Point2<f32>> {
        let pixel = self.camera.lens.project(&in_camera.coords)?.cast::<f32>();
        let [right, bottom] = self.camera.size_px.map(|side| (side - 1) as f32);
        let turned = [
            [pixel.x, pixel.y],
            [bottom - pixel.y, pixel.x],
            [right - pixel.x, bottom - pixel.y],
            [pixel.y, right - pixel.x],
        ];
        Some(turned[self.quarter_turns].into())
    }

    /// A measured hand has a surface; a bridged one only its bones.
    fn draw(&self, canvas: &mut Canvas, sample: &Sample) {
        let line_px = self.size_px()[0].max(self.size_px()[1]) as f32 / 800.0;
        if let Some(world_from_head) = sample.world_from_head() {
            let camera_from_world = (world_from_head * self.camera.head_from_camera).inverse();
            let measured = Side::BOTH.into_iter().filter(|&side| sample.hand_state(side) == Some(State::Measured));
            draw::surfaces(
                canvas,
                &measured.flat_map(|side| self.triangles(sample, side, &camera_from_world)).collect::<Vec<_>>(),
            );
            Side::BOTH.into_iter().for_each(|side| self.skeleton(canvas, sample, side, &camera_from_world, line_px));
        }
        Side::BOTH.into_iter().for_each(|side| mark(canvas, side, sample.hand_state(side), 10.0 * line_px));
    }

    /// White where it was measured and seen, and in the hand's colour elsewhere. A hidden joint is a ring.
    fn skeleton(&self, canvas: &mut Canvas, sample: &Sample, side: Side, camera_from_world: &Pose, line_px: f32) {
        let Some((hand, joints)) = sample.hand(side).zip(sample.joints(side)) else { return };
        let pixels = joints.map(|joint| self.pixel(&(camera_from_world * joint)));
        let is_measured = sample.hand_state(side) == Some(State::Measured);
        let colour = |is_hidden: bool| if is_measured && !is_hidden { [1.0; 3] } else { hand_rgb(side) };
        let hidden = hand.hidden();
        for (joint, parent) in JOINT_PARENTS.into_iter().enumerate() {
            let Some((from, to)) = pixels[joint].zip(pixels[parent]) else { continue };
            draw::line(canvas, [from, to], 0.5 * line_px, colour(hidden.contains(joint) || hidden.contains(parent)));
        }
        for (joint, pixel) in pixels.into_iter().enumerate() {
            match pixel {
                Some(at) if hidden.contains(joint) => {
                    draw::ring(canvas, at, 2.6 * line_px, 0.4 * line_px, colour(true))
                }
                Some(at) => draw::line(canvas, [at; 2], 1.3 * line_px, colour(false)),
                None => {}
            }
        }
    }

    fn triangles(&self, sample: &Sample, side: Side, camera_from_world: &Pose) -> Vec<[Corner; 3]> {
        let mesh = &sample.meshes[side as usize];
        let Some(&(mut hand)) = sample.hand(side) else { return Vec::new() };
        hand.pose.world_from_wrist = camera_from_world * hand.pose.world_from_wrist;
        let vertices = mesh.posed_vertices(&hand.pose);
        let corner = |((vertex, normal), hidden): ((&Point3<f32>, Vector3<f32>), f32)| {
            let range_m = vertex.coords.norm();
            let light = 0.35 + 0.65 * (normal.dot(&vertex.coords) / range_m).abs();
            let opacity = SURFACE_OPACITY + (HIDDEN_OPACITY - SURFACE_OPACITY) * hidden;
            let colour = (Vector3::from(hand_rgb(side)) * light).push(opacity);
            Some(Corner { pixel: self.pixel(&vertex.cast())?, range_m, colour })
        };
        let corners: Vec<Option<Corner>> =
            vertices.iter().zip(mesh.normals(&vertices)).zip(mesh.shares_of(hand.hidden())).map(corner).collect();
        let at = |vertex: u16| corners[usize::from(vertex)];
        mesh.faces.iter().filter_map(|&[a, b, c]| Some([at(a)?, at(b)?, at(c)?])).collect()
    }
}

fn mark(canvas: &mut Canvas, side: Side, state: Option<State>, radius_px: f32) {
    let [width, height] = canvas.size_px().map(|side| side as f32);
    let margin_px = 2.0 * radius_px;
    let centre = Point2::new(if side == Side::Left { margin_px } else { width - margin_px }, height - margin_px);
    draw::line(canvas, [centre; 2], 1.4 * radius_px, [0.0; 3]);
    if state.is_some() {
        draw::line(canvas, [centre; 2], radius_px, hand_rgb(side));
    }
    match state {
        Some(State::Measured) => {}
        Some(State::Bridged) => draw::line(canvas, [centre; 2], 0.7 * radius_px, [0.0; 3]),
        None => [-0.7, 0.7].map(|lean| nalgebra::Vector2::new(lean, 0.7) * radius_px).into_iter().for_each(|arm| {
            draw::line(canvas, [centre - arm, centre + arm], 0.15 * radius_px, hand_rgb(side));
        }),
    }
}
