//! One frame's depth, as a picture to lay over the middle camera and as a cloud.

use std::io::Cursor;

use shared::lens::Pixel;
use shared::palette;
use shared::pose::Pose;
use shared::rig::Camera;

use crate::scenery::Cloud;
use crate::strokes::colour;

/// Enough for a closed surface at arm's length, and quick to unproject.
const MAX_POINTS: usize = 130_000;

pub struct Depth {
    pub size_px: [u32; 2],
    /// Along each ray, row by row; 0 where unknown.
    ranges_mm: Vec<u16>,
}

impl Depth {
    pub fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(|error| error.to_string())?;
        if reader.output_color_type() != (png::ColorType::Grayscale, png::BitDepth::Sixteen) {
            return Err("the depth is not 16-bit grey".into());
        }
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let picture = reader.next_frame(&mut samples).map_err(|error| error.to_string())?;
        let ranges_mm = samples.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect();
        Ok(Self { size_px: [picture.width, picture.height], ranges_mm })
    }

    /// Red, green, blue and opacity; all zero where the depth is unknown.
    pub fn picture(&self) -> Vec<u8> {
        let shade = |range_mm: u16| {
            let [red, green, blue] = palette::of_range(f32::from(range_mm) / 1e3);
            if range_mm == 0 { [0; 4] } else { [red, green, blue, 255] }
        };
        self.ranges_mm.iter().flat_map(|&range_mm| shade(range_mm)).collect()
    }

    pub fn cloud(&self, camera: &Camera, world_from_head: &Pose) -> Cloud {
        let camera = camera.resized(self.size_px);
        let [width, height] = self.size_px.map(|side| side as usize);
        let step = (self.ranges_mm.len() as f64 / MAX_POINTS as f64).sqrt().ceil().max(1.0) as usize;
        let mut cloud = Cloud::default();
        for (x, y) in (0..height).step_by(step).flat_map(|y| (0..width).step_by(step).map(move |x| (x, y))) {
            let range_m = f64::from(self.ranges_mm[y * width + x]) / 1e3;
            if let Some(direction) =
                (range_m > 0.0).then(|| camera.direction(&Pixel::new(x as f64, y as f64))).flatten()
            {
                cloud.points.push((world_from_head * (camera.centre() + direction * range_m)).cast().into());
                cloud.colours.push(colour(palette::of_range(range_m as f32), 1.0));
            }
        }
        cloud
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Point3, Vector3};

    use super::*;

    #[test]
    fn a_known_pixel_becomes_the_point_at_its_range_along_its_ray() {
        let mut samples = vec![0; 80 * 65 * 2];
        let mut file = Vec::new();
        samples[2 * (20 * 80 + 50)..][..2].copy_from_slice(&1234u16.to_be_bytes());
        let mut encoder = png::Encoder::new(&mut file, 80, 65);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
        let camera = &scene::example_rig([800, 650]).cameras[1];
        let head = Pose::new(Vector3::x(), Vector3::z());
        let depth = Depth::from_png(&file).unwrap();
        let [point] = depth.cloud(camera, &head).points[..] else { panic!("one pixel has a depth") };
        let in_head = head.inverse_transform_point(&Point3::from(point).cast());
        assert!(((in_head - camera.centre()).norm() - 1.234).abs() < 1e-6);
        assert!((camera.project(&in_head).unwrap() - Pixel::new(504.5, 204.5)).norm() < 1e-3);
        assert_eq!(depth.picture().iter().skip(3).step_by(4).filter(|&&opacity| opacity > 0).count(), 1);
        assert!(Depth::from_png(&file[..60]).is_err());
    }
}
