//! Geometry on the graphics card.

use three_d::core::{Context, ElementBuffer, VertexBuffer};
use viewing::camera::Sheet;
use viewing::scenery::Cloud;
use viewing::strokes::{Colour, Strokes};

pub struct SheetBuffers {
    pub corners: VertexBuffer<[f32; 4]>,
    pub triangles: ElementBuffer<u16>,
}

impl SheetBuffers {
    pub fn new(context: &Context, sheet: &Sheet) -> Self {
        Self {
            corners: VertexBuffer::new_with_data(context, &sheet.corners),
            triangles: ElementBuffer::new_with_data(context, &sheet.triangles),
        }
    }
}

pub struct SurfaceBuffers {
    pub positions: VertexBuffer<[f32; 3]>,
    pub normals: VertexBuffer<[f32; 3]>,
    pub fades: VertexBuffer<f32>,
    pub is_faded: bool,
    pub triangles: ElementBuffer<u16>,
}

impl SurfaceBuffers {
    pub fn new(context: &Context, triangles: &[u16]) -> Self {
        let triangles = ElementBuffer::new_with_data(context, triangles);
        Self {
            positions: VertexBuffer::new(context),
            normals: VertexBuffer::new(context),
            fades: VertexBuffer::new(context),
            is_faded: false,
            triangles,
        }
    }

    pub fn fill(&mut self, positions: &[[f32; 3]], normals: &[[f32; 3]], fades: &[f32]) {
        self.positions.fill(positions);
        self.normals.fill(normals);
        self.fades.fill(fades);
        self.is_faded = fades.iter().any(|&fade| fade > 0.0);
    }
}

pub struct StrokeBuffers {
    pub starts: VertexBuffer<[f32; 4]>,
    pub ends: VertexBuffer<[f32; 3]>,
    pub colours: VertexBuffer<Colour>,
}

impl StrokeBuffers {
    pub fn new(context: &Context) -> Self {
        Self {
            starts: VertexBuffer::new(context),
            ends: VertexBuffer::new(context),
            colours: VertexBuffer::new(context),
        }
    }

    pub fn fill(&mut self, strokes: &Strokes) {
        self.starts.fill(&strokes.starts);
        self.ends.fill(&strokes.ends);
        self.colours.fill(&strokes.colours);
    }
}

pub struct CloudBuffers {
    pub points: VertexBuffer<[f32; 3]>,
    pub colours: VertexBuffer<Colour>,
}

impl CloudBuffers {
    pub fn new(context: &Context, cloud: &Cloud) -> Self {
        Self {
            points: VertexBuffer::new_with_data(context, &cloud.points),
            colours: VertexBuffer::new_with_data(context, &cloud.colours),
        }
    }
}
