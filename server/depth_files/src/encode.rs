//! A frame's depth as the bytes of each kind of file.

use depth::{RangeMap, WholeFrame};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};
use shared::palette;
use vision::image::Image;

/// One frame's result, with the picture of MID that it lies on, if MID took one.
pub struct FrameFiles<'a> {
    pub grid: &'a WholeFrame,
    pub map: RangeMap,
    pub picture: Option<&'a Image>,
}

impl FrameFiles<'_> {
    /// 16-bit grey: millimetres along each ray, and 0 where unknown or too far to count in 16 bits.
    pub fn range_png(&self) -> ImageResult<Vec<u8>> {
        let millimetres = |range_m: &f32| u16::try_from((range_m * 1e3 + 0.5) as u32).unwrap_or(0);
        let millimetres: Vec<u16> = self.map.range_m.iter().map(millimetres).collect();
        self.png(bytemuck::cast_slice(&millimetres), ExtendedColorType::L16)
    }

    /// 8-bit grey: 255 for full confidence, 0 where unknown.
    pub fn confidence_png(&self) -> ImageResult<Vec<u8>> {
        let codes: Vec<u8> = self.map.confidence.iter().map(|confidence| (confidence * 255.0 + 0.5) as u8).collect();
        self.png(&codes, ExtendedColorType::L8)
    }

    /// Range in the viewer's colours, shaded by the picture, which is left grey where the range is unknown.
    pub fn preview_png(&self) -> ImageResult<Vec<u8>> {
        let pixels = self.map.range_m.iter().enumerate().map(|(index, &range_m)| {
            let brightness =
                self.in_picture(index).map_or(0.0, |(picture, x, y)| (picture.luma().sample(x, y) / 255.0).sqrt());
            match range_m > 0.0 {
                true => palette::of_range(range_m).map(|channel| (f32::from(channel) * (0.6 + 0.4 * brightness)) as u8),
                false => [(brightness * 190.0) as u8; 3],
            }
        });
        self.png(pixels.collect::<Vec<_>>().as_flattened(), ExtendedColorType::Rgb8)
    }

    /// Binary PLY: each known pixel's position in metres in the head's frame, its colour and its confidence.
    pub fn cloud_ply(&self) -> Vec<u8> {
        let known = || self.map.range_m.iter().enumerate().filter(|(_, range_m)| **range_m > 0.0);
        let mut bytes = format!(
            "ply\nformat binary_little_endian 1.0\ncomment metres in the head's frame\nelement vertex {}\n\
             property float x\nproperty float y\nproperty float z\n\
             property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float confidence\nend_header\n",
            known().count()
        )
        .into_bytes();
        let centre = self.grid.camera.centre().cast::<f32>();
        let rays = self.grid.rays();
        for (index, &range_m) in known() {
            let colour = self.in_picture(index).map_or([0.0; 3], |(picture, x, y)| picture.rgb_at(x, y));
            bytes.extend((centre + rays[index] * range_m).iter().flat_map(|coordinate| coordinate.to_le_bytes()));
            bytes.extend(colour.map(|channel| (channel * 255.0 + 0.5) as u8));
            bytes.extend(self.map.confidence[index].to_le_bytes());
        }
        bytes
    }

    /// Where a pixel of the result lies in the picture, which may be larger.
    fn in_picture(&self, index: usize) -> Option<(&Image, f32, f32)> {
        let picture = self.picture?;
        let [width, height] = self.map.size;
        let [own_width, own_height] = picture.size();
        let scaled = |at: usize, side: usize, own: usize| (at as f32 + 0.5) * (own as f32 / side as f32) - 0.5;
        Some((picture, scaled(index % width, width, own_width), scaled(index / width, height, own_height)))
    }

    fn png(&self, samples: &[u8], colour: ExtendedColorType) -> ImageResult<Vec<u8>> {
        let mut bytes = Vec::new();
        let [width, height] = self.grid.camera.size_px;
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
            .write_image(samples, width, height, colour)?;
        Ok(bytes)
    }
}
