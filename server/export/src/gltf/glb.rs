//! The container: glTF's JSON and one buffer.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

/// Accessors' component types.
pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
const F32: u32 = 5126;

/// What a buffer view is bound to, if a mesh uses it.
pub const VERTICES: Option<u32> = Some(34962);
pub const INDICES: Option<u32> = Some(34963);

pub struct Glb {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Glb {
    pub fn new(json: Value) -> Self {
        Self { json, buffer: Vec::new() }
    }

    /// Appends to one of the document's lists, and gives the place in it.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn child(&mut self, parent: usize, node: Value) -> usize {
        let child = self.push("nodes", node);
        append(&mut self.json["nodes"][parent]["children"], child.into());
        child
    }

    /// An accessor of `count` items, each of `width` components.
    pub fn accessor(&mut self, bytes: &[u8], component: u32, [count, width]: [usize; 2], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view = self.push("bufferViews", view);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "count": count, "type": kind}))
    }

    /// With the bounds that positions and times must have.
    pub fn floats<const WIDTH: usize>(&mut self, items: &[[f32; WIDTH]], target: Option<u32>) -> usize {
        let bytes: Vec<u8> = items.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        let accessor = self.accessor(&bytes, F32, [items.len(), WIDTH], target);
        for (bound, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let along = |axis: usize| items.iter().map(|item| item[axis]).reduce(pick);
            self.json["accessors"][accessor][bound] = (0..WIDTH).map(along).collect();
        }
        accessor
    }

    pub fn save(mut self, path: &Path) -> io::Result<()> {
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| u32::try_from(bytes).map(u32::to_le_bytes).map_err(|_| io::ErrorKind::FileTooLarge);
        let header =
            [*b"glTF", length(2)?, length(28 + text.len() + self.buffer.len())?, length(text.len())?, *b"JSON"];
        let mut file = std::fs::File::create(path)?;
        let parts = [header.as_flattened(), &text, &length(self.buffer.len())?, b"BIN\0", &self.buffer];
        parts.iter().try_for_each(|part| file.write_all(part))
    }
}

/// Makes the list if it is not there yet.
pub fn append(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let place = items.len() - 1;
    *list = items.into();
    place
}
