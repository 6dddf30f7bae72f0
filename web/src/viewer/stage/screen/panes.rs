//! What is drawn in a camera's pane and in the 3D view, and in which order.

use std::sync::Arc;

use leptos::prelude::*;
use shared::episode::Manifest;
use shared::palette;
use shared::pose::Pose;
use three_d::core::Viewport;
use viewing::address::{Layer, Overlay, View};
use viewing::camera::CameraView;
use viewing::layout::Rect;
use viewing::orbit::{SceneView, Viewpoint, head_from_face};
use viewing::posed::Posed;
use viewing::strokes::{Strokes, colour};
use viewing::{measure, scenery};

use super::Screen;
use super::brushes::{Cutout, Painter};
use super::buffers::SheetBuffers;
use crate::viewer::stage::Studio;
use crate::viewer::stage::stills::Sharp;

/// The real hand must show through its mesh, and the picture through its depth.
const MESH_OPACITY: f32 = 0.6;
const DEPTH_OPACITY: f32 = 0.7;
const WHOLE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

/// One frame, ready to draw.
pub struct Shot {
    pub studio: Studio,
    pub manifest: Arc<Manifest>,
    pub view: View,
    pub frame: usize,
    pub posed: Posed,
    pub sharp: Option<Sharp>,
    pub pixel_ratio: f64,
}

impl Screen {
    fn viewport(&self, shot: &Shot, rect: Rect) -> Viewport {
        let [left, top] = rect.corner_px.map(|px| (px * shot.pixel_ratio).round() as i32);
        let [width, height] = rect.size_px.map(|px| (px * shot.pixel_ratio).round() as u32);
        Viewport { x: left, y: self.canvas.height() as i32 - top - height as i32, width, height }
    }

    pub(super) fn draw_camera(&mut self, shot: &Shot, camera: usize, rect: Rect) {
        let seen = CameraView::new(&shot.manifest, camera, &shot.view, rect.size_px);
        let key = (seen.gaze, shot.view.undistorted, rect.size_px);
        let kept = self.sheets[camera].take().filter(|(kept, _)| *kept == key);
        let (key, sheet) = kept.unwrap_or_else(|| (key, SheetBuffers::new(&self.context, &seen.sheet())));
        let optics = seen.optics(&shot.posed.head.map_or(Pose::identity(), |head| head.world_from_head));
        let painter = Painter { brushes: &self.brushes, viewport: self.viewport(shot, rect), optics };
        self.context.set_scissor(self.viewport(shot, seen.covered(rect)).into());
        painter.picture(&sheet, self.best_picture(shot, camera), 1.0);
        if let Some((depth, _)) = self.depth.as_ref().filter(|(depth, _)| depth.camera == camera) {
            painter.picture(
                &sheet,
                Cutout { texture: &self.depth_picture.texture, shares: WHOLE, size_px: depth.size_px },
                DEPTH_OPACITY,
            );
        }
        if shot.view.overlay == Overlay::Mesh {
            self.draw_hands(shot, &painter, MESH_OPACITY);
        }
        painter.strokes(&skeletons(shot, &painter, shot.view.overlay == Overlay::Skeleton), true);
        self.sheets[camera] = Some((key, sheet));
    }

    fn best_picture(&self, shot: &Shot, camera: usize) -> Cutout<'_> {
        if shot.sharp.as_ref().is_some_and(|sharp| sharp.camera == camera) {
            return Cutout {
                texture: &self.sharp.texture,
                shares: WHOLE,
                size_px: shot.manifest.rig.cameras[camera].size_px,
            };
        }
        let tile = shot.manifest.review.tiles[camera];
        let whole_px = shot.manifest.review.size_px;
        let shares = std::array::from_fn(|part| {
            [tile.corner_px, tile.size_px][part / 2][part % 2] as f32 / whole_px[part % 2] as f32
        });
        Cutout { texture: &self.pictures.front, shares, size_px: tile.size_px }
    }

    fn draw_hands(&self, shot: &Shot, painter: &Painter, opacity: f32) {
        for hand in &shot.posed.hands {
            let side = hand.side as usize;
            painter.surface(&self.hands[side], &hand.vertices, colour(palette::HANDS[side], opacity), hand.bridged);
        }
    }

    pub(super) fn draw_scene(&mut self, shot: &Shot, rect: Rect) {
        let viewport = self.viewport(shot, rect);
        let marks = shot.studio.desk.controls.marks.get();
        let optics =
            SceneView { subject: shot.studio.subject.get(), orbit: shot.view.orbit, pane_px: rect.size_px }.optics();
        let visible_head = shot.posed.head.filter(|_| shot.view.viewpoint != Viewpoint::Eyes);
        let skull = visible_head
            .map(|head| scenery::head_surface(&self.sphere, &(head.world_from_head * head_from_face(&shot.manifest))));
        skull.iter().for_each(|[positions, normals]| self.head.fill(positions, normals, &vec![0.0; positions.len()]));
        let painter = Painter { brushes: &self.brushes, viewport, optics };
        let mut strokes = Strokes::default();
        self.context.set_scissor(viewport.into());
        self.draw_hands(shot, &painter, 1.0);
        self.draw_surroundings(shot, &painter);
        if let Some(head) = shot.posed.head.filter(|_| shot.view.layers.has(Layer::Trails)) {
            scenery::draw_trails(
                &mut strokes,
                &shot.manifest,
                &shot.studio.desk.footage.tracks.read(),
                shot.frame,
                head.segment,
            );
        }
        visible_head.iter().for_each(|head| scenery::draw_cameras(&mut strokes, &shot.manifest, &head.world_from_head));
        painter.strokes(&strokes, false);
        skull.iter().for_each(|[positions, _]| painter.surface(&self.head, positions, scenery::HEAD, false));
        // The joints show while measuring, since they are what can be clicked.
        let mut on_top = skeletons(shot, &painter, marks.is_some());
        measure::draw(&mut on_top, &marks.unwrap_or_default());
        painter.strokes(&on_top, true);
    }

    fn draw_surroundings(&self, shot: &Shot, painter: &Painter) {
        let shown = |layer: Layer| self.room.as_ref().filter(|_| shot.view.layers.has(layer));
        let map_dot_px = (painter.optics.size_px[1] as f32 / 160.0).clamp(1.2, 2.6);
        self.depth.iter().for_each(|(_, cloud)| painter.cloud(cloud, 2.0));
        shown(Layer::Floor).iter().for_each(|(room, ..)| painter.floor(room.floor, room.floor_radius_m));
        shown(Layer::Map).iter().for_each(|(_, map, _)| painter.cloud(map, map_dot_px));
        // From the eyes, the path would run through the middle of the view.
        shown(Layer::Path)
            .filter(|_| shot.view.viewpoint != Viewpoint::Eyes)
            .iter()
            .for_each(|(.., path)| painter.kept_strokes(path, false));
    }
}

fn skeletons(shot: &Shot, painter: &Painter, with_wearer: bool) -> Strokes {
    let mut strokes = Strokes::default();
    let others = shot.posed.others.iter().filter(|_| shot.view.layers.has(Layer::Others));
    others.for_each(|joints| strokes.ignored_hand(joints, &painter.optics));
    shot.posed.hands.iter().filter(|_| with_wearer).for_each(|hand| strokes.skeleton(hand, &painter.optics));
    strokes
}
