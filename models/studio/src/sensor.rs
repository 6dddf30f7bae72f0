//! What a real camera and its codec make of the light: few pixels, blur, noise and blocks.

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat};
use nalgebra::Vector2;
use shared::lens::Pixel;
use vision::image::Image;
use vision::warp::Warp;

use crate::dice::Dice;
use crate::textures::Colour;

/// The camera's picture ends along a line, and is black beyond it. In shares of the picture's side, from its middle.
#[derive(Clone, Copy)]
pub struct Border {
    pub outward: Vector2<f32>,
    pub distance: f32,
    /// Of the fall into black, as at the rim of a fisheye's image circle.
    pub softness: f32,
}

impl Border {
    pub const NONE: Self = Self { outward: Vector2::new(1.0, 0.0), distance: 9.0, softness: 1.0 };

    /// More often on the side of the wrist, which is at the bottom.
    pub fn any(dice: &mut Dice) -> Self {
        let (sine, cosine) = (if dice.chance(0.6) { dice.normal(0.7) } else { dice.normal(9.0) } as f32).sin_cos();
        Self {
            outward: Vector2::new(sine, cosine),
            distance: dice.between(-0.08, 0.45) as f32,
            softness: if dice.chance(0.6) { 0.005 } else { dice.between(0.02, 0.25) as f32 },
        }
    }

    /// The share of the light that arrives at a pixel of a picture with `side` pixels.
    pub fn passes(&self, pixel: usize, side: usize) -> f32 {
        let at = Vector2::new(pixel % side, pixel / side).map(|along| (along as f32 + 0.5) / side as f32 - 0.5);
        ((self.distance - self.outward.dot(&at)) / self.softness).clamp(0.0, 1.0)
    }
}

/// Bilinear, on a square of `side` values; beyond it, its edge.
#[inline]
fn sample(values: &[Colour], side: usize, at: Vector2<f32>) -> Colour {
    let at = at.map(|along| along.clamp(0.0, side as f32 - 1.001));
    let [x, y] = [at.x as usize, at.y as usize];
    let row = |y: usize| values[y * side + x].lerp(&values[y * side + x + 1], at.x - x as f32);
    row(y).lerp(&row(y + 1), at.y - y as f32)
}

/// A square of `light` as a camera with `sensor_px` across it records it, enlarged to `side_px` as a window is.
pub fn record(light: &[Colour], border: &Border, sensor_px: usize, side_px: usize, dice: &mut Dice) -> Image {
    let side = light.len().isqrt();
    let scale = side as f32 / sensor_px as f32;
    let defocus = 0.3 * scale * if dice.chance(0.2) { dice.between(1.0, 2.5) as f32 } else { 1.0 };
    let mut taps: Vec<Vector2<f32>> =
        [[1.0, 0.5], [-0.5, 1.0], [-1.0, -0.5], [0.5, -1.0]].map(|tap| Vector2::from(tap) * defocus).into();
    if dice.chance(0.25) {
        let smear = dice.direction().xy().cast::<f32>() * side as f32 * dice.spanning(0.01, 0.08) as f32;
        taps = (0..8).map(|tap| taps[tap % 4] + smear * (tap as f32 / 7.0 - 0.5)).collect();
    }
    let mean = light.iter().step_by(7).map(|colour| colour.y).sum::<f32>() / light.len().div_ceil(7) as f32;
    let dark = dice.chance(0.25);
    let exposure = (0.2 / (mean + 0.03)).powf(dice.between(0.2, 0.9) as f32)
        * if dark { dice.spanning(0.06, 0.5) } else { dice.spanning(0.45, 1.6) } as f32
        / taps.len() as f32;
    // A grey sensor may see into the infrared, where skin is bright.
    let grey = dice.chance(0.3).then(|| Colour::new(0.3, 0.55, 0.15).lerp(&Colour::x(), dice.between(0.0, 0.7) as f32));
    let tint = if dice.chance(0.25) { 0.3 } else { 0.05 };
    let cast = dice.vector(tint).map(f64::exp).cast::<f32>();
    let contrast = dice.between(-0.15, 0.5) as f32;
    let noise = dice.spanning(0.3, 4.0);

    let mut codes = Vec::with_capacity(3 * sensor_px * sensor_px);
    for pixel in 0..sensor_px * sensor_px {
        let at = Vector2::new(pixel % sensor_px, pixel / sensor_px).map(|along| (along as f32 + 0.5) * scale - 0.5);
        let gathered: Colour = taps.iter().map(|tap| sample(light, side, at + tap)).sum();
        let colour = grey.map_or(gathered.component_mul(&cast), |grey| Colour::repeat(grey.dot(&gathered)));
        let grain = dice.normal(noise) as f32;
        let passed = border.passes(pixel, sensor_px);
        codes.extend(colour.iter().map(|light| {
            let value = (light * exposure).clamp(0.0, 1.0).sqrt();
            let value = value + contrast * value * (1.0 - value) * (2.0 * value - 1.0);
            ((255.0 * value + grain) * passed) as u8
        }));
    }
    if dice.chance(0.7) {
        codes = compressed(&codes, sensor_px, dice.between(35.0, 95.0) as u8);
    }
    let rgb = codes.as_chunks::<3>().0;
    let recorded =
        Image::from_rgb(sensor_px, sensor_px, |x, y| rgb[y * sensor_px + x].map(|code| f32::from(code) / 255.0));
    hands::window::resampled(&recorded, side_px, |side_px| {
        let shrink = sensor_px as f64 / side_px as f64;
        Warp::new([side_px; 2], |pixel| Some(Pixel::from(pixel.coords.map(|along| (along + 0.5) * shrink - 0.5))))
    })
}

fn compressed(codes: &[u8], side: usize, quality: u8) -> Vec<u8> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, quality)
        .encode(codes, side as u32, side as u32, ExtendedColorType::Rgb8)
        .expect("the codes fill the square");
    image::load_from_memory_with_format(&jpeg, ImageFormat::Jpeg).expect("it was just encoded").into_rgb8().into_raw()
}
