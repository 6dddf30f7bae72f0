//! What materials are patterned with: smooth noise, and photographs.

use std::path::Path;

use image::{ImageResult, RgbImage};
use nalgebra::{Vector3, Vector4};

use crate::dice::Dice;

/// Linear red, green and blue.
pub type Colour = Vector3<f32>;

const LATTICE: usize = 16;

pub struct Textures {
    lattice: Vec<Vector4<f32>>,
    photographs: Vec<RgbImage>,
}

impl Default for Textures {
    fn default() -> Self {
        let mut dice = Dice::new(0);
        let lattice = (0..LATTICE.pow(3)).map(|_| Vector4::from_fn(|_, _| dice.between(-1.0, 1.0) as f32)).collect();
        Self { lattice, photographs: Vec::new() }
    }
}

impl Textures {
    pub fn with_photographs(paths: &[impl AsRef<Path>]) -> ImageResult<Self> {
        let photographs = paths.iter().map(|path| Ok(image::open(path)?.into_rgb8())).collect::<ImageResult<_>>()?;
        Ok(Self { photographs, ..Self::default() })
    }

    /// Four unrelated values of −1 to 1, which change over about one unit of `at`.
    #[inline]
    pub fn noise(&self, at: Vector3<f32>) -> Vector4<f32> {
        // Positive, so that a cast rounds down.
        let at = at.add_scalar(4096.0);
        let [x, y, z] = [at.x, at.y, at.z].map(|along| along as i32);
        let share = (at - Vector3::new(x as f32, y as f32, z as f32)).map(|share| share * share * (3.0 - 2.0 * share));
        let wrapped = |index: i32| index as usize % LATTICE;
        let corner = |x, y, z| self.lattice[(wrapped(z) * LATTICE + wrapped(y)) * LATTICE + wrapped(x)];
        let blend = |a: Vector4<f32>, b: Vector4<f32>, share: f32| a + (b - a) * share;
        let edge = |y, z| blend(corner(x, y, z), corner(x + 1, y, z), share.x);
        let face = |z| blend(edge(y, z), edge(y + 1, z), share.y);
        blend(face(z), face(z + 1), share.z)
    }

    /// Any `index` names a photograph, which repeats in mirror images. Without photographs, noise.
    #[inline]
    pub fn photograph(&self, index: usize, x_px: f32, y_px: f32) -> Colour {
        let Some(photograph) = self.photographs.get(index % self.photographs.len().max(1)) else {
            return (self.noise(Vector3::new(x_px, y_px, 0.0) / 16.0).xyz() * 0.3).add_scalar(0.35);
        };
        let mirrored = |along: f32, side: u32| {
            let along = along.abs() as u32 % (2 * side);
            along.min(2 * side - 1 - along)
        };
        let codes = photograph.get_pixel(mirrored(x_px, photograph.width()), mirrored(y_px, photograph.height())).0;
        Colour::from(codes.map(|code| (f32::from(code) / 255.0).powi(2)))
    }
}
