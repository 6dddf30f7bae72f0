//! The five ways in which anything is drawn. Colours leave the shaders multiplied by their opacity.

use std::cell::RefCell;

use three_d::core::{
    Blend, BlendEquationType, BlendMultiplierType, Context, Cull, DepthTest, Mat4, Program, RenderStates, Vec2, Vec3,
    Vec4, VertexBuffer, Viewport, WriteMask,
};
use viewing::Point;
use viewing::optics::Optics;
use viewing::strokes::{Colour, Strokes};
use web_sys::{WebGl2RenderingContext as Gl, WebGlTexture};

use super::buffers::{CloudBuffers, SheetBuffers, StrokeBuffers, SurfaceBuffers};

const OVER: Blend = Blend::Enabled {
    source_rgb_multiplier: BlendMultiplierType::One,
    source_alpha_multiplier: BlendMultiplierType::One,
    destination_rgb_multiplier: BlendMultiplierType::OneMinusSrcAlpha,
    destination_alpha_multiplier: BlendMultiplierType::OneMinusSrcAlpha,
    rgb_equation: BlendEquationType::Add,
    alpha_equation: BlendEquationType::Add,
};
const ON_TOP: RenderStates =
    RenderStates { write_mask: WriteMask::COLOR, depth_test: DepthTest::Always, blend: OVER, cull: Cull::None };
const AMONG: RenderStates = RenderStates { depth_test: DepthTest::LessOrEqual, ..ON_TOP };

macro_rules! program {
    ($context:expr, $name:literal) => {
        Program::from_source(
            $context,
            include_str!(concat!("shaders/", $name, ".vert")),
            include_str!(concat!("shaders/", $name, ".frag")),
        )
        .inspect_err(|error| leptos::logging::error!("{error}"))
        .ok()?
    };
}

pub struct Brushes {
    gl: Gl,
    picture: Program,
    surface: Program,
    stroke: Program,
    dot: Program,
    floor: Program,
    square: VertexBuffer<[f32; 2]>,
    /// Filled anew for each use.
    places: RefCell<VertexBuffer<[f32; 3]>>,
    strokes: RefCell<StrokeBuffers>,
}

/// The brushes at work on one pane.
pub struct Painter<'a> {
    pub brushes: &'a Brushes,
    pub viewport: Viewport,
    pub optics: Optics<'a>,
}

/// Part of a texture.
pub struct Cutout<'a> {
    pub texture: &'a WebGlTexture,
    /// Its corner and size, as shares of the texture.
    pub shares: [f32; 4],
    pub size_px: [u32; 2],
}

impl Brushes {
    pub fn new(gl: &Gl, context: &Context) -> Option<Self> {
        let square = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        Some(Self {
            gl: gl.clone(),
            picture: program!(context, "picture"),
            surface: program!(context, "surface"),
            stroke: program!(context, "stroke"),
            dot: program!(context, "dot"),
            floor: program!(context, "floor"),
            square: VertexBuffer::new_with_data(context, &square),
            places: RefCell::new(VertexBuffer::new(context)),
            strokes: RefCell::new(StrokeBuffers::new(context)),
        })
    }
}

impl Painter<'_> {
    fn aimed<'p>(&self, program: &'p Program) -> &'p Program {
        program.use_uniform("clip_from_place", Mat4::from(self.optics.clip_from_place.data.0));
        program
    }

    fn pixel_ratio(&self) -> f32 {
        self.viewport.width as f32 / self.optics.size_px[0] as f32
    }

    pub fn picture(&self, sheet: &SheetBuffers, cutout: Cutout, opacity: f32) {
        let program = &self.brushes.picture;
        self.brushes.gl.bind_texture(Gl::TEXTURE_2D, Some(cutout.texture));
        program.use_uniform("cutout", Vec4::from(cutout.shares));
        program.use_uniform("margin", Vec2::from(cutout.size_px.map(|side| 0.5 / side as f32)));
        program.use_uniform("opacity", opacity);
        program.use_vertex_attribute("corner", &sheet.corners);
        let blend = if opacity < 1.0 { OVER } else { Blend::Disabled };
        program.draw_elements(RenderStates { blend, ..ON_TOP }, self.viewport, &sheet.triangles);
    }

    /// Only the nearest layer of a translucent surface shows, so its depth goes first.
    pub fn surface(&self, surface: &SurfaceBuffers, positions: &[[f32; 3]], colour: Colour, hatched: bool) {
        let program = self.aimed(&self.brushes.surface);
        let mut places = self.brushes.places.borrow_mut();
        places.fill(&self.optics.places(positions));
        program.use_uniform("eye", Vec3::from(self.optics.eye.coords.data.0[0]));
        program.use_uniform("colour", Vec4::from(colour));
        program.use_uniform("hatch_px", if hatched { 7.0 * self.pixel_ratio() } else { 0.0 });
        let is_translucent = colour[3] < 1.0 || surface.is_faded;
        let masks: &[_] =
            if is_translucent { &[WriteMask::DEPTH, WriteMask::COLOR] } else { &[WriteMask::COLOR_AND_DEPTH] };
        for &write_mask in masks {
            program.use_vertex_attribute("place", &places);
            program.use_vertex_attribute("position", &surface.positions);
            program.use_vertex_attribute("normal", &surface.normals);
            program.use_vertex_attribute("fade", &surface.fades);
            program.draw_elements(
                RenderStates { write_mask, cull: Cull::Back, ..AMONG },
                self.viewport,
                &surface.triangles,
            );
        }
    }

    pub fn strokes(&self, strokes: &Strokes, on_top: bool) {
        if !strokes.starts.is_empty() {
            let mut buffers = self.brushes.strokes.borrow_mut();
            buffers.fill(strokes);
            self.kept_strokes(&buffers, on_top);
        }
    }

    pub fn kept_strokes(&self, strokes: &StrokeBuffers, on_top: bool) {
        let program = self.aimed(&self.brushes.stroke);
        program.use_uniform("half_pane_px", Vec2::from(self.optics.size_px.map(|side| side as f32 / 2.0)));
        program.use_uniform("pixel_ratio", self.pixel_ratio());
        program.use_vertex_attribute("start", &strokes.starts);
        program.use_vertex_attribute("end", &strokes.ends);
        program.use_vertex_attribute("colour", &strokes.colours);
        program.draw_arrays(if on_top { ON_TOP } else { AMONG }, self.viewport, strokes.starts.vertex_count());
    }

    pub fn cloud(&self, cloud: &CloudBuffers, size_px: f32) {
        let program = self.aimed(&self.brushes.dot);
        let states = RenderStates { write_mask: WriteMask::COLOR_AND_DEPTH, ..AMONG };
        program.use_uniform("size_px", size_px * self.pixel_ratio());
        program.use_vertex_attribute("point", &cloud.points);
        program.use_vertex_attribute("colour", &cloud.colours);
        program.draw_with(states, self.viewport, || {
            self.brushes.gl.draw_arrays(Gl::POINTS, 0, cloud.points.vertex_count() as i32)
        });
    }

    /// A level grid that fades with distance from `middle`.
    pub fn floor(&self, middle: Point, radius_m: f32) {
        let program = self.aimed(&self.brushes.floor);
        program.use_uniform("middle", Vec3::from(middle.coords.data.0[0]));
        program.use_uniform("radius_m", radius_m);
        program.use_vertex_attribute("corner", &self.brushes.square);
        program.draw_arrays(AMONG, self.viewport, 6);
    }
}
