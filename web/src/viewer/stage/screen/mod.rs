//! Draws every pane on the one canvas.

mod brushes;
mod buffers;
mod panes;
mod pictures;

use std::sync::Arc;

use leptos::prelude::*;
use three_d::core::{ClearState, Context, RenderTarget};
use three_d::{CpuMesh, context};
use viewing::address::{Gaze, Layer};
use viewing::layout::Pane;
use viewing::posed::Posed;
use viewing::scenery::Room;
use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext as Gl, WebglLoseContext};

use self::brushes::Brushes;
use self::buffers::{CloudBuffers, SheetBuffers, StrokeBuffers, SurfaceBuffers};
use self::panes::Shot;
use self::pictures::{Pictures, Pixels, Still};
use super::Studio;
use super::stills::FrameDepth;
use crate::viewer::footage::Footage;

/// A phone's third device pixel costs more than the eye gains.
const MAX_PIXEL_RATIO: f64 = 2.0;

pub struct Screen {
    pub pictures: Pictures,
    canvas: HtmlCanvasElement,
    gl: Gl,
    context: Context,
    brushes: Brushes,
    hands: [SurfaceBuffers; 2],
    head: SurfaceBuffers,
    sphere: Vec<[f32; 3]>,
    sharp: Still,
    depth_picture: Still,
    // Each of these is kept until what it was made from changes.
    depth: Option<(Arc<FrameDepth>, CloudBuffers)>,
    room: Option<(Arc<Room>, CloudBuffers, StrokeBuffers)>,
    sheets: Vec<Option<(SheetKey, SheetBuffers)>>,
}

/// A camera's gaze, whether it is undistorted, and its pane's size.
type SheetKey = (Gaze, bool, [f64; 2]);

impl Screen {
    pub fn new(canvas: &HtmlCanvasElement, footage: Footage) -> Option<Self> {
        let gl = canvas.get_context("webgl2").ok()??.dyn_into::<Gl>().ok().filter(|gl| !gl.is_context_lost())?;
        #[expect(clippy::arc_with_non_send_sync, reason = "the library asks for an Arc")]
        let context = Context::from_gl_context(Arc::new(context::Context::from_webgl2_context(gl.clone()))).ok()?;
        let sphere = CpuMesh::sphere(12);
        let manifest = footage.manifest();
        let sphere_triangles: Vec<u16> = sphere.indices.to_u32()?.into_iter().map(|index| index as u16).collect();
        Some(Self {
            pictures: Pictures::new(&gl, manifest.review.clone())?,
            canvas: canvas.clone(),
            brushes: Brushes::new(&gl, &context)?,
            hands: footage.meshes().each_ref().map(|mesh| SurfaceBuffers::new(&context, mesh.faces.as_flattened())),
            head: SurfaceBuffers::new(&context, &sphere_triangles),
            sphere: sphere.positions.to_f32().into_iter().map(Into::into).collect(),
            sharp: Still::new(&gl)?,
            depth_picture: Still::new(&gl)?,
            depth: None,
            room: None,
            sheets: manifest.rig.cameras.iter().map(|_| None).collect(),
            gl,
            context,
        })
    }

    /// The frame that [`Footage::shown`] names, whose picture is the front one.
    pub fn draw(&mut self, studio: Studio) {
        let footage = studio.desk.footage;
        let view = studio.desk.controls.view.get();
        // The library cannot make buffers between the loss of a context and the news of it.
        let Some(frame) = footage.shown.get().filter(|_| !self.gl.is_context_lost()) else { return };
        let pixel_ratio = self.fit_canvas(studio.size_px.get());
        let posed = footage.of_shown(|frame| Some(Posed::of(frame, &footage.meshes()))).unwrap_or_default();
        posed
            .hands
            .iter()
            .for_each(|hand| self.hands[hand.side as usize].fill(&hand.vertices, &hand.normals, &hand.fades));
        let depth = studio.stills.depth.get().filter(|depth| depth.frame == frame && view.layers.has(Layer::Depth));
        let sharp = studio.stills.sharp.get().filter(|sharp| sharp.frame == frame);
        sharp.iter().for_each(|sharp| self.sharp.hold(&self.gl, [frame, sharp.camera], Pixels::Image(&sharp.image)));
        self.keep_depth(depth);
        self.keep_room(studio.room.get());
        RenderTarget::screen(&self.context, self.canvas.width(), self.canvas.height())
            .clear(ClearState::color_and_depth(0.0, 0.0, 0.0, 0.0, 1.0));
        let shot = Shot { studio, manifest: footage.manifest(), view, frame, posed, sharp, pixel_ratio };
        for (pane, rect) in studio.panes.get() {
            match pane {
                Pane::Camera(camera) => self.draw_camera(&shot, camera, rect),
                Pane::Scene => self.draw_scene(&shot, rect),
            }
        }
    }

    /// Gives the canvas's pixels to a CSS pixel.
    fn fit_canvas(&self, size_px: [f64; 2]) -> f64 {
        let pixel_ratio = window().device_pixel_ratio().min(MAX_PIXEL_RATIO);
        let [width, height] = size_px.map(|side| ((side * pixel_ratio).round() as u32).max(1));
        if [width, height] != [self.canvas.width(), self.canvas.height()] {
            self.canvas.set_width(width);
            self.canvas.set_height(height);
        }
        pixel_ratio
    }

    fn keep_depth(&mut self, depth: Option<Arc<FrameDepth>>) {
        if depth.as_ref().map(Arc::as_ptr) != self.depth.as_ref().map(|(kept, _)| Arc::as_ptr(kept)) {
            self.depth = depth.map(|depth| {
                self.depth_picture.hold(
                    &self.gl,
                    [depth.frame, depth.camera],
                    Pixels::Rgba(depth.size_px, &depth.picture),
                );
                let cloud = CloudBuffers::new(&self.context, &depth.cloud);
                (depth, cloud)
            });
        }
    }

    fn keep_room(&mut self, room: Option<Arc<Room>>) {
        if room.as_ref().map(Arc::as_ptr) != self.room.as_ref().map(|(kept, ..)| Arc::as_ptr(kept)) {
            self.room = room.map(|room| {
                let map = CloudBuffers::new(&self.context, &room.map);
                let mut path = StrokeBuffers::new(&self.context);
                path.fill(&room.path);
                (room, map, path)
            });
        }
    }
}

impl Drop for Screen {
    /// A page may have only a few contexts, and one that is merely dropped lingers until a collection.
    fn drop(&mut self) {
        if let Ok(Some(extension)) = self.gl.get_extension("WEBGL_lose_context") {
            extension.unchecked_into::<WebglLoseContext>().lose_context();
        }
    }
}
